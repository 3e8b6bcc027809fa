import type { ReportedInventory, ReportedPackage } from "../../../contracts/binary/answers.js";
import type { Strictness } from "../../../contracts/binary/description.js";
import { at, excerpt, firstDifference, type JsonObject } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import type { Inventory } from "../../../oracles/rust/index.js";
import { compareRows, findingsOf, type Mistake, type Row } from "../compare/rows.js";
import { heldTo } from "../compare/strictness.js";

/** What a field means when a report gives it for some packages and not for others. */
const UNSTATED = {
  name: undefined,
  version: undefined,
  source: undefined,
  kind: null,
  effectiveKind: "runtime",
  root: false,
  dependencies: [],
} satisfies Record<keyof ReportedPackage, unknown>;
type Field = keyof typeof UNSTATED;
type Packages = readonly Partial<Record<Field, unknown>>[];

/** Judges every field that the report gives. */
export function judgeInventory(
  subject: string,
  truth: { inventory: Inventory | null; sha256: string },
  reported: ReportedInventory | null,
  strictness: Strictness = {},
): Outcome {
  const { inventory, sha256 } = truth;
  if (!inventory) {
    const message = "the file has no inventory, and the server reports one";
    return judged(1, reported !== null && { code: "invented-inventory", subject, message });
  }
  const { packages, edges } = inventory;
  if (!reported) {
    const message = `the file lists ${packages.length} packages, and the server reports none`;
    return judged(0, { code: "missing-inventory", subject, message });
  }
  const { recordedFormat, section } = inventory;
  const mistakes = [
    ...graphMistakes(inventory, reported),
    ...fieldMistakes({ recordedFormat, section, sha256 }, reported),
  ];
  const held = heldTo(strictness, { compared: packages.length + (reported.edges ? edges.length : 0), mistakes });
  return judged(held.compared, findingsOf(subject, held.mistakes));
}

function fieldMistakes(truth: JsonObject, reported: object): Mistake[] {
  return Object.entries(truth).flatMap(([key, expected]) => {
    const actual = at(reported, key);
    if (actual === undefined || !firstDifference(expected, actual)) return [];
    return { code: "wrong-field", signature: key, message: `${key} is wrong`, expected, actual };
  });
}

function graphMistakes(inventory: Inventory, reported: ReportedInventory): Mistake[] {
  const fields = (Object.keys(UNSTATED) as Field[]).filter(
    (field) => field !== "name" && field !== "version" && reported.packages.some((row) => row[field] !== undefined),
  );
  const [truth, told] = [graphOf(inventory, fields), graphOf(reported, fields)];
  const mistakes = [
    ...compareRows("package", truth.packages, told.packages),
    ...(reported.edges ? compareRows("edge", truth.edges, told.edges) : []),
    ...fieldMistakes(truth.indices, told.indices),
  ];
  const { edges, rootIndex, cyclicIndices } = reported;
  const isOrdered = fields.includes("dependencies") || (edges ?? rootIndex ?? cyclicIndices) !== undefined;
  if (mistakes.length > 0 || !isOrdered) return mistakes;
  const moved =
    listMistake("package", truth.packages, told.packages) ?? (edges && listMistake("edge", inventory.edges, edges));
  return moved ? [{ ...moved, code: "wrong-order" }] : [];
}

interface Graph {
  packages: Row[];
  edges: Row[];
  indices: JsonObject;
}

/** Every index becomes its package's name, so that one lost package does not make all that follow it wrong. */
function graphOf(graph: Inventory | ReportedInventory, fields: Field[]): Graph {
  const packages: Packages = graph.packages;
  const names = packages.map(({ name, version }) => [name, version].map((part) => excerpt(part, Infinity)).join(" "));
  const seen = new Map<string, number>();
  const uniqueNames = names.map((name) => {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return seen.get(name) === 1 ? name : `${name} #${seen.get(name)}`;
  });
  const named = (index: unknown): unknown =>
    Array.isArray(index) ? index.map(named) : typeof index === "number" ? (uniqueNames[index] ?? index) : index;
  const factsOf = (row: Packages[number]): string =>
    fields
      .map((field) => {
        const value = row[field] ?? UNSTATED[field];
        return `${field} ${JSON.stringify(field === "dependencies" ? named(value) : value)}`;
      })
      .join(", ") || "a package";
  return {
    packages: packages.map((row, index) => [names[index] as string, factsOf(row)]),
    edges: (graph.edges ?? []).map((edge) => [[named(edge)].flat().join(" → "), "an edge"]),
    indices: { rootIndex: named(graph.rootIndex), cyclicIndices: named(graph.cyclicIndices) },
  };
}

/** The first place where two lists part. One mistake moves all that follows it. */
export function listMistake(
  noun: string,
  truth: readonly unknown[],
  reported: readonly unknown[],
): Mistake | undefined {
  const { pointer } = firstDifference(truth, reported) ?? {};
  if (pointer === undefined) return undefined;
  const [, index, field] = pointer.split("/");
  const [expected, actual] = [truth[Number(index)], reported[Number(index)]];
  if (truth.length !== reported.length) {
    const message = `the file has ${truth.length} ${noun}s and the server reports ${reported.length}; they part at ${noun} ${index}`;
    return { code: "wrong-row-count", signature: `${reported.length} of ${truth.length}`, message, expected, actual };
  }
  const where = field && !Array.isArray(expected) ? ` in its ${excerpt(field)}` : "";
  const message = `${noun} ${index} differs from the file's${where}`;
  return { code: "wrong-row", signature: `${noun} ${index}${where}`, message, expected, actual };
}

/** Every row of a collection, as a page must show it. */
export function rowsOf(
  { packages, edges }: Inventory,
  collection: "packages" | "edges",
  fields: string[],
): JsonObject[] {
  if (collection === "edges") return edges.map(([from, to], index) => ({ index, from, to }));
  return packages.map((row, index) => ({
    index,
    ...Object.fromEntries(Object.entries(row).filter(([key]) => fields.includes(key))),
  }));
}
