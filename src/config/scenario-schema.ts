import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { isObject, pointerTo } from "../../contracts/core/json.js";
import { pathsIn } from "../../contracts/core/project-file.js";
import {
  REQUEST_KINDS,
  type RequestStep,
  requestsIn,
  type ScenarioFile,
  type Step,
} from "../../contracts/core/scenario.js";
import { isMatcherKey, JSON_TYPES, type MatcherName } from "../../engine/play/match.js";
import { namesIn } from "../../engine/play/variables.js";
import { UsageError } from "../usage-error.js";
import { apiResponse } from "./schema-parts.js";
import { keys, oneOf, validated } from "./validation.js";

const GIVEN_VARIABLES = ["scratch", "project", "folder", "outside", "port"];
const PATH_OF_A_FILE = /^\$\{(project|folder|scratch|outside)\}(\/(?!\.\.?(\/|$))[^/\0]+)+$/;
const DEEPEST = 200;

const text = z.string().min(1);
const object = z.custom(isObject, "expected an object");
const pattern = z.string().refine(isPattern, "it is not a regular expression");
const pointer = z.string().regex(/^(\/|$)/, 'expected a JSON pointer, such as "/id"');
const digest = z.string().regex(/^[\da-f]{64}$/, "expected 64 hex digits");

const OPERANDS: Record<MatcherName, z.ZodType> = {
  $any: z.preprocess((types) => (types === true ? [] : [types].flat()), z.array(oneOf(JSON_TYPES))),
  $contains: z.unknown(),
  $matches: pattern,
  $like: z.string(),
  $containsAll: z.array(z.unknown()),
  $values: z.unknown(),
  $moreKeys: z.literal(true),
  $digest: keys({ sha256: digest, fields: z.array(z.string()).optional(), except: object.optional() }),
  $length: z.int().nonnegative(),
  $unordered: z.array(z.unknown()),
  $absent: z.array(z.string()),
  $json: z.unknown(),
  $lines: z.unknown(),
  $sha256: digest,
};

