// What the tools of a binary-analysis server do, and what their arguments are for, by their names and descriptions.
import type { Container, Placeholder } from "../../contracts/binary/description.js";
import type { JsonObject } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";
import { containersIn } from "./binary-replies.js";
import { guessKind } from "./field.js";
import { type Guess, isLikely, likely, unsure } from "./guess.js";
import { guessPagingRole, isCursorName } from "./paging.js";
import { endsTheServer, guessIntent } from "./tool.js";
import { phraseOf, startOf, termsOf } from "./words.js";

function descriptionOf({ description }: JsonObject): string {
  return typeof description === "string" ? startOf(description).trim() : "";
}

export function firstSentenceOf(tool: Named): string {
  return descriptionOf(tool).split(/\.\s|\n/, 1)[0] ?? "";
}

function proseOf(tool: Named): string {
  return `${phraseOf(tool.name)}. ${descriptionOf(tool)}`;
}

const OF_BINARIES = [
  /\bELF(32|64)?\b|\belf (file|binar|section|symbol|header)|\bPE32|\bPE (file|binar|header)|\b[Mm]ach-?[Oo]\b/,
  /\b(disassembl|decompil|objdump|readelf|radare|rizin|ghidra)/i,
  // As a noun, and not as in "the binary data".
  /\b(an?|the|any|native|loaded|open|current|target|compiled|rust|go) (binary|binaries|executable)('s\b|[.,;:)]|$| (and|at|for|from|in|is|that|to|was|with)\b)/i,
  /^(open|load|close|analy[sz]e|parse|inspect) (binary|executable)\./,
];

/** One mention in a large catalog is no sign. */
const SPEAKING_SHARE = 0.1;

/** Whether some tools speak of programs in machine code. */
export function speaksOfBinaries(tools: Named[]): boolean {
  const prose = tools.map(proseOf);
  const speaking = tools.filter((tool) => OF_BINARIES.some((pattern) => pattern.test(proseOf(tool))));
  if (speaking.length > 0 && speaking.length >= SPEAKING_SHARE * tools.length) return true;
  if (
    speaking.some((tool) => guessToolRole(tool).value === "open" || guessRangeQuestion(tool).value === "disassemblers")
  )
    return true;
  // A tool for source code has imports, exports and symbols too, but no sections beside them.
  const mentions = (pattern: RegExp): boolean => prose.some((text) => pattern.test(text));
  const names = new Set(tools.flatMap(({ name }) => termsOf(name)));
  const hasTables = ["import", "export", "symbol"].some((term) =>
    tools.some(({ name }) => phraseOf(name).includes(`${term}s`)),
  );
  return hasTables && (names.has("section") || names.has("segment") || mentions(/\bbinary file/i));
}

const RUNNING_WORD =
  /\b(run|exec|execute|launch|spawn|debug|debugger|attach|emulate|[sl]?trace|continue|resume|step|fuzz|detonate|invoke|gdb|lldb|ldd|valgrind|profile|eval|command|cmd|script|shell|breakpoint)\b/;
const RUNNING_PROSE =
  /(?<!(?:without|never|not|no) (?:\w{1,12} )?)\b(?:(?:runs?|running|execut(?:es?|ing)|launch(?:es)?|spawns?|debugs?|emulates?|starts|traces) (?:(?:the|an?|this|that|given|target|specified|loaded|open|current|native) ){0,3}(?:binary|program|executable|file|target|process|sample|it)\b(?! (?:analysis|offset))|(?:under|in|into|with) (?:an? |the )?(?:gdb|lldb|debugger|emulator|strace|ltrace)\b|when (?:it is )?(?:run|executed))/i;

/** Whether a tool may run or debug the file that it is given. Doubt means yes. */
export function runsItsFile(tool: Named): boolean {
  const name = phraseOf(tool.name).replace(
    /\brun (auto )?analysis|\bdebug (info|directory|symbols|link)|\bload commands?/,
    "",
  );
  return RUNNING_WORD.test(name) || RUNNING_PROSE.test(descriptionOf(tool));
}

export type ToolRole = "open" | "analyse" | "close" | "ask";

const OPENED_THING =
  /^(binary|file|program|executable|target|database|db|idb|idalib|session|elf|pe|sample|image|module|r|ida|ghidra|bin|analysis|current|active)$/;
const WRITING_VERB =
  /^(export|import|undo|redo|extract artifact|assemble|define|undefine|declare|convert|strip|sign|pack|unpack|inject|use|goto|seek|select|switch|unset|record|commit|capture|release)\b/;

/** A tool with no role may change or run something, and is not asked about a file. */
export function guessToolRole(tool: Named): Guess<ToolRole | undefined> {
  const terms = termsOf(tool.name);
  const has = (verbs: RegExp): boolean =>
    terms.some((term) => verbs.test(term)) &&
    terms.filter((term) => !verbs.test(term) && !OPENED_THING.test(term)).length <= Number(terms.length > 2);
  if (endsTheServer(tool)) return likely(undefined);
  if (has(/^(open|load)$/)) return likely("open");
  if (has(/^(close|unload)$/)) return likely("close");
  if (
    /\b(import|set|add|select) (binary|program|executable|target)$|\b(create|start|new|init) (analysis )?session$/.test(
      phraseOf(tool.name),
    )
  )
    return unsure("open");
  if (/^((run|auto|start) )*analy(sis|[sz]e)( (all|binary|program|file))?$/.test(phraseOf(tool.name)))
    return likely("analyse");
  const writes =
    isLikely(guessIntent(tool), "create", "change", "remove") && guessIntent({ name: tool.name }).value !== "read";
  const isWriter = guessIntent(tool).value !== "read" && (WRITING_VERB.test(phraseOf(tool.name)) || writes);
  return isWriter || runsItsFile(tool) ? likely(undefined) : unsure("ask");
}

/** The question about one function or range that a tool's name or first sentence suggests. */
export function guessRangeQuestion(tool: Named): Guess<"disassemblers" | "readBytes" | "calls" | "other" | undefined> {
  for (const text of [phraseOf(tool.name), firstSentenceOf(tool)]) {
    if (/decompil|pseudo|\bcallers|\bx?refs?\b|references|gadget|\bsearch|\bentry ?point/i.test(text))
      return likely("other");
    if (/disas|\b(assembly|asm|instructions|insns)\b/i.test(text)) return likely("disassemblers");
    if (/\b(bytes|hex ?dump|xxd|(read|dump|get) (memory|mem|data|hex))\b/i.test(text)) return likely("readBytes");
    if (/\b(calls|callees|call sites)\b/i.test(text)) return likely("calls");
  }
  return unsure(undefined);
}

export function mayListPackages(tool: Named): boolean {
  return /\b(rust|cargo|crates?|go|golang|build ?info|sbom|dependenc\w+|packages|modules|inventory)\b/i.test(
    proseOf(tool),
  );
}

export function describesWholeFile(tool: Named): boolean {
  return /\b(info|information|overview|summary|metadata|headers?|parse|open|load|hash\w*|digests?|identify|triage|stat|size)\b/.test(
    phraseOf(tool.name),
  );
}

/** Whether a tool is said to be for other kinds of file than this one. */
export function isForOtherFiles(tool: Named, container: Container): boolean {
  const text = `${phraseOf(tool.name)}. ${firstSentenceOf(tool)}`;
  const named = containersIn(text);
  if (named.length > 0) return !named.includes(container);
  return /\b(dex|oat|apk|jar|java|coff|managed|plist|archive|firmware|core dump|pdb|authenticode|json|bundle)\b|\.NET/i.test(
    text,
  );
}

const PLAIN_WORD =
  /^(list|get|show|read|dump|enumerate|extract|parse|fetch|display|view|print|all|and|of|from|in|the|binary|bin|file|elf|pe|macho|program|native|table|header|symbol|name|direct|r|ida|ghidra|section|import|imported|export|exported|function|func|procedure|string|call|callee|rust|go|cargo|crate|module|package|dependency|build|info|inventory|buildinfo)$/;

/** Whether a tool's name says nothing but what it lists, so that `list_imports` does and `find_risky_imports` does not. */
export function isPlainlyNamed(tool: Named): boolean {
  return termsOf(tool.name).every((term) => PLAIN_WORD.test(term));
}

/** Whether a tool is said to give only some of the rows. */
export function saysSome(tool: Named): boolean {
  return /\b(first|top|largest|biggest|longest|suspicious|interesting|notable|dangerous|risky|important|key|main|matching|search|find|up to|at most|only|except|excluding|skip\w*|omit\w*|without|sample|some|capped|limited|truncat\w+|user.defined|filtered)\b/i.test(
    `${phraseOf(tool.name)}. ${descriptionOf(tool).split("\n\n", 1)[0]}`,
  );
}

/** Whether a tool's description starts by saying that it lists something. */
export function saysItLists(tool: Named): boolean {
  return /^(lists?|gets?|returns?|shows?|gives|enumerates?)\b/i.test(firstSentenceOf(tool));
}

export function saysAll(tool: Named): boolean {
  return /\b(all|every|complete|full|whole|entire)\b/i.test(`${phraseOf(tool.name)}. ${firstSentenceOf(tool)}`);
}

export type ArgumentRole = Placeholder | "limit" | "container" | "machine" | "location";

const OTHER_PATH =
  /\b(out|output|dest|destination|save|snapshot|pdb|script|rules?|project|config|log|report|export|patch|second|other|signature|relative|expected|server|cache|workspace|install)\b/;
const ARGUMENTS: [ArgumentRole, RegExp][] = [
  ["container", /^(is )?(pe|elf|macho|mach o|format|file (format|type)|container)$/],
  ["machine", /^(arch|architecture|cpu|machine)$/],
  ["section", /^section( name)?$/],
  ["rva", /^rva$/],
  ["end", /^(end|stop)( addr| address| ea)?$/],
  [
    "location",
    /\b(name|symbol) or (addr|address)$|\b(addr|address) or (name|symbol)$|^(identifier|location|target|where)$/,
  ],
  ["address", /^((start|virtual|func|function|memory|target) )?(addr|address|addrs|addresses|va|vaddr|ea)$|^at$/],
  ["symbol", /^(symbol|function|func|procedure|routine)( name)?$|^name$/],
  ["instructions", /\b(instructions?|insns?|lines)\b/],
  ["length", /^((num|n|max|number of|byte) )?(size|length|len|bytes|nbytes)$|^byte count$/],
  ["offset", /^((file|raw|start) )?offset$|^start$/],
];

/**
 * What an argument is for. `isRanged`: the tool is about one function or range, so that `offset` and `count` are no
 * paging. `hasOpener`: the server opens files, so that a `binary` may be named by its handle.
 */
export function guessArgumentRole(
  key: string,
  shape: JsonObject,
  { isRanged, hasOpener }: { isRanged: boolean; hasOpener: boolean },
): Guess<ArgumentRole | undefined> {
  const phrase = phraseOf(key);
  const saysPath = /\bpath\b/i.test(descriptionOf(shape));
  if (shape.type === "string" || shape.type === undefined) {
    const isThing = /^(binary|bin|program|executable|exe|elf|input|sample|database|db|document|library|object)$/.test(
      phrase,
    );
    if (
      isLikely(guessKind(key, shape), "path") ||
      (saysPath && phrase === "target") ||
      (isThing && (saysPath || !hasOpener))
    )
      return likely(OTHER_PATH.test(phrase) ? undefined : "path");
    if (
      isThing ||
      (/^(binary|program|database|session) name$|\b(id|sid|handle|session|token|ref)$/.test(phrase) &&
        !isCursorName(key))
    )
      return likely("handle");
  }
  if (/\b(id|handle)$/.test(phrase)) return likely("handle");
  const role = ARGUMENTS.find(([, pattern]) => pattern.test(phrase))?.[0];
  const paging = guessPagingRole(key).value;
  if (paging === "cursor") return likely("cursor");
  if (paging === "page") return likely("page");
  if (isRanged)
    return likely(role ?? (/^(count|n|num)$/.test(phrase) ? "length" : paging === "limit" ? "limit" : undefined));
  if (paging === "offset" || phrase === "start") return likely("skip");
  if (paging === "limit" || /^max (length|entries)$/.test(phrase)) return likely("limit");
  return likely(role);
}

/** What kind of symbol a tool that takes a name is about. */
export function guessSymbolKind(tool: Named): Guess<"function" | "data" | "import"> {
  const text = `${phraseOf(tool.name)}. ${firstSentenceOf(tool)}`;
  if (/\b(global|variable|data)s?\b/i.test(text)) return likely("data");
  return /\bimport/i.test(text) ? likely("import") : unsure("function");
}

/** Whether an argument takes bytes in hex, such as code to disassemble. */
export function takesMachineCode(key: string): boolean {
  return /^(hex( (code|data|bytes|string))?|(machine|shell) ?code|code hex|opcodes)$/.test(phraseOf(key));
}
