// What the words in a binary-analysis server's replies mean.
import type { Container } from "../../contracts/binary/description.js";
import { type Guess, likely, unsure } from "./guess.js";
import { phraseOf, startOf, termsOf } from "./words.js";

const CONTAINER_WORDS: [Container, RegExp][] = [
  ["elf", /(^|[^a-z])elf([^a-z]|$)|executable and link/i],
  ["pe", /(^|[^a-z])pe(i|32|64)?([^a-z]|$)|portable executable/i],
  ["macho", /mach[-_ ]?[o0]([^a-z]|$)/i],
  ["wasm", /wasm|webassembly/i],
];

/** The containers that a text names. */
export function containersIn(text: string): Container[] {
  return CONTAINER_WORDS.filter(([, pattern]) => pattern.test(startOf(text))).map(([container]) => container);
}

/** The first that matches decides. Some tools name a family, and give the width elsewhere. */
const MACHINE_WORDS: [RegExp, string[]][] = [
  [/x86[-_ :]?(le:)?64|amd ?64|x64|em64t/, ["x86-64"]],
  [/aarch64|arm ?64|armv8/, ["aarch64"]],
  [/(^|[^a-z\d])(i[3-6]86|ia-?32|(80)?386|x86[-_ ]32)/, ["i386"]],
  [/x86|metapc/, ["i386", "x86-64"]],
  [/(^|[^a-z])(arm|thumb)/, ["arm", "aarch64"]],
  [/risc-?v/, ["riscv"]],
  [/ppc|powerpc/, ["ppc", "ppc64"]],
  [/s\/?390/, ["s390"]],
  [/mips/, ["mips"]],
];

/** The machines, by the oracles' names, that an architecture's name may mean. None for a word that we do not know. */
export function machinesIn(text: string): string[] {
  const lower = startOf(text).toLowerCase();
  return MACHINE_WORDS.find(([pattern]) => pattern.test(lower))?.[1] ?? [];
}

const ROW_FIELDS: [field: string, pattern: RegExp][] = [
  ["offset", /^(paddr|(file|raw|physical) (offset|address|addr)|file off|pointer ?to raw data)$/],
  ["from", /^(from|source|src|site|call site)( addr| address)?$/],
  ["to", /^(to|target|dest|destination|dst|callee)( addr| address)?$/],
  ["address", /^((virtual|start|entry|load) )?(address|addr)$|^(va|vaddr|vma|ea|start|start ea|at|value)$/],
  ["size", /^((virtual|mem|memory) )?(size|length|len)$|^(vsize|size bytes|bytes)$/],
  ["library", /^(library|lib|libname|dll|dylib|module)( name)?$/],
  ["version", /^version$/],
  ["text", /^(string|text|content)$/],
  ["name", /^((symbol|function|section|import|export) )?name$|^symbol$/],
];

/** What a row's key suggests. A bare `offset` is a file offset to most tools, and an address to radare2. */
export function guessRowField(key: string): Guess<string | undefined> {
  const phrase = phraseOf(key);
  return phrase === "offset" ? unsure("offset") : likely(ROW_FIELDS.find(([, pattern]) => pattern.test(phrase))?.[0]);
}

const FILE_FIELDS: [field: string, pattern: RegExp, isPlain: boolean][] = [
  ["size", /^(file ?size( bytes)?|size( in)?( bytes)?|byte length)$/, true],
  ["size", /^((total|binary|declared) size|length|bytes)$/, false],
  ["format", /^((file|binary|executable) )?(format|container)$|^bintype$/, true],
  ["format", /^((file|binary) )?type$|\bformat$/, false],
  ["architecture", /^(arch|architecture|machine( type)?|cpu( ?type)?|processor)$/, true],
  ["architecture", /\b(arch|architecture|language( id)?)$/, false],
  ["entry", /^(address ?of )?entry( ?point)?( address| addr| rva| va)?$/, true],
];

/** What a key suggests of a whole file. `unsure` keys often mean something else. */
export function guessFileField(key: string): Guess<string | undefined> {
  const digest = /^(file.?)?(sha.?256|sha.?1|md5)(.?(hash|sum|digest))?$/i.exec(startOf(key))?.[2];
  if (digest) return likely(digest.toLowerCase().replace(/\W|_/, ""));
  const [field, , isPlain] = FILE_FIELDS.find(([, pattern]) => pattern.test(phraseOf(key))) ?? [];
  return isPlain ? likely(field) : unsure(field);
}

