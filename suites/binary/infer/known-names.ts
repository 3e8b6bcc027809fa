// The names and strings that a file has, by which a reply's rows are recognised.
import { bareSymbol } from "../../../engine/binding/answers.js";
import { bytesAt } from "../../../oracles/binary.js";
import type { ListQuestion } from "../compare/lists.js";
import { spellingsOf } from "../compare/readings.js";
import type { BinaryInput } from "../inputs/inputs.js";

export type NamedList = Exclude<ListQuestion, "strings">;

interface Known {
  names: Record<NamedList, Set<string>>;
  /** How many rows each list has. A row may be known by several names. */
  counts: Record<NamedList, number>;
  /** Some strings with a space in them, which no list of names has. */
  sentences: string[];
  /** The start of the file, where strings are looked for. */
  bytes: Buffer;
}

const SEARCHED_BYTES = 2 ** 24;
const MOST_SENTENCES = 300;
const known = new WeakMap<BinaryInput, Known>();

export function knownIn(input: BinaryInput): Known {
  const found = known.get(input) ?? read(input);
  known.set(input, found);
  return found;
}

function read({ slices: [binary] }: BinaryInput): Known {
  const spelt = (rows: { name: string | null }[]): Set<string> =>
    new Set(rows.flatMap(({ name }) => (name ? spellingsOf(binary, name) : [])));
  const hasTables = binary.container !== "wasm";
  const constants = binary.sections.filter(({ loaded, executable, writable }) => loaded && !executable && !writable);
  const text = constants.map(({ address, fileSize }) =>
    bytesAt(binary, address, Math.min(fileSize, 2 ** 18)).toString("latin1"),
  );
  const runs = text.join("\0").split(/[^ -~]/);
  const lists = {
    imports: hasTables ? binary.imports() : [],
    symbols: hasTables ? [...binary.exports(), ...binary.globals()] : [],
    functions: hasTables ? binary.codeSymbols() : [],
  };
  const count = (rows: readonly { name: string | null }[]): number =>
    new Set(rows.map(({ name }) => name).filter(Boolean)).size;
  return {
    counts: {
      sections: count(binary.sections),
      imports: count(lists.imports),
      symbols: count(lists.symbols),
      functions: count(lists.functions),
    },
    names: {
      sections: new Set(
        binary.sections.flatMap(({ name, variants }) => (name ? [name, ...(variants.names ?? [])] : [])),
      ),
      imports: spelt(lists.imports),
      symbols: spelt(lists.symbols),
      functions: spelt(lists.functions),
    },
    sentences: runs
      .filter((run) => run.length >= 12 && run.length < 80 && /^\w+ \w[\w ,]+\w$/.test(run))
      .slice(0, MOST_SENTENCES),
    bytes: binary.source.read(0, Math.min(binary.source.size, SEARCHED_BYTES), "the file"),
  };
}

/** The file's name for a cell, if it has the cell in that list. */
export function knownName(question: NamedList, cell: unknown, input: BinaryInput): string | undefined {
  if (typeof cell !== "string") return undefined;
  const names = knownIn(input).names[question];
  return [cell, bareSymbol(cell, input.container).name].find((name) => names.has(name));
}
