import type { AnyCheck } from "../../contracts/index.js";
import { boundTools } from "../../engine/explore/tool-access.js";
import type { CapabilityStatus, CheckResult, Conformance } from "../report/report.js";
import { capabilitiesOf } from "../target/choose-binding.js";
import type { Target } from "../target/target.js";

/** The fork's question: which of the contract's capabilities does this server still have? */
export function conformanceOf(
  { chosen, probed, setup: { settings } }: Target,
  checks: AnyCheck[],
  results: CheckResult[],
): Conformance | null {
  if (!chosen.name) return null;
  const capabilities = capabilitiesOf(chosen.whole);
  const statusOf = (name: string, keys: string[]): CapabilityStatus => {
    if (settings.contract && chosen.absentTools[name]?.length) return "failing";
    if (chosen.dropped.has(name) || keys.every((key) => chosen.dropped.has(key))) return "dropped";
    const needing = new Set(
      checks.filter(({ needs }) => needs.some((need) => keys.includes(need))).map(({ id }) => id),
    );
    // What names no capability is about all those that its check needs.
    const concerns = (id: string, { capability }: { capability?: string }): boolean =>
      capability ? capability === name : needing.has(id);
    const fails = ({ id, findings }: CheckResult): boolean =>
      findings.some((finding) => finding.severity === "fail" && !finding.refusedSkip && concerns(id, finding));
    if (results.some(fails)) return "failing";
    const judgedIt = ({ id, compared, skipped = [] }: CheckResult): boolean =>
      needing.has(id) &&
      Boolean(compared?.count) &&
      !skipped.some(({ capability, subject, missing }) => capability === name && (missing || subject === name));
    // An extra shares its check with others, which says how much it compared for each.
    const measuredIt = ({ measurements }: CheckResult): boolean => Boolean(measurements?.[name]);
    return results.some(chosen.whole.extras?.[name] ? measuredIt : judgedIt) ? "conforming" : "unchecked";
  };
  const bound = boundTools({ binding: chosen.whole });
  return {
    name: chosen.name,
    capabilities: [...capabilities].map(([name, keys]) => ({ name, status: statusOf(name, keys) })),
    toolsCovered: probed.facts.catalog.tools.filter(({ name }) => bound.has(name)).length,
  };
}
