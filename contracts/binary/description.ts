// A binding as data: which tool answers a question, and where the answer stands in its reply.
import type { JsonObject } from "../core/json.js";

export const CONTAINERS = ["elf", "pe", "macho", "wasm"] as const;
export type Container = (typeof CONTAINERS)[number];

/** What `{name}` may stand for in the arguments of a described call. */
export const PLACEHOLDERS = [
  ...["path", "fileName", "handle", "symbol", "section"],
  ...["address", "rva", "end", "offset", "sectionOffset", "length", "instructions"],
  ...["skip", "page", "pageIndex", "cursor"],
] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

/** The fields that a description may place, over all the questions. */
export const DESCRIBED_FIELDS = [
  ...["name", "address", "size", "offset", "library", "ordinal", "text", "operands", "bytes", "from", "to"],
  ...["sha256", "sha1", "md5", "format", "architecture", "entry"],
  ...["version", "source", "kind", "effectiveKind", "root", "dependencies"],
  ...["path", "replacementPath", "replacementVersion", "goVersion"],
];

export interface DescribedCall {
  tool: string;
  args?: JsonObject;
}

export interface DescribedOpen extends DescribedCall {
  /** Where the id that other calls need stands in the reply. By default it is looked for. */
  handle?: string;
}

/** Where the rows of an answer stand. */
export interface RowLayout {
  /** A JSON pointer in which `*` stands for each item of a list, or each value of an object. */
  rows?: string;
  /** The form of a row in prose, such as `{address} {} {name}`. */
  line?: string;
  /** Only the lines under the first heading that starts so are rows. */
  under?: string;
  /** Where each field stands, from its row: a key, `a/b`, `../a`, `/a` from the top, `.` for the row, `#` for its key. */
  fields?: Record<string, string>;
  /** The fields whose digits are hex although they have no `0x`. */
  hex?: string[];
  /** The fields that are in base64. */
  base64?: string[];
}

/** How far an answer is held to the file. */
export interface Strictness {
  /** What becomes of a row that the answer lacks. By default it fails. */
  missing?: "fail" | "warn" | "ignore";
  /** What becomes of a row that the file's table lacks. By default it fails. */
  unknown?: "fail" | "ignore";
  /** Fields that only their names suggest, so that a wrong one warns. True stands for the whole answer. */
  guessed?: string[] | true;
}

export interface DescribedQuestion extends DescribedCall, RowLayout, Strictness {
  containers?: Container[];
  /** It is asked only about files for these machines, such as "x86-64". */
  machines?: string[];
}
