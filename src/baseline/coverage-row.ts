import { groupBy } from "../../contracts/core/lists.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import type { CatalogChange, CheckResult, ReportedFinding } from "../report/report.js";
import { type Baseline, COVERAGE_ROW, isOfOtherRelease } from "./baseline.js";
import { offerKey, type Run } from "./record.js";
import { ACCEPT, afterUpgrade, row, underSeed } from "./row.js";

const NO_LONGER = "It answered when the baseline was recorded, and no longer does";

export function coverageRow(baseline: Baseline, run: Run, changes: CatalogChange[]): CheckResult {
  const finished = run.checks.filter(({ status }) => status !== "error");
  const ran = (id: string | undefined): boolean => id === undefined || finished.some((result) => result.id === id);
  // A tool that is gone altogether is a change to the catalog.
  const listed = new Set(run.catalog.tools.map(({ name }) => name));
  const answered = new Set(run.answered.map(({ tool }) => tool));
  const tools = baseline.answered
    .filter(({ tool, shownBy }) => listed.has(tool) && (answered.has(tool) || ran(shownBy)))
    .map(({ tool }) => tool);
  const failed = baseline.failures.filter(({ shownBy }) => ran(shownBy)).map(({ check }) => check);
  const covered = new Set([...baseline.passed, ...failed]);
  const checks = finished.filter(({ id }) => covered.has(id) && !run.timed.has(id));

  const silent = tools.filter((tool) => !answered.has(tool));
  const decidesCalls = (tool: string): boolean =>
    changes.some(
      ({ kind, name, pointer }) =>
        kind === "tool" && name === tool && /^\/(annotations|inputSchema|execution)/.test(pointer),
    );
  const isUpgraded = isOfOtherRelease(baseline, run);
  // Another release may have called other tools, or have taken an error that was sent as a success for an answer.
  const mayBeOurs = (tool: string): boolean =>
    run.succeeded.includes(tool) || (run.withheld.includes(tool) && !decidesCalls(tool));
  const lostTools = silent.map((tool) => ({
    code: "tool-lost",
    subject: toolSubject(tool),
    ...(isUpgraded && mayBeOurs(tool) ? afterUpgrade(baseline, NO_LONGER) : underSeed(baseline, run, NO_LONGER)),
  }));
  const answeredEarlier = new Set(baseline.answeredOffers?.map(offerKey));
  const offers = run.offers.filter((offer) => offer.status !== "not-called" && answeredEarlier.has(offerKey(offer)));
  const lostOffers = offers
    .filter(({ status }) => status === "unanswered")
    .map((offer) => ({ code: "offer-lost", subject: offerKey(offer), ...underSeed(baseline, run, NO_LONGER) }));
  // One cause, such as --url in place of a command, makes many checks skip.
  const lost = checks.filter(({ status }) => status === "skip");
  const lostChecks = [...groupBy(lost, ({ reason }) => reason ?? "")].map(([reason, group]): ReportedFinding => {
    const ids = group.map(({ id }) => id);
    const message = `${counted(ids.length, "check")} that the baseline covers can no longer run: ${reason}`;
    return {
      code: "check-lost",
      subject: firstFew(ids, 3),
      details: ids.length > 3 ? [ids.join(", ")] : undefined,
      ...(isUpgraded ? afterUpgrade(baseline, message) : { message, advice: ACCEPT, severity: "fail" }),
    };
  });
  const count = tools.length + offers.length + checks.length;
  return row(COVERAGE_ROW, count, "recorded checks and tools", [...lostTools, ...lostOffers, ...lostChecks]);
}

function toolSubject(tool: string): string {
  return `tool ${tool}`;
}

/** For a second run on the same server: what it did not cover again was covered by chance. */
export function withoutLost(baseline: Baseline, results: CheckResult[]): Baseline {
  const lost = new Set(results.find(({ id }) => id === COVERAGE_ROW)?.findings.map(({ subject }) => subject));
  const skipped = new Set(results.flatMap(({ id, status }) => (status === "skip" ? id : [])));
  return {
    ...baseline,
    passed: baseline.passed.filter((id) => !skipped.has(id)),
    answered: baseline.answered.filter(({ tool }) => !lost.has(toolSubject(tool))),
    answeredOffers: baseline.answeredOffers?.filter((offer) => !lost.has(offerKey(offer))),
  };
}
