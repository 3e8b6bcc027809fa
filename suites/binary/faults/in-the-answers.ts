// Wrong facts, planted on what a binding returns, so that they work through any binding.
import type { Integer, ReportedFile, ReportedInventory, ReportedPackage } from "../../../contracts/binary/answers.js";
import type { Question, Questions, Source } from "../../../contracts/binary/binding.js";
import type { BinaryControl } from "../../../contracts/binary/check.js";
import { at } from "../../../contracts/core/json.js";
import type { Line } from "../../../oracles/instructions/judge.js";
import { readText } from "../../../oracles/instructions/read-text.js";
import type { ListingSource } from "../../../oracles/listing/index.js";
import { tampered } from "../../kit/faults/tamper.js";
import { bytesOfAnswer } from "../compare/bytes.js";
import { sizedFunctions } from "../compare/functions.js";
import { linesIn } from "../compare/instructions.js";
import { spellingsOf } from "../compare/readings.js";
import { integerIn } from "../compare/rows.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { LONGEST_RANGE } from "../inputs/places.js";

type AnswerTo<Key extends Question> = Key extends "disassemblers"
  ? ListingSource
  : Awaited<ReturnType<Questions[Exclude<Key, "disassemblers">]>>;

/** The file that was asked about, and how strictly the answer is judged. */
type Asked = BinaryInput & { source: Source };
type Named = { name: string | null };

/** `change` returns the wrong answer, or nothing where it finds nothing to change. A `tamper` of this name goes first. */
function inAnswers<Key extends Question>(
  name: string,
  question: Key,
  change: (answer: AnswerTo<Key>, input: Asked) => AnswerTo<Key> | undefined | false,
  needs?: "missing" | "unknown",
): BinaryControl {
  return {
    name,
    plant(ports, fired, target) {
      if (target.binding.tamper?.[name]) return tampered(name).plant(ports, fired, target);
      const answer = (asked: string, truth: unknown, input: unknown): unknown => {
        const { source } = input as Asked;
        // A fault that the binding lets pass, or only warn, would prove nothing of the check.
        const isJudged = !source.guessed && (!needs || (source[needs] ?? "fail") === "fail");
        const wrong = asked === question && isJudged && change(truth as AnswerTo<Key>, input as Asked);
        if (wrong === undefined || wrong === false) return truth;
        fired();
        return wrong;
      };
      return { ...ports, answer };
    },
  };
}

function changing<Row>(
  rows: Row[],
  isIt: (row: Row, index: number) => unknown,
  change: (row: Row) => Row | Row[],
): Row[] | undefined {
  const index = rows.findIndex(isIt);
  return index < 0 ? undefined : rows.flatMap((row, place) => (place === index ? change(row) : row));
}

function without<Row>(rows: Row[], isIt: (row: Row) => unknown): Row[] | false {
  return rows.some(isIt) && rows.filter((row) => !isIt(row));
}

function next(value: Integer | null | undefined): bigint {
  return (integerIn(value) ?? 0n) + 1n;
}

function moved<Row extends { address?: Integer | null }>(row: Row): Row {
  return { ...row, address: next(row.address) };
}

/** A field that the server leaves out cannot be made wrong. */
function placedAnd(isIt: (row: Named) => boolean): (row: Named & { address?: unknown }) => boolean {
  return (row) => row.address !== undefined && isIt(row);
}

/** Picks the rows of the first of the file's names that the server lists. */
function firstOf(rows: Named[], { slices: [binary] }: BinaryInput, truths: Named[]): (row: Named) => boolean {
  const bare = ({ name }: Named): string => `${name}`.replace(/^sym\.|@.*/g, "");
  const listed = new Set(rows.map(bare));
  const names = truths.flatMap(({ name }) => (name ? spellingsOf(binary, name) : []));
  const first = names.find((name) => listed.has(name));
  return (row) => bare(row) === first;
}

function inLines(name: string, change: (lines: Line[], machine: string) => Line[] | undefined | false): BinaryControl {
  return inAnswers(name, "disassemblers", (listing, input) => {
    const wrong = change(linesIn(input, listing), input.slices[0].machine);
    return wrong ? wrong.map((line) => ({ ...line, bytes: line.bytes.toString("hex") })) : undefined;
  });
}

