import type { ErrorObject } from "ajv";
import { bounded } from "../../contracts/core/bounded.js";
import { type JsonObject, pathOf, pointerTo } from "../../contracts/core/json.js";
import { LIMITS } from "../../contracts/core/limits.js";
import { groupBy } from "../../contracts/core/lists.js";
import { LATE } from "../../contracts/core/time.js";
import { deepest, type Violation } from "./dialects.js";
import { compiled, validatorFor } from "./validator.js";
import { propertyNamesIn } from "./walk.js";

export interface SignedViolation extends Violation {
  /** The same for each row that breaks the same rule, such as `/rows/* required id`. */
  signature: string;
}

/** Every rule of a schema that a value breaks, each once. A union that no branch satisfies is one rule. */
export function violationsOf(schema: JsonObject, value: unknown, subject: string): SignedViolation[] {
  const first = validatorFor(schema, subject)(value);
  if (!first) return [];
  const declared = propertyNamesIn(schema);
  // Indices and the keys of a map are data, which may differ in the next run.
  const placeOf = (pointer: string): string =>
    pointerTo(pathOf(pointer).map((key) => (declared.has(key) ? key : "*"))) || "/";
  const ruleOf = ({ instancePath, keyword, params }: ErrorObject): string =>
    `${placeOf(instancePath)} ${keyword} ${params.missingProperty ?? params.additionalProperty ?? ""}`.trimEnd();
  const validate = compiled(schema, "every error");
  const all = bounded(LIMITS.validationMs, () => {
    validate(value);
    const signed = byCause(validate.errors ?? []).map((errors) => ({
      ...(deepest(errors) ?? first),
      signature: [...new Set(errors.map(ruleOf))].sort().join(", "),
    }));
    return [...groupBy(signed, ({ signature }) => signature).values()].flatMap((same) => same.slice(0, 1));
  });
  validate.errors = null;
  return all === LATE ? [{ ...first, signature: `${placeOf(first.pointer)} ${first.keyword}` }] : all;
}

/** Ajv lists the errors of a union's branches just before the union's own. */
function byCause(errors: ErrorObject[]): ErrorObject[][] {
  const causes: ErrorObject[][] = [];
  let union: string | undefined;
  for (const error of errors.filter(({ keyword }) => keyword !== "if").reverse()) {
    if (union !== undefined && `${error.instancePath}/`.startsWith(union)) causes.at(-1)?.unshift(error);
    else {
      union = ["anyOf", "oneOf"].includes(error.keyword) ? `${error.instancePath}/` : undefined;
      causes.push([error]);
    }
  }
  return causes.reverse();
}
