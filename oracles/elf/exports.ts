import { isUtf8 } from "node:buffer";
import type { Export, Import } from "../binary.js";
import { splitVersion } from "./symbol.js";
import type { SymbolBinding, SymbolTable, SymbolType, SymbolVersion } from "./symbol-table.js";

/** What the dynamic linker can bind to, as stored: the value keeps its Thumb bit and follows no descriptor. */
export interface ElfExport {
  /** Its row in `.dynsym`. */
  readonly index: number;
  readonly name: string;
  /** When false, `name` holds replacement characters. */
  readonly nameIsUtf8: boolean;
  readonly value: bigint;
  readonly size: bigint;
  readonly type: SymbolType;
  readonly binding: Exclude<SymbolBinding, "local" | "other">;
  readonly version: SymbolVersion | null;
  /** Its version index is 0, the local one. `nm -D` lists such a symbol, and other tools do not. */
  readonly optional?: true;
}

export function listExports(table: SymbolTable): ElfExport[] {
  const exports: ElfExport[] = [];
  for (const entry of table.all()) {
    const { index, name, value, size, type, binding, version } = entry;
    if (entry.section === "undefined" || !entry.visible) continue;
    if (binding === "local" || binding === "other") continue;
    const nameIsUtf8 = !name.includes("\ufffd") || isUtf8(table.nameBytes(entry));
    const row = { index, name, nameIsUtf8, value, size, type, binding };
    exports.push(version === "local" ? { ...row, version: null, optional: true } : { ...row, version });
  }
  return exports;
}

/** The defined rows of `.symtab` that are not local, the hidden ones too. */
export function listGlobals(table: SymbolTable): Export[] {
  return [...table.all()]
    .filter(({ section, binding }) => section !== "undefined" && binding !== "local")
    .map(({ name, value, size }) => ({ name: splitVersion(name).name, address: value, size: Number(size) }));
}

/** The undefined rows of `.dynsym`. Doubtful are a copied variable, and what only `.symtab` leaves undefined. */
export function listImports(tables: readonly SymbolTable[]): Import[] {
  const imports: Import[] = [];
  for (const table of tables) {
    const known = new Set(imports.map(({ name }) => name));
    for (const entry of table.all()) {
      const version = entry.version === "local" ? null : entry.version;
      const isUndefined = entry.section === "undefined";
      if (entry.name === "" || !(isUndefined || version?.needed)) continue;
      const { name } = splitVersion(entry.name);
      if (known.has(name)) continue;
      const doubtful = isUndefined && table.name === ".dynsym" ? undefined : true;
      imports.push({ name, library: version?.library, version: version?.name ?? undefined, doubtful });
    }
  }
  return imports;
}