export const flippedByte = inLines("flipped-byte", (lines) =>
  changing(
    lines,
    ({ bytes }) => bytes.length > 0,
    (line) => ({
      ...line,
      bytes: Buffer.from(line.bytes.map((byte, index) => (index === 0 ? byte ^ 1 : byte))),
    }),
  ),
);
export const droppedLine = inLines("dropped-line", (lines) => lines.length > 1 && lines.toSpliced(1, 1));

/** As a 32-bit decoder does with each REX prefix. */
export const wrongArchitecture = inLines("wrong-architecture", (lines) =>
  changing(
    lines,
    ({ address, bytes }, index) => (bytes.length || Number((lines[index + 1]?.address ?? 0n) - address)) > 1,
    ({ address, bytes, text }) => [
      { address, bytes: bytes.subarray(0, 1), text: "dec %eax" },
      { address: address + 1n, bytes: bytes.subarray(1), text: text || "nop" },
    ],
  ),
);
export const onlyNops = inLines(
  "only-nops",
  (lines, machine) =>
    lines.some(({ text }) => ["call", "jump", "return"].includes(readText(machine, text).flow)) &&
    lines.map((line) => ({ ...line, text: line.text && "nop" })),
);
export const wrongListedTarget = inLines("wrong-listed-target", (lines, machine) =>
  changing(
    lines,
    ({ text }) => readText(machine, text).flow === "call",
    (line) => ({ ...line, text: `call 0x${line.address.toString(16)}` }),
  ),
);

export const wrongExportSize = inAnswers("wrong-export-size", "symbols", (rows) =>
  changing(
    rows,
    ({ size }) => integerIn(size) !== undefined,
    (row) => ({ ...row, size: next(row.size) }),
  ),
);
export const roundedAddress = inAnswers("rounded-address", "symbols", (rows) =>
  changing(
    rows,
    ({ address }) => BigInt(Number(integerIn(address) ?? 0)) !== (integerIn(address) ?? 0n),
    (row) => ({ ...row, address: Number(row.address) }),
  ),
);
export const droppedExport = inAnswers(
  "dropped-export",
  "symbols",
  (rows, input) => {
    const certain = input.elf
      ?.exports()
      .filter(({ binding, version, optional }) => binding === "global" && !version?.needed && !optional);
    return without(rows, firstOf(rows, input, certain ?? []));
  },
  "missing",
);

function certainExports({ slices: [binary] }: BinaryInput): Named[] {
  return binary.exports().filter(({ address, optional, doubtful }) => address !== null && !optional && !doubtful);
}

export const movedExport = inAnswers("moved-export", "symbols", (rows, input) =>
  changing(rows, placedAnd(firstOf(rows, input, certainExports(input))), moved),
);
export const lostExport = inAnswers(
  "lost-export",
  "symbols",
  (rows, input) => without(rows, firstOf(rows, input, certainExports(input))),
  "missing",
);

const isCode = ({ name }: Named): boolean => /(^\.|__)text$/.test(`${name}`);

export const movedSection = inAnswers("moved-section", "sections", (rows) => changing(rows, placedAnd(isCode), moved));
export const lostSection = inAnswers("lost-section", "sections", (rows) => without(rows, isCode), "missing");

export const lostImport = inAnswers(
  "lost-import",
  "imports",
  (rows, input) => {
    const certain = input.slices[0]
      .imports()
      .filter(({ optional, doubtful, delayed }) => !optional && !doubtful && !delayed);
    return without(rows, firstOf(rows, input, certain));
  },
  "missing",
);
export const inventedImport = inAnswers(
  "invented-import",
  "imports",
  (rows) => [...rows, { name: "never_imported", library: "libnever.so" }],
  "unknown",
);

export const movedFunction = inAnswers("moved-function", "functions", (rows, input) =>
  // By two, since on ARM an odd address is the same function's.
  changing(rows, placedAnd(firstOf(rows, input, input.slices[0].codeSymbols())), (row) => moved(moved(row))),
);
export const lostFunction = inAnswers(
  "lost-function",
  "functions",
  (rows, { slices: [binary] }) => {
    const lost = sizedFunctions(binary).at(-1);
    return (
      lost &&
      without(rows, ({ name, address }) =>
        address === undefined ? name === lost.name : [lost.address, lost.value].includes(integerIn(address) ?? -1n),
      )
    );
  },
  "missing",
);

