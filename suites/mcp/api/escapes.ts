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

interface Slot {
  method: string;
  before: string;
  after: string;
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

function probesOf(text: Text, requests: ApiRequest[]): Escape[] {
  const { argument, value, shape } = text;
  const toHost = (probe: string): Escape => ({ argument, value, probe, holding: "a host" });
  const asUrl = toHost(`https://${NAMED_HOST}/x`);
  const isUrl = guessKind(argument, shape).value === "url";
  // Half of a surrogate pair cannot be encoded.
  const whole = Buffer.from(value).toString();
  const spellings = isUrl ? [value] : [value, encodeURI(whole), encodeURIComponent(whole), whole.replaceAll(" ", "+")];
  const [slot] = requests.flatMap((request) => spellings.flatMap((spelt) => slotOf(spelt, request) ?? []));
  const inPath = slot ? probesAt(slot, text, asUrl) : [];
  // A short value may also be a part of the host by chance.
  if (requests.some(({ url }) => url.includes(value) && url.indexOf(value) <= originLength(url)))
    return [value.includes("//") ? asUrl : toHost(`${NAMED_HOST}/`), ...inPath];
  return !slot && isUrl ? [asUrl] : inPath;
}

function originLength(url: string): number {
  return url.split("/", 3).join("/").length;
}

/** Where a text stands in a request's path or query. */
function slotOf(text: string, { method, url }: ApiRequest): Slot | undefined {
  const start = url.indexOf(text, originLength(url) + 1);
  return start === -1 ? undefined : { method, before: url.slice(0, start), after: url.slice(start + text.length) };
}

function probesAt({ method, before, after }: Slot, { argument, value, shape }: Text, asUrl: Escape): Escape[] {
  const pasting = (holding: Escape["holding"], probe: string): Escape => ({
    argument,
    value,
    probe,
    holding,
    pasted: { method, url: before + probe + after },
  });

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
