import { createRequire } from "node:module";
import type { Ajv, ErrorObject, KeywordDefinition } from "ajv";
import { bounded } from "../../contracts/core/bounded.js";
import type { JsonObject } from "../../contracts/core/json.js";
import { LIMITS } from "../../contracts/core/limits.js";
import { Skip } from "../../contracts/core/outcome.js";
import { LATE } from "../../contracts/core/time.js";

const DIALECTS = {
  "draft-07": { module: "ajv", metaSchema: "http://json-schema.org/draft-07/schema" },
  "2019-09": { module: "ajv/dist/2019.js", metaSchema: "https://json-schema.org/draft/2019-09/schema" },
  "2020-12": { module: "ajv/dist/2020.js", metaSchema: "https://json-schema.org/draft/2020-12/schema" },
};

export type Dialect = keyof typeof DIALECTS;

/** Undefined for a dialect that we cannot judge. Draft-07 only adds to draft-06, so it stands in for it. */
export function dialectOf({ $schema }: JsonObject): Dialect | undefined {
  if (typeof $schema !== "string") return "2020-12";
  const name = /^https?:\/\/json-schema\.org\/(?:draft\/)?([\w-]+)\/schema#?$/.exec($schema)?.[1];
  return Object.keys(DIALECTS).find((known): known is Dialect => known === (name === "draft-06" ? "draft-07" : name));
}

/** Patterns written for other languages often hold escapes that the `u` flag refuses. */
function lenientRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}
lenientRegExp.code = "lenientRegExp";

/** 19.99 is a multiple of 0.01, though their quotient is not a whole number in floating point. */
const exactMultipleOf: KeywordDefinition = {
  keyword: "multipleOf",
  type: "number",
  errors: false,
  error: { message: ({ schema }) => `must be multiple of ${schema}` },
  validate: (unit: number, value: number) =>
    Number.isInteger(unit) ? value % unit === 0 : Number.isInteger(Number((value / unit).toPrecision(15))),
};

/** The official clients divide in floating point. */
export type Mode = "first error" | "every error" | "as the clients do";

const instances = new Map<string, Ajv>();

/** Without `loadSchema`, Ajv never fetches a `$ref`. Unoptimised code compiles several times faster. */
export function ajvFor(dialect: Dialect, mode: Mode = "first error"): Ajv {
  let ajv = instances.get(dialect + mode);
  if (!ajv) {
    const Validator: typeof Ajv = createRequire(import.meta.url)(DIALECTS[dialect].module);
    ajv = new Validator({
      strict: false,
      allErrors: mode === "every error",
      ownProperties: true,
      logger: false,
      validateFormats: false,
      validateSchema: false,
      inlineRefs: false,
      code: { optimize: false, regExp: lenientRegExp },
    }).removeKeyword("id");
    if (mode !== "as the clients do") ajv.removeKeyword("multipleOf").addKeyword(exactMultipleOf);
    instances.set(dialect + mode, ajv);
  }
  return ajv;
}

export interface Violation {
  pointer: string;
  keyword: string;
  message: string;
}

/** Of the errors that a failed union gives, the deepest says the most. */
export function deepest(errors: ErrorObject[] | null | undefined): Violation | undefined {
  const depth = ({ instancePath }: ErrorObject): number => instancePath.split("/").length;
  const [error] = (errors ?? []).toSorted((first, second) => depth(second) - depth(first));
  const key = error?.params.additionalProperty;
  return (
    error && {
      pointer: error.instancePath,
      keyword: error.keyword,
      message: `${error.message}${key === undefined ? "" : ` (${key})`}`,
    }
  );
}

/** Where a schema breaks its dialect's rules. */
export function metaViolation(schema: JsonObject, dialect: Dialect): Violation | undefined {
  const validate = ajvFor(dialect).getSchema(DIALECTS[dialect].metaSchema);
  const valid = bounded(LIMITS.validationMs * 5, () => validate?.(schema));
  if (valid === LATE) throw new Skip("its schema is too large to check");
  return valid ? undefined : deepest(validate?.errors);
}
