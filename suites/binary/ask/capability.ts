import type { Outcome } from "../../../contracts/core/outcome.js";

/** Names the capability on each finding and skipped part that names none yet. */
export function aboutCapability(capability: string, outcome: Outcome): Outcome {
  return {
    ...outcome,
    findings: outcome.findings.map((finding) => ({ capability, ...finding })),
    skipped: outcome.skipped?.map((part) => ({ capability, ...part })),
  };
}
