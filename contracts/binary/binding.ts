import type { Binding, BoundServer, Promises } from "../core/binding.js";
import type { ToolReply } from "../core/session.js";
import type {
  ReportedCall,
  ReportedFile,
  ReportedFunction,
  ReportedGoBuild,
  ReportedImport,
  ReportedInstruction,
  ReportedInventory,
  ReportedSection,
  ReportedString,
  ReportedSymbol,
} from "./answers.js";
import type {
  Container,
  DescribedCall,
  DescribedOpen,
  DescribedQuestion,
  Placeholder,
  Strictness,
} from "./description.js";

export { CONTAINERS, type Container } from "./description.js";

/**
 * `container` is for a server that has a tool for each. Absent, it means ELF.
 * Call `onCut` if the server says that it left rows out, and the answer is not failed for what it lacks.
 */
export type Asker<Answer, More = unknown> = (
  server: BoundServer,
  question: { path: string; container?: Container; onCut?(): void } & More,
) => Promise<Answer>;

/** A range of a file, in each of the ways that a tool may take it. Addresses and offsets are `0x` text. */
export interface Place {
  address: string;
  length: number;
  /** The address after its last byte. */
  end: string;
  /** From the image's base. */
  rva: string;
  /** Absent for memory that has no bytes in the file. */
  offset?: string;
  section?: string;
  sectionOffset?: string;
}

export type FunctionPlace = { symbol: string; instructions?: number } & Partial<Place>;

/** Returns text with a line for each instruction, or else rows. Each has its address, and may have its bytes. */
export type Disassembler = Asker<string | ReportedInstruction[], FunctionPlace>;

/** One way to ask a question. A binding's function is one, and so is each tool that a binding describes. */
export interface Source<Ask = unknown> extends Strictness, Pick<DescribedQuestion, "containers" | "machines"> {
  ask: Ask;
  /** The tool, where the binding describes one. */
  tool?: string;
  /** What its arguments are made from. */
  takes?: Placeholder[];
  /** The file is opened first, so the server has a state. */
  opens?: boolean;
  /** What the server adds to the addresses of a position-independent ELF file. */
  loadAddress?: bigint;
  /** Nobody wrote it down. */
  isInferred?: boolean;
}

/** Given to a described question as `file`, it keeps the file open for the next question that is given it. */
export interface OpenFile {
  handle?: string | number;
  isOpen?: boolean;
}

/** The function that a description is compiled to also has its sources. */
export function sourcesOf<Ask>(ask: Ask): Source<Ask>[] {
  return (ask as { sources?: Source<Ask>[] }).sources ?? [{ ask }];
}

/** Something that the server owns until it is closed. */
export interface Resource {
  open(server: BoundServer, subject: { path: string; terminal?: string }): Promise<string>;
  use(server: BoundServer, id: string): Promise<ToolReply>;
  close(server: BoundServer, id: string): Promise<ToolReply>;
  debuggee?: Debuggee;
  /** `open` is given the path of a PTY, for the output of the program at `path`. */
  needsTerminal?: boolean;
  /** `open` starts the program at `path`, and `close` leaves it running. */
  detaches?: boolean;
}

/** For a resource that is a debugger. The program is the system's `true` or `sleep`, never an inspected file. */
export interface Debuggee {
  /** Starts the program and leaves it running. False if the debugger says that it could not. */
  run?(server: BoundServer, id: string, program: { path: string; argument: string }): Promise<boolean>;
  /** Likewise, but stops it at its first instruction. Needs `kill`. */
  hold?(server: BoundServer, id: string, program: { path: string }): Promise<boolean>;
  kill?(server: BoundServer, id: string): Promise<unknown>;
}

/** Returns what a file exports, in any order. */
export type SymbolLister = Asker<ReportedSymbol[]>;

/** Returns a Rust binary's dependency inventory, or null where the server says that it has none. */
export type InventoryReader = Asker<ReportedInventory | null>;

export interface OwnershipPromises {
  /** A closed resource is refused by every call, a second close included. */
  closedIsRefused?: boolean;
  /** A debugger is not closed while its debuggee lives. */
  busyCloseIsRefused?: boolean;
}

/** The questions that any server which reads binaries can be asked. */
export interface Questions {
  disassemblers: Record<string, Disassembler>;
  symbols: SymbolLister;
  inventory: InventoryReader;
  sections: Asker<ReportedSection[]>;
  imports: Asker<ReportedImport[]>;
  functions: Asker<ReportedFunction[]>;
  strings: Asker<ReportedString[]>;
  /** Returns hex, or a hex dump. */
  readBytes: Asker<string, Pick<Place, "address" | "length"> & Partial<Place>>;
  /** Returns the direct calls that a function makes. */
  calls: Asker<ReportedCall[], FunctionPlace>;
  /** Returns a Go binary's build info, or null where the server says that it has none. */
  goModules: Asker<ReportedGoBuild | null>;
  fileInfo: Asker<ReportedFile>;
}

export type Question = keyof Questions;

export interface BinaryBinding extends Binding, Partial<Questions> {
  resources?: Record<string, Resource>;

  /** What the server reads, for every question or for each. By default only ELF. */
  containers?: Container[] | Partial<Record<Question, Container[]>>;
  /** Capabilities of their own, which each add containers to one question. */
  extras?: Record<string, { question: Question; containers: Container[] }>;
  promises?: Promises & OwnershipPromises;
  /** The variables that tell the server where its programs are. */
  programVariables?: { gdb?: string; objdump?: string; rizin?: string };
}

export type Described = DescribedQuestion | DescribedQuestion[];
type SingleQuestion = Exclude<Question, "disassemblers">;

/** The keys of a binding that may be data in place of functions. */
export type Description = { [Key in SingleQuestion]?: Described } & {
  disassemblers?: Record<string, Described>;
  /** Made before each question. */
  open?: DescribedOpen | DescribedOpen[];
  close?: DescribedCall;
  /** Where the server puts a position-independent ELF file, such as Ghidra's "0x100000". */
  loadAddress?: string;
};

/** A binding as a config gives it, where each question is a function or is described. */
export type Written<Bound extends BinaryBinding> = Omit<Bound, Question> & {
  [Key in SingleQuestion]?: Questions[Key] | Described;
} & Pick<Description, "open" | "close" | "loadAddress"> & { disassemblers?: Record<string, Disassembler | Described> };
