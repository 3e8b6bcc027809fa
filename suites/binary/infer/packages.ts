// Finds a Rust inventory or Go's modules in a tool's replies.
import { firstDifference, type JsonObject, pointerTo } from "../../../contracts/core/json.js";
import type { ToolReply } from "../../../contracts/core/session.js";
import { scalarsIn, topOf } from "../../../engine/binding/rows.js";
import { guessRowField } from "../../../engine/guess/binary-replies.js";
import { isPlainlyNamed } from "../../../engine/guess/binary-tools.js";
import { readGoBuildInfo } from "../../../oracles/go/build-info.js";
import { inventoryIn } from "../../../oracles/rust/index.js";
import { type Attempt, describedBy, type Inferred, type Samples } from "./attempt.js";
import { missingRuleByWords } from "./completeness.js";
import { cellsOf, jsonTables, keyOf, layoutOf, ownColumns, proseTables } from "./tables.js";

/** Each row's first field is what it is known by. */
const FIELDS = {
  inventory: ["name", "version", "source", "kind", "effectiveKind", "root", "dependencies"],
  goModules: ["path", "version", "replacementPath", "replacementVersion"],
};
type PackageQuestion = keyof typeof FIELDS;

function truthOf(question: PackageQuestion, { input }: Attempt): JsonObject[] {
  const [binary] = input.slices;
  if (question === "goModules") {
    const modules = readGoBuildInfo(binary)?.dependencies ?? [];
    return modules.map((one) => ({
      ...one,
      replacementPath: one.replacement?.path,
      replacementVersion: one.replacement?.version,
    }));
  }
  const found = inventoryIn(binary);
  return found.status === "found" ? found.inventory.packages.map((row) => ({ ...row })) : [];
}

export function inferPackages(all: Samples): Inferred[] {
  return (["inventory", "goModules"] as const).flatMap((question) => {
    const samples = all.filter((sample) => truthOf(question, sample).length > 0);
    const described = samples.length > 0 ? describe(question, samples as Samples) : undefined;
    return described ? { question, described } : [];
  });
}

function describe(question: PackageQuestion, samples: Samples): Inferred["described"] | undefined {
  const [key = "", ...others] = FIELDS[question];
  const truths = samples.map((sample) => truthOf(question, sample));
  const names = new Set(truths.flat().map((row) => row[key]));
  const replies = samples.flatMap((sample) => sample.replies.slice(0, 1));
  const tables = [...jsonTables(replies), ...proseTables(replies, { isWord: (word) => names.has(word) })];
  const candidates = tables.flatMap((table) =>
    ownColumns(table).map((column) => {
      const rows = samples.flatMap((sample, index) =>
        cellsOf(table, sample.replies).map((row) => ({
          row,
          truths: truths[index]?.filter((truth) => truth[key] === row(column)) ?? [],
        })),
      );
      const known = rows.filter(({ truths }) => truths.length > 0);
      return { table, column, known, merit: known.length - (rows.length - known.length) / 2 };
    }),
  );
  const [best] = candidates.sort(
    (one, other) => other.merit - one.merit || other.table.columns.length - one.table.columns.length,
  );
  if (!best || best.merit < truths.flat().length / 2) return undefined;

  const { table, known } = best;
  const columns: Record<string, string> = { [key]: best.column };
  const free = (): string[] => table.columns.filter((column) => !Object.values(columns).includes(column));
  for (const field of others) {
    const agrees = (column: string, rows: typeof known): boolean =>
      rows.filter(({ row, truths }) => truths.some((truth) => isSame(truth[field], row(column)))).length >
      rows.length / 2;
    // A column of nulls agrees with most rows of a field that few rows have.
    const telling = known.filter(({ truths }) => truths.some((truth) => !isBlank(truth[field])));
    const column = free().find(
      (one) => agrees(one, known) && agrees(one, telling) && (field !== "kind" || !fillsInKind(one, known)),
    );
    if (column) columns[field] = column;
  }
  const suggested = columns.version
    ? undefined
    : free().find((column) => guessRowField(keyOf(table, column)).value === "version");
  if (!columns.version && !suggested) return undefined;
  const layout = layoutOf(table, withoutHalfReplacement({ ...columns, ...(suggested && { version: suggested }) }));
  const goVersion = question === "goModules" ? goVersionPlace(replies[0] as ToolReply) : undefined;
  return describedBy(samples, {
    ...layout,
    ...(goVersion && { fields: { ...layout.fields, goVersion } }),
    ...missingRuleByWords(samples, isPlainlyNamed(samples[0].signature.tool)),
    guessed: suggested ? true : undefined,
  });
}

type Known = { row: ReturnType<typeof cellsOf>[0]; truths: JsonObject[] }[];

function fillsInKind(column: string, known: Known): boolean {
  return known.some(({ row, truths }) => truths[0]?.kind === null && !isBlank(row(column)));
}

function withoutHalfReplacement(columns: Record<string, string>): Record<string, string> {
  const { replacementPath, replacementVersion, ...rest } = columns;
  return replacementPath && replacementVersion ? columns : rest;
}

function isBlank(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

function isSame(truth: unknown, cell: unknown): boolean {
  return (isBlank(truth) && isBlank(cell)) || !firstDifference(truth, cell);
}

function goVersionPlace(reply: ToolReply): string | undefined {
  const stated = scalarsIn(topOf(reply).value).find(
    ({ path, value }) => /^go\d+\.\d+/.test(`${value}`) || /^go.?version$/i.test(path.at(-1) ?? ""),
  );
  return stated?.path.length ? pointerTo(stated.path) : undefined;
}
