import { type Binary, type CodeSymbol, codeHolding, type Export, type Import } from "../binary.js";
import type { ByteSource } from "../byte-source.js";
import { Fields } from "../fields.js";
import { Names } from "../names.js";
import { type MachoLayout, readLayouts } from "./layout.js";
import { type Bound, readBindings, readTrie } from "./linker-info.js";

interface Row extends Bound {
  readonly address: bigint;
  /** From 1. */
  readonly section: number;
}

const SYMBOL_TABLE = 0x2;
/** Plain, lazy, weak, re-exported and upward. */
const LIBRARY_COMMANDS = [0xc, 0x20, 0x8000_0018, 0x8000_001f, 0x8000_0023];
const TYPE = { debug: 0xe0, kind: 0x0e, external: 0x01, absolute: 0x2, inSection: 0xe } as const;

export function readBinaries(source: ByteSource): Binary[] {
  return readLayouts(source).map((layout) => {
    const reading =
      <Rows>(what: string, read: (layout: MachoLayout) => Rows) =>
      (): Rows =>
        source.parsing(what, () => read(layout));
    return {
      ...layout,
      libraries: reading("a load command", readLibraries),
      imports: reading("a table of imports", readImports),
      exports: reading("a table of exports", readExports),
      // Those that the export trie lacks are among the exports, as doubtful.
      globals: () => [],
      codeSymbols: reading("a table of symbols", readCodeSymbols),
    };
  });
}

function readLibraries({ source, commands }: MachoLayout): string[] {
  const names = new Names(source, "a load command");
  return commands
    .filter(({ type }) => LIBRARY_COMMANDS.includes(type))
    .map(({ bytes, fields }) => names.read(bytes, fields.u32(8)));
}

function readSymbols(layout: MachoLayout, isWanted: (type: number) => boolean): Row[] {
  const { source, start } = layout;
  const command = layout.commands.find(({ type }) => type === SYMBOL_TABLE)?.fields;
  if (!command) return [];
  const rowSize = 8 + command.wordSize;
  const rows = new Fields(source.read(start + command.u32(8), command.u32(12) * rowSize, "the symbol table"), layout);
  const strings = source.read(start + command.u32(16), command.u32(20), "the symbols' names");
  const names = new Names(source, "the symbol table");
  const found: Row[] = [];
  for (let at = 0; at < rows.length; at += rowSize) {
    const type = rows.u8(at + 4);
    if (type & TYPE.debug || !isWanted(type)) continue;
    const name = names.read(strings, rows.u32(at));
    found.push({ name, section: rows.u8(at + 5), ordinal: rows.u16(at + 6) >> 8, address: rows.word(at + 8) });
  }
  return found;
}

/** The symbol table and the bindings often differ by a few names. What both have is beyond doubt. */
function readImports(layout: MachoLayout): Import[] {
  const libraries = readLibraries(layout);
  // An undefined symbol with a value is a common one.
  const symbols = readSymbols(layout, (type) => type === TYPE.external).filter(({ address }) => address === 0n);
  const bindings = readBindings(layout) ?? symbols;
  const [inSymbols, inBindings] = [symbols, bindings].map((rows) => new Set(rows.map(({ name }) => name)));
  // The file binds to its own weak symbols by name, so that another image can replace them.
  const isDefined = (type: number): boolean => (type & TYPE.kind) === TYPE.inSection;
  const own = new Set(
    [...readSymbols(layout, isDefined), ...(readTrie(layout, []) ?? []).filter(({ address }) => address !== null)].map(
      ({ name }) => name,
    ),
  );
  const imports = new Map<string, Import>();
  for (const { name, ordinal } of [...bindings, ...symbols]) {
    if (imports.get(name)?.library) continue;
    const onlyIn = !inBindings?.has(name) ? "symbols" : !inSymbols?.has(name) ? "bindings" : undefined;
    const library = libraries[ordinal - 1];
    const doubtful = (onlyIn === "bindings" && !library && own.has(name)) || undefined;
    imports.set(name, { name, library, onlyIn, optional: onlyIn !== undefined, doubtful });
  }
  return [...imports.values()];
}

function readExports(layout: MachoLayout): Export[] {
  const isVisible = (type: number): boolean =>
    type === (TYPE.inSection | TYPE.external) || type === (TYPE.absolute | TYPE.external);
  const symbols = readSymbols(layout, isVisible);
  const trie: Export[] =
    readTrie(layout, readLibraries(layout)) ?? symbols.map(({ name, address }) => ({ name, address }));
  const inTrie = new Set(trie.map(({ name }) => name));
  return [
    // Some tools leave out the symbol of the header itself.
    ...trie.map((row): Export => (row.name?.startsWith("__mh_") ? { ...row, optional: true } : row)),
    ...symbols
      .filter(({ name }) => !inTrie.has(name))
      .map(({ name, address }): Export => ({ name, address, doubtful: true })),
  ];
}

function readCodeSymbols(layout: MachoLayout): CodeSymbol[] {
  const symbols = readSymbols(layout, (type) => (type & TYPE.kind) === TYPE.inSection);
  const exports = readTrie(layout, []) ?? [];
  return [
    ...symbols.flatMap(({ name, address, section }) =>
      layout.sections[section - 1]?.executable ? { name, address } : [],
    ),
    ...exports.flatMap(({ name, address }) =>
      name && address !== null && codeHolding(layout, address) ? { name, address } : [],
    ),
  ];
}
