import { z } from "zod";
import { HOST_NAMES } from "../../../contracts/core/host.js";
import { SIDES } from "../metrics.js";
import type { DigestKind } from "./digest.js";

export const FORMAT_VERSION = 1;

function digest(kind: DigestKind): z.ZodString {
  return z.string().regex(new RegExp(`^${kind}:[0-9a-f]{64}$`), {
    error({ input }) {
      const found = /^([a-z]+):[0-9a-f]{64}$/.exec(String(input))?.[1];
      return found ? `holds a ${found} digest where the ${kind} digest belongs` : `is no ${kind} digest`;
    },
  });
}

const profile = z.string().nullable();
const cache = z.enum(["cold", "warm"]).nullable();
// Keys with a default are absent from the first release's files.
const sandbox = z.boolean().default(false);
const cpus = z.int().positive().nullable().default(null);

const catalog = z.object({ digest: digest("catalog"), entries: z.record(z.string(), digest("entry")) });

const side = z.object({
  configFile: z.string().nullable(),
  command: z.array(z.string()),
  server: z.string().nullable(),
  era: z.enum(["legacy", "modern"]),
  detail: z.enum(["complete", "summary"]),
  config: digest("config"),
  /** Null where no files were found: the runtime is unbound. */
  runtime: z.object({ digest: digest("runtime"), files: z.record(z.string(), z.string()) }).nullable(),
  catalogs: z.array(
    z.object({
      profile,
      ...catalog.shape,
      /** Without the fields that only one era has. Present where the two sides speak different eras. */
      inAnyEra: catalog.optional(),
    }),
  ),
});

/** What was asked for. A resumed cohort keeps it. */
const plan = z.object({
  pairs: z.int().positive(),
  tasks: z.array(z.string()),
  repeat: z.boolean(),
  profiles: z.array(z.string()),
  caches: z.array(z.enum(["cold", "warm"])),
  maxSeconds: z.number().positive(),
  maxMemoryMib: z.number().positive(),
  sandbox,
  cpus,
  host: z.enum(HOST_NAMES).nullable().default(null),
  toolOutputTokens: z.int().positive().nullable().default(null),
});

const answer = z.object({
  subject: z.string(),
  digest: digest("answer"),
  text: z.string(),
  /** Of the answer without its times and durations. Absent where an answer must repeat exactly. */
  steadyDigest: digest("answer").optional(),
  /** `text` is all of it, with no secret masked, so it can be compared part by part. */
  isWhole: z.boolean().optional(),
});

const criteria = z.object({ maxRatio: z.record(z.string(), z.number().positive()), identical: z.boolean() });

export const cohortSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  startedAt: z.string(),
  machine: z.string(),
  /** Those that both sides were pinned to. */
  cores: z.array(z.int()).nullable().default(null),
  plan,
  criteria,
  sides: z.object({ before: side, after: side }),
  conditions: z.array(z.object({ task: z.string(), profile, cache, inputs: digest("inputs") })).min(1),
  notes: z.array(z.string()),
  seal: digest("cohort"),
});

export const receiptSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  task: z.string(),
  profile,
  cache,
  pair: z.int().positive(),
  side: z.enum(SIDES),
  /** When the command that ran this trial began. It differs after a resumption. */
  runStartedAt: z.string(),
  sandbox,
  cpus,
  binding: z.object({
    cohort: digest("cohort"),
    config: digest("config"),
    runtime: digest("runtime").nullable(),
    inputs: digest("inputs"),
    catalog: digest("catalog"),
  }),
  failure: z
    .object({ kind: z.enum(["wrong", "unfinished"]), message: z.string(), stderr: z.array(z.string()) })
    .nullable(),
  /** By name, so that a later release can add one. Empty after a failure. */
  metrics: z.record(z.string(), z.number().nonnegative().nullable()),
  answers: z.array(answer),
  /** Null where the task has none that could repeat. */
  evidenceIds: z.array(z.string()).nullable(),
  notes: z.array(z.string()),
  seal: digest("receipt"),
});

export type Cohort = z.infer<typeof cohortSchema>;
export type Receipt = z.infer<typeof receiptSchema>;
export type Plan = Cohort["plan"];
export type Criteria = Cohort["criteria"];
export type Condition = Cohort["conditions"][number];
export type SideRecord = Cohort["sides"]["before"];
export type CatalogRecord = SideRecord["catalogs"][number];
