import { availableParallelism, cpus } from "node:os";
import { excerpt } from "../../contracts/core/json.js";
import type { Catalog } from "../../contracts/core/session.js";
import type { Redact } from "../report/redact.js";
import { UsageError } from "../usage-error.js";
import { bySide, SIDES, type SideName } from "./metrics.js";
import type { Prepared } from "./prepare.js";
import { changesBetween } from "./receipts/changes.js";
import { digestOf, sortedJson } from "./receipts/digest.js";
import type { CatalogRecord, Cohort, Condition } from "./receipts/format.js";
import { conditionName } from "./receipts/slots.js";
import type { Build } from "./side.js";

/** How text is made fit to keep. */
export interface Cleaning {
  redact: Redact;
  /** Only takes out this run's scratch folder: two answers that differ in a secret still differ. */
  portable(text: string): string;
}

export type CohortFacts = Pick<Cohort, "machine" | "cores" | "sides" | "conditions" | "notes">;

export async function describeCohort(
  { sides, contenders, matrix, cores, notes }: Prepared,
  builds: Record<SideName, Build>,
  cleaning: Cleaning,
): Promise<CohortFacts> {
  const { redact } = cleaning;
  const conditions: Condition[] = [];
  for (const { task, ...axes } of matrix) {
    const name = task.kind + redact(task.name.slice(task.kind.length));
    conditions.push({ task: name, ...axes, inputs: await task.inputs() });
  }
  return {
    machine: `${process.platform} ${process.arch}, ${availableParallelism()} × ${cpus()[0]?.model ?? "CPU"}`,
    cores,
    sides: bySide((name) => {
      const { configFile, launch, era, settings } = sides[name];
      const own = contenders.filter(({ setup }) => setup.side.name === name);
      const catalogs = own.map(({ profile, catalog }) => ({
        profile,
        ...describeCatalog(catalog, cleaning),
        ...(sides.before.era !== sides.after.era && { inAnyEra: describeCatalog(inAnyEra(catalog), cleaning) }),
      }));
      const described = redact({ configFile, command: launch.command, server: own[0]?.server ?? null });
      return { ...described, era, detail: settings.detail, ...builds[name], catalogs };
    }),
    conditions,
    notes: redact(notes),
  };
}

/** `execution` is how the legacy era offers tasks, and the modern one has no such field. */
function inAnyEra({ tools, prompts }: Catalog): Catalog {
  return { tools: tools.map(({ execution: _, ...tool }) => tool), prompts };
}

export function describeCatalog({ tools, prompts }: Catalog, cleaning: Cleaning): Omit<CatalogRecord, "profile"> {
  const entries = Object.entries({ tool: tools, prompt: prompts }).flatMap(([kind, items]) =>
    items.map((item) => ({
      name: `${kind} ${item.name}`,
      digest: digestOf("entry", cleaning.portable(sortedJson(item))),
    })),
  );
  return {
    digest: digestOf("catalog", entries),
    entries: Object.fromEntries(entries.map(({ name, digest }) => [cleaning.redact(name), digest])),
  };
}

/** A resumed cohort goes on only with what it began with. */
export function requireSameCohort(stored: CohortFacts, now: CohortFacts): void {
  const refusal = (what: string, detail: string): UsageError =>
    new UsageError(`${what} is not what this cohort began with: ${detail}`);
  if (stored.machine !== now.machine) throw refusal("the machine", `that was ${stored.machine}`);
  if (stored.cores?.join() !== now.cores?.join()) throw refusal("the set of cores", `that was ${stored.cores}`);
  const [was, is] = [stored, now].map(({ conditions }) =>
    Object.fromEntries(conditions.map((condition) => [conditionName(condition), condition.inputs])),
  );
  if (JSON.stringify(was) !== JSON.stringify(is))
    throw refusal("the work, or one of its inputs,", changesBetween(was ?? {}, is ?? {}) || "the order is another");
  for (const side of SIDES) {
    for (const [index, { digest, entries }] of stored.sides[side].catalogs.entries()) {
      const catalog = now.sides[side].catalogs[index];
      if (catalog?.digest !== digest)
        throw refusal(`the catalog of ${side}`, excerpt(changesBetween(entries, catalog?.entries ?? {})));
    }
  }
}
