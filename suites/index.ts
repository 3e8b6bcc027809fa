import { familyOf } from "../contracts/core/check.js";
import type { AnyCheck } from "../contracts/index.js";
import { binaryChecks } from "./binary/index.js";
import { mcpChecks } from "./mcp/index.js";
import { reaChecks } from "./rea/index.js";

/** In the order of the report. `wire` is last, because it reads what the others sent. */
const FAMILIES =
  `catalog profile input output resources prompts scenario behaviour api rust go elf binary parity evidence
  ownership gdb cutter loading lifecycle http cli host budget startup wire`.split(/\s+/);

const rank = ({ id }: AnyCheck): number => FAMILIES.indexOf(familyOf(id));

/** A check that REA extends keeps its id and its place. */
const byId = new Map<string, AnyCheck>([...mcpChecks, ...binaryChecks, ...reaChecks].map((check) => [check.id, check]));

export const CHECKS: AnyCheck[] = [...byId.values()].sort((one, other) => rank(one) - rank(other));
