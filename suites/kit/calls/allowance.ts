import { at } from "../../../contracts/core/json.js";
import { sum } from "../../../contracts/core/lists.js";
import type { Named } from "../../../contracts/core/session.js";
import { type CallTarget, generatedTools, isReadOnly, samplesOf } from "../../../engine/explore/tool-access.js";
import { isCursorName, isLimitName, isPagingName, mayBeLimitName } from "../../../engine/guess/paging.js";
import { guessReadStyle } from "../../../engine/guess/tool.js";
import { propertiesOf, requiredOf } from "../../../engine/schema/shapes.js";
import { usesKeyword } from "../../../engine/schema/walk.js";

export const PROBES = "input.invalid-refused";
/** Whoever is not named below. */
export const OTHERS = "others";
/** Kept for the checks that run after the overlapping ones, and take what is left. */
const LATER = "later";
/** These call one tool only: the one that gives the working call. */
const OF_THE_WORKING_CALL = [
  "wire.cancellation",
  "catalog.concurrent-first-calls",
  "http.token-required",
  "resourcesAfterRequests",
  "untimedBoot",
  "triedEntries",
  "startup.entries-agree",
  LATER,
];

/**
 * Shares out a metered tool's `--max-calls`, in a fixed order, to the checks (by id) and observations (by name) that
 * run side by side.
 */
export function allowances(tool: Named, target: CallTarget): Map<string, number> {
  const schema = Object(tool.inputSchema);
  const parameters = Object.keys(propertiesOf(schema));
  const samples = samplesOf(target).filter((sample) => sample.tool === tool.name).length;
  const reads = isReadOnly(tool.name, target);
  const tools = generatedTools(target);
  const hasOthers = tools.length > 1;
  const isPaged = parameters.some((name) => isPagingName(name) || isCursorName(name) || mayBeLimitName(name));
  const isGetter = requiredOf(schema).length > 0 && guessReadStyle(tool.name).value === "get";
  const isWitness = reads && hasOthers && requiredOf(schema).length === 0;
  const hasWriters = [...tools.map(({ name }) => name), ...samplesOf(target).map((sample) => sample.tool)].some(
    (name) => !isReadOnly(name, target),
  );
  const isOverHttp = Boolean(target.settings.url ?? target.settings.launchedUrl);
  const onlyIf = (holds: boolean, calls: number): number => (holds ? calls : 0);
  // A read may need several tries to meet a value that another tool gave.
  const tries = reads && requiredOf(schema).length > 0 ? 5 : reads && parameters.length === 0 && !hasWriters ? 1 : 3;
  const entries = onlyIf(reads, target.settings.entries.length);
  const replays = Math.max(1, samples);
  const wishes: [spender: string, calls: number][] = [
    ["validCalls", samples + tries],
    ["workingCall", onlyIf(reads, 1)],
    [PROBES, Math.min(8, 4 * parameters.length + 1)],
    ["largestPages", Number(parameters.some(isLimitName))],
    ["pagings", onlyIf(isPaged, 6)],
    ["input.negative-paging", onlyIf(parameters.some(isPagingName), 2)],
    ["wire.sdk-client", replays],
    ["afterWork", replays * 2],
    ["asFullClient", 1],
    ["untimedBoot", Math.min(1, entries)],
    ["triedEntries", entries],
    ["startup.entries-agree", Math.min(1, entries)],
    [
      "behaviour.listed-is-gettable",
      onlyIf(reads && hasOthers, isGetter ? 5 : onlyIf(guessReadStyle(tool.name).value === "list", 2)),
    ],
    ["wire.malformed-params", onlyIf(tool === tools[0], 2)],
    ["wire.tasks", onlyIf(["optional", "required"].includes(String(at(tool, "execution", "taskSupport"))), 2)],
    ["http.request-headers", onlyIf(isOverHttp && usesKeyword(schema, "x-mcp-header"), 2)],
    [PROBES, Math.min(6, 3 * Math.max(0, parameters.length - 2))],
    ["catalog.stable-after-call", 2],
    ["http.token-required", onlyIf(isOverHttp && Object.keys(target.settings.headers).length > 0, 2)],
    ["behaviour.reads-change-nothing", onlyIf(reads && hasOthers, isWitness ? 3 : 2)],
    ["wire.cancellation", onlyIf(reads, 2)],
    ["catalog.concurrent-first-calls", onlyIf(reads, 3)],
    [LATER, onlyIf(reads, 4)],
    ["behaviour.idempotent", reads ? onlyIf(isWitness && hasWriters, 5) : 3],
    ["behaviour.reads-change-nothing", onlyIf(isWitness, 6)],
    ["resourcesAfterRequests", 1],
    // From here on it is mostly a larger `--max-calls` that is shared out.
    [PROBES, 4 * parameters.length],
    ["wire.sdk-client", replays],
    ["wire.cancellation", onlyIf(reads, 2)],
    ["asFullClient", 2],
    [OTHERS, 6],
    [LATER, onlyIf(reads, 8)],
    [PROBES, Number.POSITIVE_INFINITY],
  ];
  const shares = new Map<string, number>();
  let left = target.settings.maxCalls;
  for (const [spender, calls] of wishes) {
    shares.set(spender, (shares.get(spender) ?? 0) + Math.min(calls, left));
    left -= Math.min(calls, left);
  }
  return shares;
}

/** On any other tool, the probes also get what was kept for the working call. */
export function probeAllowance(tool: Named, target: CallTarget, isWorkingCall: boolean): number {
  const shares = allowances(tool, target);
  return sum([PROBES, ...(isWorkingCall ? [] : OF_THE_WORKING_CALL)].map((spender) => shares.get(spender) ?? 0));
}
