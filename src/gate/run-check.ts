import { BINDING_KEYS } from "../../contracts/binding-keys.js";
import { type Need, onlyWarns } from "../../contracts/core/check.js";
import { groupBy } from "../../contracts/core/lists.js";
import {
  ConfigError,
  type Finding,
  findingIn,
  identityOf,
  judged,
  type Outcome,
  Skip,
  type SkippedPart,
} from "../../contracts/core/outcome.js";
import { isOverHttp } from "../../contracts/core/settings.js";
import type { AnyBinding, AnyCheck } from "../../contracts/index.js";
import { WHY_NO_PROC } from "../driver/proc.js";
import type { CheckResult, ReportedFinding, TraceLine } from "../report/report.js";
import { withoutSandboxQuirks } from "../sandbox/quirks.js";
import { capabilitiesOf } from "../target/choose-binding.js";
import { NEEDS_LAUNCH } from "../target/launcher.js";
import { Scope } from "../target/scope.js";
import type { Target } from "../target/target.js";
import { UsageError } from "../usage-error.js";
import { type Inference, inferBinding, needsInference } from "./infer-binding.js";

/** The one check that reports a catalog which cannot be read at all. */
export const CATALOG_READER = "catalog.lists-complete";
/** The code of a finding from a user's check that gave it none. */
export const UNSPECIFIED = "unspecified";
const TRACED_FINDINGS = 3;

export async function runCheck(target: Target, check: AnyCheck): Promise<CheckResult> {
  const { id, claim } = check;
  const scope = new Scope(target.pool, id);
  const started = performance.now();
  const base = (): Pick<CheckResult, "id" | "claim" | "durationMs"> => ({
    id,
    claim,
    durationMs: Math.round(performance.now() - started),
  });
  let outcome: Outcome;
  try {
    outcome = await observeOutcome(target, check, scope);
  } catch (error) {
    if (error instanceof ConfigError) throw new UsageError(error.message);
    if (error instanceof Skip)
      return { ...base(), status: "skip", reason: error.message, missing: error.missing || undefined, findings: [] };
    const finding = findingIn(error);
    if (!finding) {
      return {
        ...base(),
        status: "error",
        reason: error instanceof Error ? error.message : String(error),
        findings: [],
      };
    }
    outcome = judged(0, softened(target, check, finding));
  }
  const { sandbox, services } = target.setup.settings;
  const withheld = { hasServices: Object.keys(services).length > 0, lists: target.probed.listsNeedingNetwork };
  if (sandbox) outcome = withoutSandboxQuirks(outcome, withheld);
  const findings = distinct(outcome.findings);
  const skipped = outcome.skipped ?? [];
  const result: CheckResult = {
    ...base(),
    status: statusOf(findings, outcome.compared),
    compared: { count: outcome.compared, unit: check.counts },
    findings: findings.map(toReported),
  };
  const erred = skipped.find((part) => part.erred);
  if (erred && result.status !== "fail")
    Object.assign(result, { status: "error", reason: `${erred.subject}: ${erred.reason}` });
  if (skipped.length > 0) result.skipped = skipped.map(({ erred: _erred, ...part }) => part);
  if (outcome.cases?.length) result.cases = outcome.cases;
  if (outcome.answerChanges?.length) result.answerChanges = outcome.answerChanges;
  if (outcome.notes?.length) result.notes = outcome.notes;
  if (Object.keys(outcome.measurements ?? {}).length > 0) result.measurements = outcome.measurements;
  if (result.status === "skip") Object.assign(result, whyNothingCompared(skipped, check));
  if (findings.length > 0) Object.assign(result, { trace: traceOf(findings, scope), stderr: scope.lastStderr() });
  return result;
}

/** Starts what the check `sends`. How that went, even a fault, reaches the check when it observes the same. */
export async function sendAhead(target: Target, { id, sends, needs }: AnyCheck): Promise<void> {
  if (!sends || target.probed.catalogFault || needs.some((need) => unmet(need, target))) return;
  await target.scoped(new Scope(target.pool, id), ({ observe }) => observe(sends)).catch(() => {});
}

