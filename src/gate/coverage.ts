import { at, excerpt, firstDifference, isObject } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { requestsIn } from "../../contracts/core/scenario.js";
import type { Arrival, Named } from "../../contracts/core/session.js";
import { textBlocks } from "../../contracts/core/tool-reply.js";
import {
  type Access,
  accessTo,
  type CallTarget,
  listedTool,
  listedTools,
  mayCall,
} from "../../engine/explore/tool-access.js";
import { guessCause } from "../../engine/guess/cause.js";
import { isLikely } from "../../engine/guess/guess.js";
import { validatorFor } from "../../engine/schema/validator.js";
import type { Config } from "../config/config.js";
import { matcher } from "../config/globs.js";
import { ANSWERED_TOOLS } from "../driver/traffic-log.js";
import type { CheckResult, Coverage, ToolCoverage } from "../report/report.js";
import { whyNoSandbox } from "../sandbox/refusals.js";
import type { Target } from "../target/target.js";

const CALLS_EVERY_SAFE_TOOL = "output.valid-calls";
const EXAMPLE_LENGTH = 200;
const NOT_NEEDED = "no check that ran needs it";
const WHY_FORBIDDEN: Partial<Record<Access, string>> = {
  unannotated: "it does not declare readOnlyHint",
  writes: "it is not read-only",
  "open-world": "it reaches the outside world",
};

/** How a tool took a valid call. */
interface Seen {
  tool: string;
  answered: boolean;
  /** It replied with a success, though this request to its API had got no response. */
  inSpiteOf?: string;
  example: NonNullable<ToolCoverage["example"]>;
}

function callTarget({ setup: { settings }, chosen: { binding }, probed }: Target): CallTarget {
  return { settings, binding, server: probed.facts };
}

/** Where the schema cannot tell, the call counts as valid. */
function breaksSchema({ name, inputSchema }: Named, args: unknown): boolean {
  try {
    return isObject(inputSchema) && validatorFor(inputSchema, name)(args) !== undefined;
  } catch (error) {
    return !caught(Skip, ServerFault)(error);
  }
}

/** Keeps each tool's first refusal of a valid call, and its first real answer. Call it before the checks run. */
export function listenForCoverage(target: Target): void {
  const known = callTarget(target);
  const best = new Map<string, boolean>();
  // By the scenarios these do their work with no API, so a request of theirs that gets no response is an aside.
  const steps = known.settings.scenarios.flatMap(({ steps }) => steps.flatMap(requestsIn));
  const local = new Set(steps.flatMap(({ call, refused, http }) => (refused || http ? [] : [call])));
  target.pool.traffic.listen(
    ANSWERED_TOOLS,
    ({ tool: name, answered: soundsReal, droppedRequest, request, message }: Arrival): Seen | undefined => {
      const answered = soundsReal && (droppedRequest === undefined || local.has(name));
      const tool = name === undefined ? undefined : listedTool(name, known);
      if (!tool || best.get(tool.name) === true || best.get(tool.name) === answered) return undefined;
      const args = at(request?.params, "arguments") ?? {};
      // What the user or the binding wrote is meant to be valid, whatever a wrong schema says.
      const isMadeUp = request?.method === "tools/call" && mayCall(tool, known);
      const isSample = (): boolean =>
        [at(known.settings.samples, tool.name) ?? []].flat().some((sample) => !firstDifference(sample, args));
      if ((isMadeUp || !answered) && request?.method === "tools/call" && !isSample() && breaksSchema(tool, args))
        return undefined;
      best.set(tool.name, answered);
      const text = textBlocks(message?.result)[0] ?? at(message, "error", "message") ?? message?.result;
      return {
        tool: tool.name,
        answered,
        inSpiteOf: soundsReal ? droppedRequest : undefined,
        example: { asked: excerpt(args, EXAMPLE_LENGTH), answered: excerpt(text, EXAMPLE_LENGTH) },
      };
    },
  );
}

/**
 * Notes on the check that calls every tool that none has answered, which `--strict` refuses. Only the whole run can tell:
 * a tool that refuses each call that stands alone may answer in a scenario.
 */
