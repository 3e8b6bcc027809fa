import { existsSync, statSync } from "node:fs";
import { z } from "zod";
import { at } from "../../contracts/core/json.js";
import { readJsonFile } from "../config/json-file.js";
import { writeWhole } from "../files/write.js";
import { UsageError } from "../usage-error.js";
import type { Baseline } from "./baseline.js";

const named = z.array(z.looseObject({ name: z.string() }));
const shownBy = z.string().optional();
const failure = z.object({
  check: z.string(),
  code: z.string().optional(),
  subject: z.string(),
  signature: z.string().optional(),
  intermittent: z.boolean().optional(),
  shownBy,
});

const schema = z.object({
  formatVersion: z.literal([1, 2]),
  release: z.string().optional(),
  seed: z.int(),
  defaultProfile: z.object({ input: z.enum(["compact", "full"]), output: z.enum(["full", "off"]) }).nullable(),
  renamedTools: z.record(z.string(), z.string()),
  failures: z.array(failure),
  passed: z.array(z.string()),
  answered: z.array(z.object({ tool: z.string(), shownBy })),
  answeredOffers: z.array(z.object({ kind: z.enum(["resource", "template", "prompt"]), name: z.string() })).optional(),
  catalog: z.object({ tools: named, prompts: named, resources: named.optional(), resourceTemplates: named.optional() }),
}) satisfies z.ZodType<Baseline>;

const REPAIR = "Restore it from version control, or delete it and record a new one with --update-baseline";

/** Even an update refuses a file that it cannot read, since the path may name something else of value. */
export function readBaseline(path: string, updating: boolean): Baseline | undefined {
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (stats && !stats.isFile()) throw new UsageError(`${path}: a baseline must be a regular file`);
  if (updating && !stats?.size) return undefined;
  if (!stats) throw new UsageError(`${path}: no such baseline. Record it with --update-baseline, and commit it`);
  let value: unknown;
  try {
    value = readJsonFile(path);
  } catch (error) {
    throw new UsageError(`${(error as Error).message}. ${REPAIR}`);
  }
  const version = at(value, "formatVersion");
  if (typeof version === "number" && version > 2)
    throw new UsageError(
      `${path}: has formatVersion ${version}, which is newer than this release. Upgrade mcp-crosscheck`,
    );
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (!issue) return value as Baseline;
  const problem = [issue.path.join("."), issue.message].filter(Boolean).join(": ");
  throw new UsageError(`${path}: is damaged, or is no baseline (${problem}). ${REPAIR}`);
}

export function writeBaseline(path: string, baseline: Baseline): void {
  writeWhole(path, `${JSON.stringify(baseline, null, 2)}\n`);
}
