import { z } from "zod";
import { CONTAINERS, DESCRIBED_FIELDS, PLACEHOLDERS } from "../../contracts/binary/description.js";
import { BINDING_KEYS } from "../../contracts/binding-keys.js";
import { PHASES, RUN_NEEDS } from "../../contracts/core/check.js";
import { namesIn } from "../../engine/binding/arguments.js";
import { keys, oneOf } from "./validation.js";

export { keys, z };

export const text = z.string().min(1);
export const texts = z.array(text);
const fn = z.custom((value) => typeof value === "function", "expected a function");
export const positive = z.number().positive();
export const textsByName = z.record(z.string(), z.string());
export const command = z.array(z.string(), 'expected a list of words, such as ["node", "server.js"]').min(1);

/** A command with its variables. */
export function launch(more: z.ZodRawShape = {}): z.ZodType {
  return keys({ ...more, command, env: textsByName.optional() });
}

export const sandbox = z.union(
  [
    z.boolean(),
    keys({ paths: texts.optional(), memoryMiB: z.int().positive().optional(), checkoutOnly: z.boolean().optional() }),
  ],
  'expected true, or { "paths": [...] }',
);

const RESPONSE = {
  status: z.int().min(200).max(599).optional(),
  headers: z
    .record(
      z.string().regex(/^[\w-]+$/, "expected a header's name"),
      z.string().regex(/^[\t -~]*$/, "it holds a character that HTTP does not allow"),
    )
    .optional(),
  body: z.unknown().optional(),
  drop: z.boolean().optional(),
};
export const apiResponse = keys(RESPONSE);

const route = keys({
  method: z
    .string()
    .regex(/^[a-z]+$/i, 'expected a method, such as "GET"')
    .optional(),
  url: z
    .string()
    .regex(/^(https?:\/\/|\*)/, 'expected a glob for a whole URL, such as "https://api.example.com/users/*"'),
  ...RESPONSE,
});
/** A union would hide what is wrong with a route. */
export const api = z.preprocess((value) => (value === false ? {} : value), keys({ routes: z.array(route).optional() }));

/** The steps are judged when they are loaded, like those of a file. */
export const scenarios = z.union(
  [text, texts, z.record(z.string(), z.unknown())],
  "expected files, or scenarios by name",
);

export const samples = z.record(
  z.string(),
  z.array(z.record(z.string(), z.unknown()), "expected a list of argument objects"),
);

export const owners = z.preprocess(
  (value) => [value].flat(),
  z.array(keys({ name: text.optional(), module: text, adapt: fn, sharesAttempt: z.boolean().optional() })),
);

export const checks = z.array(
  z.looseObject({
    id: text.regex(/^[\w-]+\.[\w.-]+$/, 'expected "family.claim"'),
    claim: text,
    source: text,
    needs: z.array(oneOf([...RUN_NEEDS, ...Object.keys(BINDING_KEYS)])),
    phase: oneOf(PHASES).optional(),
    counts: text,
    revision: z.never("a check has no revision any more; remove this key").optional(),
    run: fn,
    controls: z.array(z.looseObject({ name: text, plant: fn })).optional(),
  }),
);

const debuggee = keys({ run: fn, hold: fn, kill: fn }).partial();
const containers = z.array(oneOf(CONTAINERS));
const call = {
  tool: text,
  args: z
    .record(z.string(), z.unknown())
    .superRefine((args, context) => {
      const unknown = namesIn({ args }).find((name) => !(PLACEHOLDERS as readonly string[]).includes(name));
      if (unknown) context.addIssue(`unknown {${unknown}}; the gate fills in ${PLACEHOLDERS.join(", ")}`);
    })
    .optional(),
};
const pointer = text.startsWith("/", 'expected a JSON pointer, such as "/sections/*"');
const described = keys({
  ...call,
  ...keys({
    ...{
      rows: pointer,
      line: text,
      under: text,
      fields: keys(Object.fromEntries(DESCRIBED_FIELDS.map((field) => [field, text.optional()]))),
      hex: texts,
      base64: texts,
    },
    ...{ containers, machines: texts, missing: oneOf(["fail", "warn", "ignore"]), unknown: oneOf(["fail", "ignore"]) },
    guessed: z.union([z.literal(true), texts]),
  }).partial().shape,
});

/** A union would say only "invalid input", so the value's kind chooses the schema that speaks. */
function byKind(schemaFor: (value: unknown) => z.ZodType): z.ZodType {
  return z.unknown().superRefine((value, context) => {
    for (const issue of schemaFor(value).safeParse(value).error?.issues ?? []) context.addIssue({ ...issue });
  });
}
const oneOrMore = (schema: z.ZodType): z.ZodType =>
  byKind((value) => (Array.isArray(value) ? z.array(schema).min(1) : schema));
const question = byKind((value) =>
  typeof value === "object"
    ? oneOrMore(described)
    : z.custom(() => typeof value === "function", "expected a function, or { tool, args, ... }"),
);
const BY_KIND = { question, group: z.record(z.string(), question), capability: z.unknown(), description: z.unknown() };

export const binding = keys({
  ...Object.fromEntries(Object.entries(BINDING_KEYS).map(([key, kind]) => [key, BY_KIND[kind]])),
  resources: z.record(z.string(), z.looseObject({ open: fn, use: fn, close: fn, debuggee: debuggee.optional() })),
  containers: z.union([containers, z.record(z.string(), containers)], `expected a list of ${CONTAINERS.join(", ")}`),
  open: oneOrMore(keys({ ...call, handle: text.optional() })),
  close: keys(call),
  loadAddress: text.regex(/^0x[\da-f]{1,16}$/i, 'expected an address, such as "0x100000"'),
  extras: z.record(z.string(), z.unknown()),
  tools: z.record(z.string(), texts),
  programVariables: z.record(z.string(), text),
  tamper: z.record(z.string(), fn),
}).partial();
