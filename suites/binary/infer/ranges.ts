// Finds the tools that disassemble a function, list its calls, or read bytes.
import type { ReportedCall, ReportedInstruction } from "../../../contracts/binary/answers.js";
import type { RowLayout } from "../../../contracts/binary/description.js";
import { pointerTo } from "../../../contracts/core/json.js";
import { BindingError } from "../../../contracts/core/outcome.js";
import { answerIn } from "../../../engine/binding/answers.js";
import { placeholdersOf } from "../../../engine/binding/arguments.js";
import { bodyOf, decoded, scalarsIn } from "../../../engine/binding/rows.js";
import { guessRowField } from "../../../engine/guess/binary-replies.js";
import { guessRangeQuestion, isPlainlyNamed } from "../../../engine/guess/binary-tools.js";
import { bytesAt } from "../../../oracles/binary.js";
import type { Instruction } from "../../../oracles/instructions/decode.js";
import { asListing } from "../ask/listings.js";
import { bytesIn, bytesOfAnswer } from "../compare/bytes.js";
import { instructionsOf } from "../compare/functions.js";
import { linesIn } from "../compare/instructions.js";
import { integerIn } from "../compare/rows.js";
import { functionPlace } from "../inputs/places.js";
import { assumesMachine, mayFilter } from "./arguments.js";
import { type Attempt, describedBy, type Inferred, type Samples } from "./attempt.js";
import { missingRuleByWords } from "./completeness.js";
import { cellsOf, jsonTables, keyOf, layoutOf, ownColumns, proseTables, type Table } from "./tables.js";

/** A way to read the reply, and the share of the truth that it finds there. */
interface Reading {
  layout: RowLayout;
  share: number;
}

/** The function that a sample asked about. */
interface Truth {
  bytes: Buffer;
  instructions: Instruction[];
  /** What a tool may take off the file's addresses. */
  shifts: bigint[];
}

export function inferRange(samples: Samples): Inferred | undefined {
  const { signature, input } = samples[0];
  const named = guessRangeQuestion(signature.tool).value;
  const readers = { disassemblers: listingReadings, readBytes: byteReadings, calls: callReadings };
  const questions = (["disassemblers", "readBytes", "calls"] as const).filter(
    (question) => (named ?? question) === question,
  );
  for (const question of questions) {
    const [best] = samples
      .flatMap((sample) => readers[question](sample, truthOf(sample)))
      .sort((one, other) => other.share - one.share);
    const isConfirmed = best !== undefined && best.share >= 0.5;
    if (!best || !(isConfirmed || named)) continue;
    const machines = question === "disassemblers" && assumesMachine(signature) ? [input.slices[0].machine] : undefined;
    const rule = question === "calls" ? missingRuleByWords(samples, isPlainlyNamed(signature.tool)) : {};
    const missing = question === "disassemblers" ? missingCode(samples[0], best.layout) : rule.missing;
    return {
      question,
      described: describedBy(samples, { ...best.layout, machines, missing, guessed: isConfirmed ? undefined : true }),
    };
  }
  return undefined;
}

function truthOf({ input, call }: Attempt): Truth {
  const [binary] = input.slices;
  const place = functionPlace(input, input.symbols[0] ?? "");
  const [address, size] = [BigInt(place.address ?? 0), place.length ?? 0];
  const offsets = (["offset", "sectionOffset"] as const).filter((name) => placeholdersOf(call).includes(name));
  const shifts = [0n, binary.imageBase, ...offsets.flatMap((name) => [address - BigInt(place[name] ?? 0), address])];
  return { bytes: bytesAt(binary, address, size), instructions: instructionsOf(binary, { address, size }), shifts };
}

/** The share of some addresses that are among the values, under the best of the shifts. */
function shareAmong(addresses: bigint[], values: unknown[], { shifts }: Truth): number {
  const given = new Set(values.map(integerIn));
  return (
    Math.max(...shifts.map((shift) => addresses.filter((address) => given.has(address - shift)).length)) /
    (addresses.length || 1)
  );
}

/** The reply's prose, and each text in its JSON. */
function textLayouts({ replies }: Attempt, field: string): RowLayout[] {
  const { json, prose } = bodyOf(replies[0] as Attempt["replies"][0]);
  const texts = scalarsIn(json).filter(({ value }) => typeof value === "string");
  return [...(prose ? [{}] : []), ...texts.map(({ path }) => ({ fields: { [field]: pointerTo(path) } }))];
}

/** The column, with its radix, that holds most of these addresses. */
function addressColumn(
  table: Table,
  { replies }: Attempt,
  addresses: bigint[],
  truth: Truth,
  taken?: string,
): { column: string; isHex: boolean; share: number } | undefined {
  const rows = cellsOf(table, replies);
  const choices = ownColumns(table)
    .filter((column) => column !== taken)
    .flatMap((column) =>
      [false, true].map((isHex) => {
        const values = rows.map((row) => decoded(row(column), "value", { hex: isHex ? ["value"] : [] }));
        return {
          column,
          isHex,
          share: values.some((value) => integerIn(value) !== undefined) ? shareAmong(addresses, values, truth) : -1,
        };
      }),
    );
  return choices.filter(({ share }) => share >= 0).sort((one, other) => other.share - one.share)[0];
}

