import type { CheckResult, ReportedFinding } from "../report/report.js";
import { type Baseline, isOfOtherRelease, KNOWN_FAILURES_ROW, type KnownFailure } from "./baseline.js";
import { type FailureKeys, failureKeys } from "./names.js";
import { entryOf, isRecordable, type Run } from "./record.js";
import { afterUpgrade, row, underSeed } from "./row.js";

/** A known failure matches a finding if its key is one of the finding's. */
class Matcher {
  readonly keys: FailureKeys;
  private readonly known: Set<string>;

  constructor(
    baseline: Baseline,
    private readonly run: Run,
  ) {
    this.keys = failureKeys(run);
    this.known = new Set(baseline.failures.map((failure) => this.keyOf(failure)));
  }

  /** Version 1 recorded no codes. */
  keyOf(failure: KnownFailure): string {
    return failure.code === undefined ? this.keys.place(failure) : this.keys.identity(failure);
  }

  keysOf(check: string, finding: ReportedFinding): [place: string, identity: string] {
    const entry = entryOf(check, finding, this.run);
    return [this.keys.place(entry), this.keys.identity(entry)];
  }

  isKnown(check: string, finding: ReportedFinding): boolean {
    return isRecordable(finding) && this.keysOf(check, finding).some((key) => this.known.has(key));
  }
}

export function withKnownFailures(baseline: Baseline, run: Run): CheckResult[] {
  const matcher = new Matcher(baseline, run);
  return run.checks.map((result) => {
    if (result.status !== "fail") return result;
    const findings = result.findings.map(
      (finding): ReportedFinding => (matcher.isKnown(result.id, finding) ? { ...finding, severity: "known" } : finding),
    );
    return { ...result, findings, status: findings.some(({ severity }) => severity === "fail") ? "fail" : "known" };
  });
}

export function knownFailuresRow(baseline: Baseline, run: Run): CheckResult {
  const matcher = new Matcher(baseline, run);
  const { place } = matcher.keys;
  const findings = run.checks.flatMap(({ id, findings }) => findings.map((finding) => ({ id, finding })));
  const found = new Set(findings.flatMap(({ id, finding }) => matcher.keysOf(id, finding)));
  // A new failure in the same place may hide the known one, and is reported already.
  const overshadowed = new Set(
    findings
      .filter(({ id, finding }) => isRecordable(finding) && !matcher.isKnown(id, finding))
      .map(({ id, finding }) => matcher.keysOf(id, finding)[0]),
  );
  const skippedParts = run.checks.flatMap(({ id, skipped = [] }) =>
    skipped.map(({ subject }) => place({ check: id, subject: run.portable(subject) })),
  );
  const looked = new Set(run.checks.filter(({ compared }) => compared?.count).map(({ id }) => id));
  const gone = baseline.failures.filter(
    (failure) =>
      !found.has(matcher.keyOf(failure)) &&
      !failure.intermittent &&
      !overshadowed.has(place(failure)) &&
      looked.has(failure.check) &&
      looked.has(failure.shownBy ?? failure.check) &&
      !skippedParts.some((part) => isWithin(place(failure), part)),
  );
  const stale = gone.map(({ check, code, subject, signature }) => {
    const message = `This known failure no longer occurs${signature ? ` (${signature})` : ""}`;
    return {
      code: "stale",
      subject: `${check} ${subject}`,
      signature: [code, signature].filter(Boolean).join(" ") || undefined,
      ...(isOfOtherRelease(baseline, run) ? afterUpgrade(baseline, message) : underSeed(baseline, run, message)),
    };
  });
  const standing = baseline.failures.filter((failure) => found.has(matcher.keyOf(failure)));
  return row(KNOWN_FAILURES_ROW, standing.length + stale.length, "known failures", stale);
}

function isWithin(place: string, part: string): boolean {
  return place.startsWith(part) && !/[\w-]/.test(place[part.length] ?? "");
}
