import { relative } from "node:path";
import { familyOf } from "../../contracts/core/check.js";
import { requestsIn } from "../../contracts/core/scenario.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { isMadeUp } from "../config/made-up.js";
import type { Resolved } from "../config/resolve.js";
import { linesSummary } from "../report/lines.js";
import type { GateReport } from "../report/report.js";
import { unlikeCheckout } from "../sandbox/view.js";
import type { Workflow } from "../workflow/workflow.js";
import { STARTER, withoutSecrets } from "./starter.js";
import type { Plan } from "./starter-plan.js";

const GATE_COMMAND = `npx mcp-crosscheck --config ${STARTER.config}`;

/** What an `init` that kept its files has done. */
interface Done {
  plan: Plan;
  workflow: Workflow;
  /** The config that it wrote. */
  resolved: Resolved;
  report?: GateReport;
  written: string[];
  leftOut: string[];
  /** Why the gate did not get to pass, if it did not. */
  stopped?: string;
}

export function closingLines(done: Done): string[] {
  return [...worthLines(done), ...checkoutLines(done), ...outcomeLines(done), ...toDo(done)].filter(
    (line) => typeof line === "string",
  );
}

export function recordInCiLines(plan: Plan, workflow: Workflow, written: string[]): string[] {
  return [
    `Wrote ${written.join(", ")}. Nothing was judged or recorded yet.`,
    ...toDo({ plan, workflow }).filter((line) => typeof line === "string"),
    "Push them to the default branch, and start the workflow by hand on GitHub's Actions page.",
    'Then unpack its artifact "crosscheck-recording" in this folder, and commit those files. The gate is red until then.',
  ];
}

type Line = string | false | undefined;

/** What a pass of this gate will be worth. */
function worthLines({ plan, resolved: { settings }, report, leftOut, stopped }: Done): Line[] {
  const steps = settings.scenarios.flatMap((scenario) => scenario.steps.flatMap(requestsIn));
  const tools = new Set(steps.flatMap(({ call, refused }) => (call && !refused ? [call] : [])));
  const covered = report ? `${tools.size} of ${counted(report.coverage.listed, "tool")}` : counted(tools.size, "tool");
  const isReplayed = stopped !== undefined || report?.checks.some(({ id }) => familyOf(id) === "scenario");
  const known = report?.checks.flatMap(({ findings }) => findings.filter(({ severity }) => severity === "known")) ?? [];
  return [
    settings.sandbox
      ? "The server ran in the sandbox, so every tool could be called, and nothing that it wrote was kept."
      : "The server ran on your real files and network. Read the files for private data before you commit them.",
    steps.length === 0 && "No answers were recorded, so a changed one will go unnoticed.",
    plan.recordingPath
      ? `Recorded ${counted(steps.length, "step")}, which call ${covered}.`
      : steps.length > 0 && `Your scenarios call ${covered}. "mcp-crosscheck record" would add more.`,
    steps.some(({ http }) => http?.some(({ response }) => response)) &&
      "Its API's responses are made up, so a pass shows that the server is unchanged, and not that it agrees with the real API.",
    Object.values(settings.env).some(isMadeUp) &&
      "The keys in the config are made up too, so CI needs no secret for them.",
    ...leftOut,
    ...(report && steps.length > 0 ? linesSummary(report.coverage) : []),
    steps.length > 0 && !isReplayed && 'The gate will not replay them, since "only" or "skip" leaves out "scenario".',
    known.length > 0 &&
      `The baseline excuses ${counted(known.length, "failure")} of the server, marked ~ above. A new one will fail.`,
  ];
}

function checkoutLines({ resolved, written }: Done): Line[] {
  const { withheld, untracked } = unlikeCheckout(resolved.settings);
  const theirs = untracked
    .map((path) => relative(".", path))
    .filter((path) => ![...written, STARTER.config].includes(path));
  return [
    withheld.length > 0 &&
      `No checkout holds ${firstFew(withheld, 3)}, so the server did not see that data. To give it some, commit a "fixture".`,
    theirs.length > 0 &&
      `The server could read files that git does not track: ${firstFew(theirs, 5)}. If one is private, ignore it and record afresh.`,
  ];
}

function outcomeLines({ plan, written, stopped }: Done): Line[] {
  const wrote = `Wrote ${written.join(", ")}.`;
  if (stopped === undefined)
    return [`${wrote} Commit them.`, `The gate passed a second run with these files. To run it: ${GATE_COMMAND}`];
  return [
    `${wrote} The gate has not passed yet: the run stopped, because ${stopped}.`,
    `To finish, run: ${GATE_COMMAND}${written.includes(plan.config.baseline) ? "" : " --update-baseline"}`,
  ];
}

/** What is left for the user to do. */
function toDo({ plan: { secrets, completed }, workflow }: Pick<Done, "plan" | "workflow">): Line[] {
  const unset = Object.keys(secrets).filter((name) => process.env[name] !== secrets[name]);
  const typed = Object.keys(withoutSecrets(completed ?? {}).secrets);
  return [
    unset.length > 0 && `The config holds no secret, so set these variables before you run it: ${unset.join(", ")}`,
    typed.length > 0 &&
      `Your config may hold a secret (${typed.join(", ")}). If so, write \${env:NAME} in its place before you commit it.`,
    ...workflow.advice,
  ];
}