const LIST_NOUNS: Record<string, string> = {
  ...{ section: "sections", segment: "sections", import: "imports", imported: "imports", iat: "imports" },
  ...{ export: "symbols", exported: "symbols", string: "strings" },
  ...{ function: "functions", func: "functions", procedure: "functions", subroutine: "functions" },
};

/**
 * The list that some names speak of, from the outermost name (a tool's) to the innermost (a key or a heading).
 * The innermost decides, but functions that stand under imports are imports.
 */
export function guessList(names: string[]): Guess<string | undefined> {
  let found: string | undefined;
  for (const name of names) {
    const lists = new Set(termsOf(name).flatMap((term) => (Object.hasOwn(LIST_NOUNS, term) && LIST_NOUNS[term]) || []));
    const isOfLinkage = /\b(import|export)(ed)? (func|procedure)/.test(phraseOf(name));
    if (isOfLinkage || found === "imports" || found === "symbols") lists.delete("functions");
    if (lists.size === 1) [found] = lists;
  }
  return likely(found);
}

/** Whether a name is one that an analyser gives to a function that it found for itself. */
export function isMadeUpFunctionName(name: string): boolean {
  return /^$|^(entry|(fcn|func?|function|sub|nullsub|loc|lab)[._]?(0x)?[\da-f]{1,16}$)/i.test(name);
}

/** Whether a row among sections is a segment, or a block that an analyser made up. */
export function isMadeUpSectionName(name: string): boolean {
  return (
    /^(load\d{0,3}|extern(al)?|headers?|[ep]hdr|dynamic|interp|note|tls|abs|tdb|\.prgend|\.extern)$/i.test(name) ||
    /^(gnu_|pt_|segment_|unallocated_|_elf|\.synthetic)/i.test(name) ||
    // Mach-O names its segments in capitals.
    /^__[A-Z_]{1,14}$/.test(name)
  );
}

export function isMangled(name: string): boolean {
  return /^(_{1,2}[ZR]|\?)/.test(name);
}

export function isDemangled(name: string): boolean {
  return /::|\boperator\b|\w\((?!\d)|^(vtable|typeinfo|VTT|guard variable)\b/.test(startOf(name));
}

/** Whether a library's name says only that the server does not know it. */
export function isUnknownLibrary(name: string): boolean {
  return /^\W{0,2}(unknown|none|null|n\/a|external|\.dynsym|)\W{0,2}$/i.test(name);
}

/** Whether a line of prose says that rows were left out. */
export function saysCut(line: string): boolean {
  return /\btruncated\b|\b\d{1,9} more\b|\b(showing|only)( the)? first\b|\blimit (reached|exceeded)|^\W{0,4}(\.\.\.|…)\W{0,4}$/i.test(
    startOf(line),
  );
}

/** Whether a line at the start or the end of a list speaks about the list. */
export function isStatusLine(line: string): boolean {
  return (
    saysCut(line) || /^\W{0,4}(found|total|showing|file|page|next|count)\b.{0,80}[:\d]|\bstrings\b/i.test(startOf(line))
  );
}

/** The value that prose gives for the next page, as in `use cursor="40"`. */
export function cursorInProse(line: string): string | undefined {
  return /(cursor|page.?token)["'`*]{0,2} ?[:=]["'`* ]{0,4}([\w+/=-]{1,400})/i.exec(startOf(line))?.[2];
}

/** Whether a key of a reply holds the id of what was opened. */
export function isHandleKey(key: string): boolean {
  return /^((session|binary|file|database|db|program|project|document|analysis) )?(id|handle)$|^session$/.test(
    phraseOf(key),
  );
}

export function handleInProse(text: string): string | undefined {
  const words = startOf(text).trim();
  if (/^\S+$/.test(words)) return words;
  return /\b(?:id|handle|session)\b["'`*:= ]{1,5}(?=[\w-]{0,80}\d)([\w-]{1,80})/i.exec(words)?.[1];
}

/** Whether a name speaks of this list, among any others. */
export function mentionsList(name: string, list: string): boolean {
  return termsOf(name).some((term) => Object.hasOwn(LIST_NOUNS, term) && LIST_NOUNS[term] === list);
}
