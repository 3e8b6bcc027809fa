import { groupBy } from "../../contracts/core/lists.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import type { GateReport, OfferKind, ToolCoverage } from "./report.js";
import { byFamily } from "./summary.js";

const NAMES_SHOWN = 6;
const OFFER_TITLES: Record<OfferKind, string> = { resource: "Resources", template: "Templates", prompt: "Prompts" };

/** What the verdict covers, as sentences that every format shows. */
export function coverageLines(report: GateReport): string[] {
  const { coverage, server, baseline, stopped } = report;
  const unanswered = coverage.tools.filter(({ status }) => status === "unanswered");
  const offers = Object.entries(OFFER_TITLES).flatMap(([wanted, title]) => {
    const listed = coverage.offers?.filter(({ kind }) => kind === wanted) ?? [];
    const answered = listed.filter(({ status }) => status === "answered");
    return listed.length > 0 ? [`${title}: ${answered.length} of ${listed.length} answered`] : [];
  });
  const lines = [
    stopped && `Not finished: ${firstFew(stopped.unfinished, NAMES_SHOWN)}`,
    server.singleCopy && "A second copy of the server or of a service does not start, so the checks took turns.",
    coverage.unmatchedGlobs && `Allowed or denied, but no tool has such a name: ${coverage.unmatchedGlobs.join(", ")}`,
    contractLine(report),
    ...withheldLines(report),
    ...(report.scenarioUpdate ?? []),
    baseline?.updated && "The baseline now records this run.",
    baseline?.outdated &&
      "The baseline is from another release, so some losses only warn. --update-baseline would tighten it.",
    [`Tools: ${coverage.called} of ${coverage.listed} called, ${coverage.answered} answered`, ...offers].join(" · "),
    unanswered.length > 0 && `No call succeeded for ${namesOf(unanswered)}`,
  ];
  return lines.filter((line) => typeof line === "string");
}

/** Why each tool that did not answer did not. */
export function uncoveredToolLines({ coverage }: GateReport): string[] {
  const silent = coverage.tools.filter(({ status }) => status !== "answered");
  return [...groupBy(silent, whyUncovered)].map(([why, tools]) => `  ${namesOf(tools)}: ${why}`);
}

export function whyUncovered({ reason = "", unlock }: ToolCoverage): string {
  return unlock ? `${reason} (use ${unlock})` : reason;
}

/** The one step that would make the verdict cover most. */
export function nextStep({ coverage, checks, stopped }: GateReport): string | undefined {
  if (stopped) return undefined;
  if (coverage.sandboxWouldCall)
    return `Next: add --sandbox to call ${counted(coverage.sandboxWouldCall, "more tool")}. It throws away all that they write.`;
  const locked = coverage.tools.filter(({ status, unlock }) => status !== "answered" && unlock);
  const [most] = [...groupBy(locked, ({ unlock = "" }) => unlock)].sort(
    ([, one], [, other]) => other.length - one.length,
  );
  if (most) return `Next: use ${most[0]} to cover ${namesOf(most[1])}.`;
  const hasNoScenarios = byFamily(checks)
    .get("scenario")
    ?.every(({ status }) => status === "skip");
  return hasNoScenarios && coverage.answered > 0
    ? 'Next: record the answers with "mcp-crosscheck record --scenarios FILE", so that a changed one fails.'
    : undefined;
}

function withheldLines({ checks }: GateReport): string[] {
  const parts = checks.flatMap(({ skipped = [] }) => skipped.filter(({ withheld }) => withheld));
  return [...groupBy(parts, ({ reason }) => reason)].map(([reason, same]) => {
    const subjects = [...new Set(same.map(({ subject }) => subject))];
    return `Could not judge ${firstFew(subjects, NAMES_SHOWN)}: ${reason}`;
  });
}

function contractLine({ contract, coverage }: GateReport): string | undefined {
  if (!contract) return undefined;
  const owner = contract.name === "custom" ? "Your binding" : `The ${contract.name} contract`;
  const described =
    contract.toolsCovered > 0 ? ` describes ${contract.toolsCovered} of the ${coverage.listed} tools` : " applies";
  const statuses = [...groupBy(contract.capabilities, ({ status }) => status)].map(
    ([status, group]) => `${status}: ${group.map(({ name }) => name).join(", ")}`,
  );
  return [owner + described, ...statuses].join("; ");
}

function namesOf(tools: ToolCoverage[]): string {
  return firstFew(
    tools.map(({ name }) => name),
    NAMES_SHOWN,
  );
}