function listingReadings(sample: Attempt, truth: Truth): Reading[] {
  const { input, replies } = sample;
  const starts = truth.instructions.map(({ address }) => address);
  const tables = jsonTables(replies.slice(0, 1)).flatMap((table): RowLayout | [] => {
    if (table.columns.includes(".") && !table.columns.includes("#")) return layoutOf(table, { text: "." });
    const address = addressColumn(table, sample, starts, truth);
    const rows = cellsOf(table, replies).slice(0, starts.length);
    const columnOf = (fits: (text: string) => boolean, ...others: unknown[]): string | undefined =>
      table.columns.find(
        (column) =>
          ![address?.column, ...others].includes(column) &&
          rows.every((row) => fits(`${decoded(row(column), "bytes", {}) ?? ""}`)),
      );
    const isBytes = (column: string): boolean =>
      /byte|hex|opcode|raw|encoding/i.test(keyOf(table, column)) &&
      rows.every((row) => typeof row(column) !== "number" && bytesIn(`${decoded(row(column), "bytes", {})}`)?.length);
    const bytes = table.columns.find(isBytes);
    const named = table.columns.find(
      (column) =>
        /^(mnemonic|mnem|text|instruction|insn|asm|assembly|disasm|disassembly|opcode)$/i.test(keyOf(table, column)) &&
        column !== bytes,
    );
    const text = named ?? columnOf((one) => /^[a-z]/i.test(one), bytes);
    const operands = /^mnem/i.test(text ?? "")
      ? table.columns.find((column) => /^(op_?str|operands|ops|args)$/i.test(column))
      : undefined;
    if (!address || !text) return [];
    const columns = { address: address.column, text, ...(bytes && { bytes }), ...(operands && { operands }) };
    return layoutOf(table, columns, address.isHex ? ["address"] : []);
  });
  return [...tables, ...textLayouts(sample, "text")].flatMap((layout) => {
    try {
      const lines = linesIn(input, listingOf(sample, layout));
      return lines.length > 1
        ? {
            layout,
            share: shareAmong(
              starts,
              lines.map(({ address }) => address),
              truth,
            ),
          }
        : [];
    } catch (error) {
      if (error instanceof BindingError) return [];
      throw error;
    }
  });
}

function listingOf({ input, replies }: Attempt, layout: RowLayout): ReturnType<typeof asListing> {
  const answer = answerIn("disassemblers", layout, replies, input.container) as string | ReportedInstruction[];
  return asListing(answer, input, functionPlace(input, input.symbols[0] ?? ""));
}

/** binutils and GDB show all of a function. An engine leaves out what its analysis does not reach. */
function missingCode(sample: Attempt, layout: RowLayout): "warn" | undefined {
  const isWhole = placeholdersOf(sample.call).includes("symbol") && !mayFilter(sample.signature);
  return isWhole && typeof listingOf(sample, layout) === "string" ? undefined : "warn";
}

function byteReadings(sample: Attempt, { bytes }: Truth): Reading[] {
  const { call, replies, input } = sample;
  if (!placeholdersOf(call).some((name) => name === "length" || name === "end")) return [];
  const texts = textLayouts(sample, "bytes");
  const lists = jsonTables(replies).map(({ layout }) => ({ fields: { bytes: layout.rows?.slice(0, -2) || "." } }));
  const encoded = texts.flatMap((layout) => (layout.fields ? { ...layout, base64: ["bytes"] } : []));
  return [...texts, ...lists, ...encoded].flatMap((layout) => {
    const read = bytesOfAnswer(`${answerIn("readBytes", layout, replies, input.container)}`, bytes.length);
    if (!read || Math.abs(read.length - bytes.length) > bytes.length / 2) return [];
    return { layout, share: bytes.filter((byte, index) => byte === read[index]).length / bytes.length };
  });
}

function callReadings(sample: Attempt, truth: Truth): Reading[] {
  const calls = truth.instructions.filter(({ flow, target }) => flow === "call" && target !== undefined);
  const [sites, targets] = [calls.map(({ address }) => address), calls.map(({ target = 0n }) => target)];
  const isSite = (word: string): boolean => shareAmong(sites, [word, `0x${word}`], truth) > 0;
  const { replies, input } = sample;
  return [...jsonTables(replies.slice(0, 1)), ...proseTables(replies.slice(0, 1), { isWord: isSite })].flatMap(
    (table) => {
      const from = addressColumn(table, sample, sites, truth);
      const to = addressColumn(table, sample, targets, truth, from?.column);
      if (!from || !to) return [];
      const isNamedSo =
        guessRowField(keyOf(table, from.column)).value === "from" &&
        guessRowField(keyOf(table, to.column)).value === "to";
      const hex = [...(from.isHex ? ["from"] : []), ...(to.isHex ? ["to"] : [])];
      const layout = layoutOf(table, { from: from.column, to: to.column }, hex);
      // A table of all references, or of all instructions, has many rows that are no calls.
      const rows = answerIn("calls", layout, replies, input.container) as ReportedCall[];
      const share = rows.length > 2 * calls.length ? 0 : Math.min(from.share, to.share);
      return share >= 0.5 || isNamedSo ? { layout, share } : [];
    },
  );
}
