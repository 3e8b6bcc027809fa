import type { CatalogChange, CheckResult } from "../report/report.js";
import type { Baseline } from "./baseline.js";
import { catalogChanges } from "./catalog-changes.js";
import { catalogRow } from "./catalog-row.js";
import { coverageRow } from "./coverage-row.js";
import { knownFailuresRow, withKnownFailures } from "./known-failures.js";
import { isExcusable, type Run } from "./record.js";

export interface Judgement {
  /** The run's checks, with the failures that the baseline records as `known`. */
  checks: CheckResult[];
  rows: CheckResult[];
  changes: CatalogChange[];
}

export function judge(stored: Baseline, run: Run): Judgement {
  const baseline = { ...stored, failures: stored.failures.filter(({ check }) => isExcusable(check)) };
  const changes = catalogChanges(baseline.catalog, run.catalog);
  return {
    checks: withKnownFailures(baseline, run),
    changes,
    rows: [catalogRow(baseline, run, changes), knownFailuresRow(baseline, run), coverageRow(baseline, run, changes)],
  };
}
