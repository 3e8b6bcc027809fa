import { existsSync, statSync } from "node:fs";
import { z } from "zod";
import { at, isObject } from "../../contracts/core/json.js";
import { readJsonFile } from "../config/json-file.js";
import { writeWhole } from "../files/write.js";
import { UsageError } from "../usage-error.js";
import type { Baseline } from "./baseline.js";
import { SHARED, withoutSharedParts, withSharedParts } from "./shared-parts.js";

/** Nobody reviews a longer file, and GitHub does not show it. It is written in the short form of version 3. */
const LONGEST_PLAIN_FILE = 1_000_000;
/** In that form, these hold a line for each field of an entry, or for each part. */
const DEPTHS: Record<string, number> = { catalog: 3, shared: 1 };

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
  answered: z.array(z.object({ tool: z.string(), shownBy, timedOut: z.boolean().optional() })),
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
  if (typeof version === "number" && version > 3)
    throw new UsageError(
      `${path}: has formatVersion ${version}, which is newer than this release. Upgrade mcp-crosscheck`,
    );
  const damaged = (problem: string): UsageError =>
    new UsageError(`${path}: is damaged, or is no baseline (${problem}). ${REPAIR}`);
  try {
    if (version === 3) value = fromShortForm(value);
  } catch (error) {
    throw damaged((error as Error).message);
  }
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (!issue) return value as Baseline;
  throw damaged([issue.path.join("."), issue.message].filter(Boolean).join(": "));
}

function fromShortForm(stored: unknown): unknown {
  const { catalog, shared, ...rest } = Object(stored);
  return { ...rest, formatVersion: 2, catalog: withoutSharedParts(catalog, Object(shared)) };
}

export function writeBaseline(path: string, baseline: Baseline): void {
  writeWhole(path, baselineText(baseline));
}

export function baselineText(baseline: Baseline): string {
  const plain = JSON.stringify(baseline, null, 2);
  // A server's own key of that name would be read as ours.
  const staysPlain = plain.length <= LONGEST_PLAIN_FILE || plain.includes(`"${SHARED}":`);
  return `${staysPlain ? plain : shortForm(JSON.parse(plain))}\n`;
}

function shortForm(baseline: Baseline): string {
  const { value: catalog, shared } = withSharedParts(baseline.catalog);
  return laidOut({ ...baseline, formatVersion: 3, catalog, shared }, Number.POSITIVE_INFINITY, "");
}

/** JSON in which all that lies `depth` levels down stays on one line. */
function laidOut(value: unknown, depth: number, indent: string): string {
  const entries = Array.isArray(value) || isObject(value) ? Object.entries(value) : [];
  if (depth === 0 || entries.length === 0) return JSON.stringify(value);
  const inner = `${indent}  `;
  const lines = entries.map(([key, part]) => {
    const text = laidOut(part, (indent ? undefined : DEPTHS[key]) ?? depth - 1, inner);
    return inner + (Array.isArray(value) ? text : `${JSON.stringify(key)}: ${text}`);
  });
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return `${open}\n${lines.join(",\n")}\n${indent}${close}`;
}
