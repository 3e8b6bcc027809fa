import type { ReportedInstruction } from "../../../contracts/binary/answers.js";
import { type Disassembler, type FunctionPlace, type Source, sourcesOf } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import { isObject } from "../../../contracts/core/json.js";
import { combined, judgeEach, judgePart, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { bytesAt } from "../../../oracles/binary.js";
import { canDecode } from "../../../oracles/instructions/decode.js";
import { type ListingSource, looseRows, parseListing } from "../../../oracles/listing/index.js";
import { bytesIn } from "../compare/bytes.js";
import { judgeListedBytes } from "../compare/instructions.js";
import { integerIn } from "../compare/rows.js";
import { type BinaryInput, withFunctions } from "../inputs/inputs.js";
import { functionPlace } from "../inputs/places.js";
import { elfInputs } from "../inputs/questions.js";
import { requireProgram, whyDeclineCode, whyNotDisassembled } from "../inputs/skip-reasons.js";
import { judgeAnswer, judgeFiles, wrongShape } from "./asking.js";
import { aboutCapability } from "./capability.js";
import { reads } from "./support.js";

type Named = [name: string, disassemble: Disassembler];

/**
 * Asks each disassembler for each ELF input's functions, and judges the listings by the files' bytes.
 * A finding is about the disassembler's capability, unless another is `blamed`.
 */
export async function judgeListings(context: BinaryContext, disassemblers: Named[], blamed?: string): Promise<Outcome> {
  const inputs = withFunctions(await context.observe(elfInputs), context.settings);
  const judgeFile = (name: string, source: Source<Disassembler>, input: (typeof inputs)[number]): Promise<Outcome> => {
    const { elf, symbols } = input;
    const foreign = whyNotDisassembled(elf);
    if (foreign) throw new Skip(foreign);
    if (symbols.length === 0) throw new Skip("it has no function that binutils can select by name");
    return judgeEach(
      symbols,
      (symbol) => `${name} · ${symbol} · ${input.name}`,
      (symbol, subject) =>
        judgeListingOf(context, source, input, symbol, (listing, held) =>
          judgeListedBytes(subject, input, symbol, listing, held),
        ),
    );
  };
  return judgeDisassemblers(context, disassemblers, inputs, judgeFile, blamed);
}

export async function judgeDisassemblers<Input extends BinaryInput>(
  context: BinaryContext,
  disassemblers: Named[],
  inputs: Input[],
  judge: (name: string, source: Source<Disassembler>, input: Input) => Promise<Outcome>,
  blamed?: string,
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const [name, disassemble] of disassemblers) {
    // Several tools may share the containers among them.
    const sources = sourcesOf(disassemble);
    const isAsked = inputs.some(
      (input) => input.isNamed || sources.some((one) => reads(context.binding, "disassemblers", one, input)),
    );
    if (sources[0]?.tool && !isAsked && disassemblers.length > 1) continue;
    const outcome = await judgePart(name, () => {
      requireProgram(context, name);
      return judgeFiles(
        context,
        ["disassemblers", disassemble],
        inputs,
        (input, _, source) => judge(name, source, input),
        name,
      );
    });
    outcomes.push(aboutCapability(blamed ?? name, outcome));
  }
  return combined(outcomes);
}

export function judgeListingOf(
  context: BinaryContext,
  source: Source<Disassembler>,
  input: BinaryInput,
  symbol: string,
  judge: (listing: ListingSource, source: Source) => Outcome,
): Promise<Outcome> {
  const place = functionPlace(input, symbol);
  const mayDecline = whyDeclineCode(input, symbol, source);
  const read = (answer: string | ReportedInstruction[]): ListingSource => asListing(answer, input, place);
  return judgeAnswer(context, { question: "disassemblers", input, source, more: place, read, mayDecline }, judge);
}

/** Text stays text where it is in the form of binutils or GDB, which print several bytes as one number. */
export function asListing(
  answer: string | ReportedInstruction[],
  input: BinaryInput,
  { address }: FunctionPlace,
): ListingSource {
  if (typeof answer !== "string") return asRows(answer);
  const [binary] = input.slices;
  const rows = looseRows(answer);
  const strict = parseListing(answer).items.filter((item) => item.kind === "bytes");
  if (strict.length < rows.length / 2) return rows;
  const opening = bytesAt(binary, BigInt(address ?? 0), 15).toString("hex");
  const isInFileOrder = Boolean(rows[0]?.bytes) && opening.startsWith(rows[0]?.bytes.toLowerCase() ?? "");
  const isSpaced = strict.length >= rows.length && strict.every(({ groups }) => groups[0]?.length === 2);
  return canDecode(binary.machine) && isInFileOrder && !isSpaced ? rows : answer;
}

function asRows(answer: ReportedInstruction[]): ListingSource {
  const misshapen = (part: unknown): Error =>
    wrongShape("disassemblers", "text, or rows of { address, bytes?, text? } with bytes in hex", part);
  if (!Array.isArray(answer)) throw misshapen(answer);
  return answer.map((row) => {
    const address = isObject(row) ? integerIn(row.address) : undefined;
    const bytes = address === undefined ? undefined : bytesIn(`${row.bytes ?? ""}`);
    if (address === undefined || !bytes) throw misshapen(row);
    return { address, bytes: bytes.toString("hex"), text: `${row.text ?? ""}` };
  });
}