async function observeOutcome(target: Target, check: AnyCheck, scope: Scope): Promise<Outcome> {
  const { catalogFault } = target.probed;
  if (catalogFault && check.id === CATALOG_READER) {
    scope.observe(target.probed.scope);
    throw catalogFault;
  }
  if (catalogFault) throw new Skip(`the catalog cannot be read (see ${CATALOG_READER})`);
  const inference = needsInference(check, target) ? await inferBinding(target) : undefined;
  for (const need of check.needs) {
    const reason = unmet(need, target, inference);
    if (reason) throw new Skip(reason);
  }
  const outcome = await target.scoped(scope, (context) => check.run(context));
  return { ...outcome, findings: outcome.findings.map((finding) => softened(target, check, finding)) };
}

/** A crash or a hang fails even a check that only warns. */
function softened({ chosen, setup }: Target, check: AnyCheck, finding: Finding): Finding {
  return !finding.fault && onlyWarns(check, chosen.binding, setup.settings)
    ? { ...finding, severity: "warn" }
    : finding;
}

function unmet(
  need: Need<AnyBinding>,
  { setup: { settings }, probed, chosen }: Target,
  inference?: Inference,
): string | undefined {
  if (need === "launch" || need === "processes") {
    if (settings.url) return NEEDS_LAUNCH;
    return need === "processes" ? WHY_NO_PROC : undefined;
  }
  if (need === "stdio") return isOverHttp(settings) ? "the server is reached over HTTP" : undefined;
  if (need === "sandbox") return settings.sandbox ? undefined : "it needs --sandbox";
  if (need === "host") return settings.hosts.length > 0 ? undefined : "it needs --host";
  if (need === "legacy" || need === "modern") {
    if (probed.facts.eras.includes(need)) return undefined;
    return settings.era
      ? `--era ${settings.era} leaves out the ${need} era`
      : `the server does not speak the ${need} era`;
  }
  if (chosen.binding[need]) return undefined;
  const under = [...capabilitiesOf(chosen.whole)].filter(([, keys]) => keys.includes(need)).map(([name]) => name);
  const reasons = new Set([need, ...under].flatMap((name) => chosen.dropped.get(name) ?? []));
  return [...reasons].join("; ") || whyNotBound(need, chosen.name !== undefined, inference);
}

function whyNotBound(key: keyof AnyBinding, hasBinding: boolean, inference?: Inference): string {
  if (!hasBinding && inference !== undefined)
    return typeof inference === "string" ? inference : `no tool was seen to answer "${key}", and no binding names one`;
  const isReas = BINDING_KEYS[key] === "capability";
  if (!hasBinding)
    return isReas
      ? "it is for REA and its forks"
      : "it needs a binding, which says what to ask a server about a binary";
  return isReas
    ? `it is for REA's "${key}" feature, which this server's binding does not describe`
    : `it needs "${key}" in the binding, to know which tool to ask`;
}

/** A failure outranks a warning with the same identity. */
function distinct(findings: Finding[]): Finding[] {
  return [...groupBy(findings, identityOf).values()].flatMap(
    (same) => same.find(({ severity }) => !severity) ?? same[0] ?? [],
  );
}

function statusOf(findings: Finding[], compared: number): CheckResult["status"] {
  if (findings.some(({ severity }) => severity !== "warn")) return "fail";
  if (findings.length > 0) return "warn";
  return compared > 0 ? "pass" : "skip";
}

function toReported({ exchange: _exchange, fault: _fault, severity, ...finding }: Finding): ReportedFinding {
  return { ...finding, code: finding.code || UNSPECIFIED, severity: severity ?? "fail" };
}

function whyNothingCompared(skipped: SkippedPart[], check: AnyCheck): Pick<CheckResult, "reason" | "missing"> {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))];
  const more = reasons.length > 2 ? `; and ${reasons.length - 2} more reasons` : "";
  return {
    reason: reasons.length > 0 ? reasons.slice(0, 2).join("; ") + more : `there are no ${check.counts} to judge`,
    missing: skipped.some(({ missing }) => missing) || undefined,
  };
}

function traceOf(findings: Finding[], scope: Scope): TraceLine[] {
  const exchanges = findings.flatMap(({ exchange }) => exchange ?? []).slice(0, TRACED_FINDINGS);
  if (exchanges.length === 0) return scope.lastTrace();
  return exchanges.flatMap((exchange) =>
    (["sent", "received"] as const).flatMap((direction) => {
      const line = exchange[direction];
      return line === undefined ? [] : [{ direction, line }];
    }),
  );
}
