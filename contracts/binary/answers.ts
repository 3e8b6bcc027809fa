// What a binding returns. A field that is left out is not judged.

/** A string may be decimal or start with `0x`. A number cannot hold an address above 2^53. */
export type Integer = bigint | string | number;

/** One exported symbol. */
export interface ReportedSymbol {
  /** Without its `@VERSION`. Null for a name that is not UTF-8, and for a PE export that has only an ordinal. */
  name: string | null;
  /** Null for an export that another library provides. */
  address?: Integer | null;
  size?: Integer;
}

export interface ReportedInstruction {
  address: Integer;
  /** Hex, in the file's order. */
  bytes?: string;
  /** The mnemonic and its operands, in any syntax. */
  text?: string;
}

export interface ReportedSection {
  name: string;
  address?: Integer;
  size?: Integer;
  offset?: Integer;
}

export interface ReportedImport {
  /** Null for a PE import by ordinal. */
  name: string | null;
  library?: string | null;
  ordinal?: Integer | null;
}

export interface ReportedFunction {
  name: string;
  address?: Integer;
  size?: Integer;
}

/** With no position, the text must be somewhere in the file. */
export interface ReportedString {
  text: string;
  offset?: Integer;
  address?: Integer;
}

export interface ReportedFile {
  sha256?: string;
  sha1?: string;
  md5?: string;
  size?: Integer;
  /** In any tool's words, such as "ELF64" or "Mach-O". */
  format?: string;
  /** Likewise, such as "AMD64". */
  architecture?: string;
  entry?: Integer;
}

export interface ReportedCall {
  /** The address of the call instruction. */
  from: Integer;
  to: Integer;
}

export interface ReportedModule {
  path: string;
  version: string;
  /** What a `replace` directive put in its place, or null. */
  replacement?: { path: string; version: string } | null;
}

export interface ReportedGoBuild {
  goVersion: string;
  dependencies: ReportedModule[];
}

export interface ReportedPackage {
  name: string;
  version: string;
  source?: string;
  /** As recorded: null where the file records none. */
  kind?: string | null;
  /** For a server that fills in the format's default, which is "runtime". */
  effectiveKind?: string;
  root?: boolean;
  dependencies?: number[];
}

export interface ReportedInventory {
  /** In the file's order, if anything here holds an index. Otherwise in any order. */
  packages: ReportedPackage[];
  edges?: [from: number, to: number][];
  rootIndex?: number | null;
  cyclicIndices?: number[];
  recordedFormat?: number | null;
  section?: { fileOffset: number; size: number; compressedSize: number; uncompressedSize: number };
  /** Of the whole file. */
  sha256?: string;
}
