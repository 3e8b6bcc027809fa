import type { Written } from "./binary/binding.js";
import type { Contract } from "./core/binding.js";
import type { Check } from "./core/check.js";
import { mcpGdb } from "./mcp-gdb/contract.js";
import type { ReaBinding } from "./rea/binding.js";
import { rea } from "./rea/contract.js";

/** Every key that a binding may have. */
export type AnyBinding = ReaBinding;
export type WrittenBinding = Written<AnyBinding>;
export type AnyCheck = Check<AnyBinding>;

export const BUILT_IN_CONTRACTS: Contract<AnyBinding>[] = [rea, mcpGdb];

/** Says in the core's words what `http.reaRules` promises, for the checks that know nothing of REA. */
export function withImpliedPromises(binding: AnyBinding): AnyBinding {
  if (!binding.http?.reaRules) return binding;
  return { ...binding, promises: { noSessionStatuses: [400, 404], ...binding.promises } };
}