export function withNoToolAnswered(result: CheckResult, { pool, chosen }: Target): CheckResult {
  if (result.id !== CALLS_EVERY_SAFE_TOOL || !result.compared || Object.keys(chosen.binding).length > 0) return result;
  if (pool.traffic.keptBy(ANSWERED_TOOLS).some(({ value }) => (value as Seen).answered)) return result;
  const reason = "no tool answered, so the verdict covers protocol and catalog only";
  const skipped = [{ subject: "all tools", reason, missing: true }, ...(result.skipped ?? [])];
  const whole = result.skipped ? `${reason}; ${result.reason}` : reason;
  return { ...result, skipped, ...(result.status === "skip" && { reason: whole, missing: true }) };
}

/** Which tools the verdict speaks for, and what would unlock the others. */
export function coverageOf(
  target: Target,
  results: CheckResult[],
  { allowTools = [], denyTools = [], sandbox }: Config,
): Coverage {
  const known = callTarget(target);
  const { settings } = known;
  const seen = new Map(
    target.pool.traffic.keptBy(ANSWERED_TOOLS).map(({ value }) => [(value as Seen).tool, value as Seen]),
  );
  const tried = results.find(({ id }) => id === CALLS_EVERY_SAFE_TOOL);
  const faults = results.filter(({ id }) => id.startsWith("output.")).flatMap(({ findings }) => findings);
  // Whoever turned the sandbox off is not told to turn it on.
  const canSandbox = sandbox === undefined && !whyNoSandbox(settings);
  const isDeniedByUser = matcher(denyTools);
  const describe = (tool: Named): Omit<ToolCoverage, "name"> => {
    const { name } = tool;
    const { answered, inSpiteOf, example } = seen.get(name) ?? {};
    if (answered) return { status: "answered", example };
    const fault = faults.find(({ subject }) => subject === name || subject.startsWith(`${name} sample `));
    const unlock = Object.hasOwn(settings.samples, name) ? undefined : "samples";
    // No sample mends a back end that cannot be reached.
    const lacksBackEnd = inSpiteOf || (settings.sandbox && isLikely(guessCause(example?.answered ?? ""), "network"));
    if (example)
      return {
        status: "unanswered",
        reason: inSpiteOf
          ? `its request ${excerpt(inSpiteOf, 80)} got no response`
          : `it refused a valid call: ${excerpt(example.answered, 80)}`,
        unlock: lacksBackEnd ? 'a response under "api.routes", or a back end under "services"' : unlock,
        example,
      };
    if (fault) return { status: "unanswered", reason: fault.message, unlock };
    const access = accessTo(tool, known);
    const whyDenied = isDeniedByUser(name) ? "--deny-tool forbids it" : "the host's file turns it off";
    if (access === "denied") return { status: "not-called", reason: whyDenied };
    const forbidden = unlock && WHY_FORBIDDEN[access];
    if (forbidden) return { status: "not-called", reason: forbidden, unlock: "--allow-tool or samples" };
    const reason = tried?.skipped?.find(({ subject }) => subject === name)?.reason;
    return reason ? { status: "not-called", reason, unlock } : { status: "not-called", reason: NOT_NEEDED };
  };
  const tools = listedTools(known).map((tool): ToolCoverage => {
    const calls = target.setup.limits.calls.get(tool.name);
    return { name: tool.name, ...describe(tool), ...(calls && { calls }) };
  });
  const count = (status: ToolCoverage["status"]): number => tools.filter((tool) => tool.status === status).length;
  const sandboxWouldCall = canSandbox
    ? tools.filter(({ status, unlock }) => status === "not-called" && unlock).length
    : 0;
  const unmatchedGlobs = [...new Set([...allowTools, ...denyTools])].filter(
    (glob) => !tools.map(({ name }) => name).some(matcher([glob])),
  );
  return {
    listed: tools.length,
    called: tools.length - count("not-called"),
    answered: count("answered"),
    tools,
    ...(sandboxWouldCall > 0 && { sandboxWouldCall }),
    ...(unmatchedGlobs.length > 0 && { unmatchedGlobs }),
  };
}