export const stringsOffByOne = inAnswers(
  "strings-off-by-one",
  "strings",
  (rows) =>
    rows.some(({ offset, address }) => (offset ?? address) !== undefined) &&
    rows.map((row) =>
      integerIn(row.offset) === undefined ? moved(row) : { text: row.text, offset: next(row.offset) },
    ),
);
export const inventedString = inAnswers(
  "invented-string",
  "strings",
  (rows) =>
    changing(
      rows,
      ({ text }) => text,
      (row) => ({ ...row, text: `never in ${row.text}` }),
    ),
  "unknown",
);

/** No range that the gate asks for is longer. */
const bytesOf = (answer: string): Buffer => bytesOfAnswer(answer, LONGEST_RANGE) ?? Buffer.alloc(0);

export const bytesOffByOne = inAnswers(
  "bytes-off-by-one",
  "readBytes",
  (answer) => bytesOf(answer).some(Boolean) && `${bytesOf(answer).toString("hex", 1)}00`,
);
export const zerosReadAsFf = inAnswers(
  "zeros-read-as-ff",
  "readBytes",
  (answer) => !bytesOf(answer).some(Boolean) && "ff".repeat(LONGEST_RANGE),
);

export const wrongFileInfo = inAnswers("wrong-file-info", "fileInfo", (facts, { container, slices }) => {
  const wrong: ReportedFile = {
    ...{ sha256: "0".repeat(64), sha1: "0".repeat(40), md5: "0".repeat(32), size: 1, entry: 1 },
    format: container === "elf" ? "PE" : "ELF",
    architecture: slices[0].machine === "mips" ? "x86" : "mips",
  };
  const stated = Object.entries(wrong).filter(([field]) => at(facts, field) !== undefined);
  return stated.length > 0 && Object.fromEntries(stated);
});

export const remembersFormerFile: BinaryControl = {
  name: "remembers-former-file",
  plant(ports, fired) {
    const firsts = new Map<unknown, unknown>();
    const answer = (_question: string, truth: unknown, input: unknown): unknown => {
      const { ask } = (input as Asked).source;
      if (firsts.has(ask)) fired();
      else firsts.set(ask, truth);
      return firsts.get(ask);
    };
    return { ...ports, answer };
  },
};

export const wrongCallTarget = inAnswers(
  "wrong-call-target",
  "calls",
  (rows) => rows.length > 0 && rows.map((row) => ({ ...row, to: next(row.to) })),
);
export const lostCall = inAnswers(
  "lost-call",
  "calls",
  (rows, { elf }) => elf && rows.length > 0 && rows.slice(1),
  "missing",
);

function inPackages(
  inventory: ReportedInventory | null,
  isIt: (row: ReportedPackage) => unknown,
  change: (row: ReportedPackage) => ReportedPackage | [],
): ReportedInventory | undefined {
  const packages = changing(inventory?.packages ?? [], isIt, change);
  return packages && { ...inventory, packages };
}

export const droppedPackage = inAnswers(
  "dropped-package",
  "inventory",
  (inventory) =>
    inPackages(
      inventory,
      (row) => row === inventory?.packages.at(-1),
      () => [],
    ),
  "missing",
);
export const droppedEdge = inAnswers("dropped-edge", "inventory", (inventory) =>
  inventory?.edges?.length
    ? { ...inventory, edges: inventory.edges.slice(1) }
    : inPackages(
        inventory,
        (row) => row.dependencies?.length,
        (row) => ({ ...row, dependencies: row.dependencies?.slice(1) }),
      ),
);
export const guessedKind = inAnswers("guessed-kind", "inventory", (inventory) => {
  const givesKinds = inventory?.packages.some(({ kind }) => kind !== undefined);
  return inPackages(
    inventory,
    ({ kind }) => givesKinds && !kind,
    (row) => ({ ...row, kind: "runtime" }),
  );
});
export const inventedInventory = inAnswers(
  "invented-inventory",
  "inventory",
  (inventory) => !inventory && { packages: [] },
);

export const lostModule = inAnswers(
  "lost-module",
  "goModules",
  (build) => (build?.dependencies.length ? { ...build, dependencies: build.dependencies.slice(1) } : undefined),
  "missing",
);
export const wrongGoVersion = inAnswers("wrong-go-version", "goModules", (build) =>
  build?.goVersion ? { ...build, goVersion: "go1.0" } : undefined,
);
export const inventedBuildInfo = inAnswers(
  "invented-build-info",
  "goModules",
  (build) => !build && { goVersion: "go1.0", dependencies: [] },
);
