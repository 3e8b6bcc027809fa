import { identityOf } from "../../contracts/core/outcome.js";
import { UNSPECIFIED } from "../gate/run-check.js";
import type { Score } from "../report/controls-report.js";
import type { CheckResult, ReportedFinding } from "../report/report.js";

export function notApplicable(reason: string): Score {
  return { verdict: "not-applicable", reason };
}

/** `firings` has one item for each time the fault fired: the name that a finding must mention, if it gave one. */
export function score(
  onlyWarns: boolean,
  before: CheckResult,
  after: CheckResult,
  firings: (string | undefined)[],
): Score {
  if (firings.length === 0) return notApplicable("the fault found nothing to change");
  const isNew = (finding: ReportedFinding): boolean =>
    !before.findings.some((old) => identityOf(old) === identityOf(finding) && old.severity === finding.severity);
  const red = after.findings.filter((finding) => isNew(finding) && (onlyWarns || finding.severity === "fail"));
  const catches = (finding: ReportedFinding): boolean =>
    !finding.noHandshake && firings.some((about) => namesOf(finding).includes(about ?? ""));
  const caught = red.find(catches);
  if (caught) return { verdict: "caught", reason: `${caught.subject}: ${caught.message}` };
  if (red[0]) return notApplicable(`the check failed, but not for this fault: ${red[0].message}`);
  if (after.status === "error") return notApplicable(`under the fault the check erred: ${after.reason}`);
  if (after.status === "skip") return { verdict: "survived", reason: `the fault made the check skip: ${after.reason}` };
  if (onlyWarns && before.status === "warn") return notApplicable("the check already warns of this here");
  return { verdict: "survived", reason: "the fault fired and the check stayed green" };
}

/** A finding without a code of its own has only its words to name the fault by. */
function namesOf({ code, subject, signature = "", message }: ReportedFinding): string {
  return [subject, signature, code === UNSPECIFIED || code === "assertion" ? message : code].join(" ");
}
