import type { Context, TrafficReader } from "../../../contracts/core/context.js";
import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import {
  caught,
  type Finding,
  judged,
  type Outcome,
  ServerFault,
  Skip,
  skipping,
} from "../../../contracts/core/outcome.js";
import type { Arrival, Named } from "../../../contracts/core/session.js";
import { judgedTraffic } from "../../../contracts/core/traffic.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { keptExchange } from "../../kit/calls/attempt.js";
import { largestPages } from "./largest-pages.js";

export interface ToolResult {
  tool: Named;
  /** Undefined for a task, whose last reply answers another request. */
  args?: unknown;
  /** Empty for a JSON-RPC error. */
  result: JsonObject;
  error?: JsonObject;
  isError: boolean;
  outputSchema?: JsonObject;
}

type Wrong = Omit<Finding, "subject">;
type Known = Parameters<TrafficReader<unknown>>[0];

/** What is wrong with a result: nothing, or true, if it is sound. Undefined if the question does not apply to it. */
export type ResultJudge = (one: ToolResult) => Wrong | Wrong[] | true | undefined;

/** The reader, for a check's `reads`, that judges each tool's reply as it arrives and keeps only what is wrong. */
export function readingResults(judgeFor: (known: Known) => ResultJudge | Promise<ResultJudge>): TrafficReader<Outcome> {
  return async (known) => {
    const judge = await judgeFor(known);
    const reported = new Set<string>();
    const isNew = (...identity: unknown[]): boolean => reported.size < reported.add(JSON.stringify(identity)).size;
    return (arrival) => {
      const one = toolResultIn(arrival, known);
      if (!one) return undefined;
      const subject = one.tool.name;
      let verdict: ReturnType<ResultJudge>;
      try {
        verdict = judge(one);
      } catch (thrown) {
        const error = caught(ServerFault, Skip)(thrown);
        if (error instanceof Skip) return isNew(subject) ? skipping(error.toPart(subject)) : undefined;
        verdict = error.toFinding();
      }
      if (verdict === undefined) return undefined;
      const wrongs = verdict === true ? [] : [verdict].flat();
      const unreported = wrongs.filter(({ code, signature }) => isNew(subject, code, signature, arrival.shownBy()));
      const exchange = { sent: arrival.request?.line, received: arrival.line };
      return judged(
        1,
        unreported.map((wrong) => ({ ...wrong, subject, exchange: keptExchange({ exchange }) })),
      );
    };
  };
}

function toolResultIn(
  { tool: name, request, message, session, replyNumber, succeeded }: Arrival,
  known: Known,
): ToolResult | undefined {
  // Each era may advertise its own output schemas, and ours are the first era's.
  const tool =
    name !== undefined && replyNumber === 1 && session.era === known.server.eras[0] && listedTool(name, known);
  const [result, error] = [message?.result, message?.error].map((part) => (isObject(part) ? part : undefined));
  if (!tool || !(result ?? error)) return undefined;
  const args = request?.method === "tools/call" ? (at(request.params, "arguments") ?? {}) : undefined;
  const outputSchema = isObject(tool.outputSchema) ? tool.outputSchema : undefined;
  return { tool, args, result: result ?? {}, error, isError: !succeeded, outputSchema };
}

/** What a reader has found in the whole run, once each safe tool has had its valid calls. */
export async function judgedResults(context: Context, reader: TrafficReader<Outcome>): Promise<Outcome> {
  await context.observe(largestPages);
  return judgedTraffic(context, reader);
}