const request = keys(
  {
    call: text.optional(),
    read: text.optional(),
    prompt: text.optional(),
    complete: text.optional(),
    argument: text.optional(),
    args: object.optional(),
    file: text.regex(/^(\/|\$\{)/, "expected an absolute path, such as ${folder}/report.md").optional(),
    elicit: keys({ action: oneOf(["accept", "decline", "cancel"]), content: object.optional() }).optional(),
    refused: z.literal([true, false, "as-success"], 'expected true, false or "as-success"').optional(),
    code: z.number().optional(),
    says: z.unknown().optional(),
    text: z.unknown().optional(),
    textIs: pointer.optional(),
    expect: z.unknown().optional(),
    result: z.unknown().optional(),
    content: z.unknown().optional(),
    http: z
      .array(keys({ request: object, response: apiResponse.optional(), optional: z.boolean().optional() }))
      .optional(),
    save: object.optional(),
  },
  new Map([
    ["tool", 'did you mean "call"?'],
    ["arguments", 'did you mean "args"?'],
  ]),
);
const anything = z.unknown().optional();
const stubRequest = keys({
  method: anything,
  url: anything,
  headers: anything,
  body: anything,
  $absent: anything,
  $moreKeys: anything,
});
const parallel = keys({ parallel: z.array(z.unknown()).min(1) });
const roots = keys({
  roots: z.array(z.string().regex(/^(?!\.\.?$)[^/\\]+$/, "expected a folder's name, not a path")).min(1),
});
const files = keys({
  files: z.record(
    z.string(),
    z.union(
      [z.string(), keys({ base64: z.base64() }), keys({ link: z.string() })],
      'expected a text, { "base64": "..." } or { "link": "..." }',
    ),
  ),
});
const search = keys({ match: pattern, nth: z.int().positive().optional() });

const stepList = z.array(z.unknown(), "expected a list of steps").min(1, "it has no steps");
const scenario = keys({
  about: text.optional(),
  recorded: z.boolean().optional(),
  shared: z.boolean().optional(),
  steps: stepList,
});

const file = keys({
  $schema: z.string().optional(),
  formatVersion: z.literal([1, 2], "this release reads only versions 1 and 2; update mcp-crosscheck").optional(),
  recorded: keys({ sandbox: z.boolean(), seed: z.int(), scenarios: z.array(z.string()).optional() }).optional(),
  scenarios: z.record(z.string(), z.unknown(), "expected an object of scenarios by name"),
});

export function validateScenarios(value: unknown, origin: string): ScenarioFile {
  for (const [name, stored] of Object.entries(validated(file, value, origin).scenarios)) {
    const place = `${origin}: "${name}"`;
    const isLongForm = isObject(stored) && "steps" in stored;
    const steps = isLongForm ? validated(scenario, stored, place).steps : validated(stepList, stored, place);
    const known = new Set(GIVEN_VARIABLES);
    for (const [index, step] of steps.entries()) {
      const where = `${origin}: "${name}", step ${index + 1}`;
      if (isObject(step) && "roots" in step && index > 0)
        throw new UsageError(`${where}: "roots" must be the first step`);
      validateStep(step, known, where);
    }
  }
  return value as ScenarioFile;
}

function validateStep(step: unknown, known: Set<string>, where: string): void {
  if (isObject(step) && "files" in step) {
    const written = validated(files, step, where);
    // A link may also lead to one of the folders itself.
    const isSound = (path: string): boolean => PATH_OF_A_FILE.test(path in written.files ? path : `${path}/linked`);
    const stray = pathsIn(written).find((path) => !isSound(path));
    if (stray === undefined) return;
    throw new UsageError(
      `${where}: "${stray}" must be a path under \${project}, \${folder}, \${scratch} or \${outside}`,
    );
  }
  // A list under a misspelt key can only have been meant as one of these two.
  const [listKey] =
    Object.entries(isObject(step) ? step : {}).find(([key, part]) => Array.isArray(part) && !(key in request.shape)) ??
    [];
  const meant = listKey && closest(listKey, ["parallel", "roots", ...Object.keys(request.shape)]);
  validated(meant === "parallel" ? parallel : meant === "roots" ? roots : request, step, where);
  const requests = requestsIn(step as Step);
  for (const one of requests) validateRequest(one, known, where);
  for (const name of requests.flatMap(({ save = {} }) => Object.keys(save))) known.add(name);
}

function validateRequest(step: RequestStep, known: Set<string>, where: string): void {
  validated(request, step, where);
  if (REQUEST_KINDS.filter((kind) => step[kind] !== undefined).length !== 1)
    throw new UsageError(`${where}: give exactly one of "call", "read", "prompt" and "complete"`);
  if ((step.complete === undefined) !== (step.argument === undefined))
    throw new UsageError(`${where}: "complete" and "argument" go together`);
  if (step.read !== undefined && step.args)
    throw new UsageError(`${where}: "read" takes no "args"; put them in the URI`);
  for (const [name, save] of Object.entries(step.save ?? {}))
    validated(typeof save === "string" ? pointer : search, save, `${where}: save.${name}`);
  if (!step.refused && (step.says !== undefined || step.code !== undefined))
    throw new UsageError(`${where}: "says" and "code" go with "refused"`);
  if (step.content !== undefined && step.file === undefined)
    throw new UsageError(`${where}: "content" goes with "file"; to match the answer, use "expect"`);
  for (const key of ["expect", "text", "says", "result", "content"] as const)
    validateExpectation(step[key], `${where}: ${key}`, []);
  for (const [index, stub] of (step.http ?? []).entries()) {
    validated(stubRequest, stub.request, `${where}: http.${index}.request`);
    validateExpectation(stub.request, `${where}: http.${index}.request`, []);
  }
  const names = [
    ...namesIn({ ...step, http: undefined }),
    ...namesIn(step.http).filter((name) => !name.startsWith("env:")),
  ];
  const unknown = names.find((name) => !known.has(name) && !name.startsWith("port:"));
  if (unknown === undefined) return;
  const advice = `did you mean \${${closest(unknown, [...known].reverse())}}? For the text itself, write $\${`;
  throw new UsageError(`${where}: no earlier step saves \${${unknown}}; ${advice}`);
}

function validateExpectation(expected: unknown, where: string, path: string[]): void {
  if (typeof expected !== "object" || expected === null) return;
  if (path.length > DEEPEST) throw new UsageError(`${where}: is nested over ${DEEPEST} levels deep`);
  if (expected instanceof RegExp)
    throw new UsageError(`${where}${pointerTo(path)}: write a pattern as { $matches: "..." }`);
  for (const [key, operand] of Object.entries(expected)) {
    if (isMatcherKey(key)) {
      const place = where + pointerTo(path);
      const advice = `did you mean "${closest(key, Object.keys(OPERANDS))}"? For a key of the reply, write "$${key}"`;
      if (!Object.hasOwn(OPERANDS, key)) throw new UsageError(`${place}: unknown matcher "${key}"; ${advice}`);
      validated(OPERANDS[key as MatcherName], operand, `${place}/${key}`);
    }
    validateExpectation(operand, where, [...path, key]);
  }
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
