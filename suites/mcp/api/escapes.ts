import { type ApiRequest, hostOf } from "../../../contracts/core/api.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { guessPlaceInUrl } from "../../../engine/guess/api.js";
import { guessKind } from "../../../engine/guess/field.js";
import { itemSchema, propertiesOf, type Shape, shapesOf } from "../../../engine/schema/shapes.js";

/** A host that only an argument names. */
export const NAMED_HOST = "named-by-argument.test";
/** A shorter value could stand in a URL by chance. */
const SHORTEST_VALUE = 3;
const MOST_ARGUMENTS = 12;

/** A value for one argument that tries to leave its place in the URL. */
export interface Escape {
  argument: string;
  value: string;
  probe: string;
  /** What is special in the probe. */
  holding: "/" | "?" | "#" | "&" | ".." | "a host";
  /** The request that a server would send if it pasted the probe in. */
  pasted?: Pick<ApiRequest, "method" | "url">;
}

interface Text {
  argument: string;
  value: string;
  shape: Shape;
}

/** The probes for each free text among a call's arguments, by where the ordinary call put it. */
export function escapesFor({ call, requests }: { call: ToolCall; requests: ApiRequest[] }, context: Context): Escape[] {
  const root = listedTool(call.tool, context)?.inputSchema;
  const texts = isObject(root) ? textsIn(call.args, root, root, "") : [];
  const firstOfEach = texts.filter((text) => text === texts.find(({ argument }) => argument === text.argument));
  const probed = firstOfEach.map((text) => probesOf(text, requests)).filter(({ length }) => length > 0);
  return probed.slice(0, MOST_ARGUMENTS).flat();
}

/** Whether a request went to a host that one of the call's arguments names. */
export function isToNamedHost(request: ApiRequest, { args }: ToolCall): boolean {
  const spelt = JSON.stringify(args);
  return spelt.includes(`//${hostOf(request)}`) || spelt.includes(`"${hostOf(request)}`);
}

/** Whether a request asks for what the pasted URL would. */
export function isPasted(request: ApiRequest, { pasted, holding }: Escape): boolean {
  const [sent, naive] = [URL.parse(request.url), URL.parse(pasted?.url ?? "")];
  if (!sent || !naive || request.method !== pasted?.method || sent.host !== naive.host) return false;
  const keys = ({ searchParams }: URL): string => [...searchParams.keys()].join();
  // Our parser would take encoded dots for real ones.
  if (holding === ".." && /%2e/i.test(request.url)) return false;
  return sent.pathname === naive.pathname && (holding === "/" || holding === ".." || keys(sent) === keys(naive));
}

function probesOf({ argument, value, shape }: Text, requests: ApiRequest[]): Escape[] {
  const toHost = (probe: string): Escape => ({ argument, value, probe, holding: "a host" });
  const asUrl = toHost(`https://${NAMED_HOST}/x`);
  const request = requests.find(({ url }) => url.includes(value));
  const isUrl = guessKind(argument, shape).value === "url";
  if (!request) return isUrl ? [asUrl] : [];
  const { method, url } = request;
  const start = url.indexOf(value);
  const [before, after] = [url.slice(0, start), url.slice(start + value.length)];
  const pasting = (holding: Escape["holding"], probe: string): Escape => ({
    argument,
    value,
    probe,
    holding,
    pasted: { method, url: before + probe + after },
  });

  if (before.split("/").length <= 3) return [value.includes("//") ? asUrl : toHost(`${NAMED_HOST}/`)];
  const place = guessPlaceInUrl(argument, String(shape.description ?? "")).value;
  if (place === "anywhere") return [asUrl];
  if (before.includes("?")) return /=[^&]*$/.test(before) ? [pasting("&", `${value}&injected=1`)] : [];
  const isSegment = before.endsWith("/") && /^($|[/?])/.test(after);
  return [
    ...(place === "one segment" ? [pasting("/", `${value}/x`)] : []),
    pasting("?", `${value}?injected=1`),
    // With nothing after it, a cut at `#` looks like a server that tidies its input.
    ...(after ? [pasting("#", `${value}#x`)] : []),
    ...(isSegment ? [pasting("..", "..")] : []),
    asUrl,
  ];
}

function textsIn(value: unknown, schema: unknown, root: JsonObject, argument: string): Text[] {
  const shapes = shapesOf(schema, root);
  const shape = shapes.find(({ type }) => type === (Array.isArray(value) ? "array" : typeof value)) ?? shapes[0] ?? {};
  if (Array.isArray(value))
    return textsIn(value[0], { description: shape.description, ...Object(itemSchema(shape, 0)) }, root, argument);
  if (isObject(value))
    return Object.entries(value).flatMap(([key, inner]) => textsIn(inner, at(propertiesOf(shape), key), root, key));
  const isFree = typeof value === "string" && value.length >= SHORTEST_VALUE && !shape.enum && !("const" in shape);
  return isFree ? [{ argument, value, shape }] : [];
}
