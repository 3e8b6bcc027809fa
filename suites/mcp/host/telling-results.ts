import type { TrafficReader } from "../../../contracts/core/context.js";
import { at, type JsonObject } from "../../../contracts/core/json.js";
import { boundTools } from "../../../engine/explore/tool-access.js";
import { imbalanceOf } from "./delivery.js";

export interface KeptResult {
  tool: string;
  result: JsonObject;
  /** The tool, and the make-up of its result. */
  kind: string;
  length: number;
}

/** Each result that is the longest of its kind so far. The gate chose what a binding's tools are asked, so those are left out. */
export const tellingResults: TrafficReader<KeptResult> = (target) => {
  const longest = new Map<string, number>();
  const ours = boundTools(target);
  return ({ tool, succeeded, message, line: { length } }) => {
    if (target.settings.hosts.length === 0 || tool === undefined || !succeeded || ours.has(tool)) return undefined;
    const { resultType: _, _meta, ...result } = at(message, "result") as JsonObject;
    const kind = `${tool} ${imbalanceOf(result)}`;
    if (length <= (longest.get(kind) ?? 0)) return undefined;
    longest.set(kind, length);
    return { tool, result, kind, length };
  };
};

export function longestOfEachKind(results: KeptResult[]): KeptResult[] {
  const longestLast = results.toSorted((one, other) => one.length - other.length);
  return [...new Map(longestLast.map((result) => [result.kind, result])).values()];
}
