import type { ValidateFunction } from "ajv";
import { bounded } from "../../contracts/core/bounded.js";
import { excerpt, type JsonObject } from "../../contracts/core/json.js";
import { LIMITS, MIB } from "../../contracts/core/limits.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { LATE, seconds } from "../../contracts/core/time.js";
import { ajvFor, deepest, dialectOf, type Mode, metaViolation, type Violation } from "./dialects.js";
import { usesKeyword } from "./walk.js";

export type Validator = (value: unknown) => Violation | undefined;

const COMPILE_MS = 10_000;
const LARGE_VALUE = MIB;
const known = new WeakMap<JsonObject, Map<Mode, ValidateFunction | Skip>>();
/** Without these, checking a value takes time in proportion to its size. */
const MAY_SPIN = ["pattern", "patternProperties", "format", "uniqueItems", "$ref", "$dynamicRef", "$recursiveRef"];
const spinners = new WeakMap<JsonObject, boolean>();
/** Each further value might cost as much. */
const tooSlow = new WeakSet<JsonObject>();

/** Throws a `Skip` for a schema that cannot be used, which the catalog checks report. */
export function validatorFor(schema: JsonObject, subject: string, mode: Mode = "first error"): Validator {
  const validate = compiled(schema, mode);
  // The time limit starts a thread, which costs far more than the check of a plain schema.
  if (!maySpin(schema)) return (value) => (validate(value) ? undefined : deepest(validate.errors));
  return (value) => {
    const valid = tooSlow.has(schema) ? LATE : usable(() => bounded(LIMITS.validationMs, () => validate(value)));
    if (valid !== LATE) return valid ? undefined : deepest(validate.errors);
    const took = `checking a value against its schema took over ${seconds(LIMITS.validationMs)}`;
    // Sheer size can do that too, as with `uniqueItems` on a long list, and that is no fault.
    if (!usesKeyword(schema, "pattern", "patternProperties") || JSON.stringify(value).length > LARGE_VALUE)
      throw new Skip(took);
    tooSlow.add(schema);
    const message = `${took}: a "pattern" that backtracks would freeze a host too`;
    throw new ServerFault(subject, message, undefined, "pattern-backtracks");
  };
}

/** A schema that cannot be used is for the catalog checks to report, and the server is then the judge. */
export function isValid(schema: JsonObject, tool: string, args: JsonObject): boolean {
  try {
    return validatorFor(schema, tool)(args) === undefined;
  } catch (error) {
    if (error instanceof Skip || error instanceof ServerFault) return error instanceof Skip;
    throw error;
  }
}

function maySpin(schema: JsonObject): boolean {
  const may = spinners.get(schema) ?? usesKeyword(schema, ...MAY_SPIN);
  spinners.set(schema, may);
  return may;
}

export function compiled(schema: JsonObject, mode: Mode): ValidateFunction {
  const byMode = known.get(schema) ?? new Map<Mode, ValidateFunction | Skip>();
  known.set(schema, byMode);
  let validate = byMode.get(mode);
  try {
    validate ??= compile(schema, mode);
  } catch (error) {
    validate = caught(Skip)(error);
  }
  byMode.set(mode, validate);
  if (validate instanceof Skip) throw validate;
  return validate;
}

function compile(schema: JsonObject, mode: Mode): ValidateFunction {
  const declared = dialectOf(schema);
  const candidates = schema.$schema === undefined ? [declared, "draft-07" as const] : [declared];
  const dialect = candidates.find((candidate) => candidate && !metaViolation(schema, candidate));
  if (!dialect) throw new Skip("its schema is invalid, or in a dialect that we cannot judge");
  const synchronous: JsonObject = { ...schema, $async: false };
  // Ajv forgets the earlier schemas first, since several tools may use one `$id`.
  const validate = usable(() => bounded(COMPILE_MS, () => ajvFor(dialect, mode).removeSchema().compile(synchronous)));
  if (validate === LATE) throw new Skip(`its schema takes over ${seconds(COMPILE_MS)} to compile`);
  return validate;
}

/** A dangling `$ref` throws when it is compiled, and one that points at itself when it is run. */
function usable<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Skip(`its schema cannot be used: ${excerpt((error as Error).message)}`);
  }
}
