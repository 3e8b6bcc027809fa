import type { ReportedCall } from "../../../contracts/binary/answers.js";
import { type Binary, bytesAt, type CodeSymbol, codeHolding } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { decode, type Instruction } from "../../../oracles/instructions/decode.js";
import { described } from "../../../oracles/instructions/judge.js";
import { reachable, runsOn } from "../../../oracles/instructions/reachable.js";
import { functionAround, sizedFunctions } from "./functions.js";
import type { Comparison } from "./match-rows.js";
import { kindest, type Reading } from "./readings.js";
import { type Mistake, spelled } from "./rows.js";

const LONGEST_INSTRUCTION = 15;
const OPENING_BYTES = 1024;

/** For an ambiguous name, any one function of that name will do. */
export function compareCalls(reading: Reading, name: string, reported: ReportedCall[]): Comparison {
  const symbols = reading.binary.codeSymbols();
  const named = symbols.filter((symbol) => symbol.name === name);
  // Otherwise a slice with nothing to compare would be the kindest reading of any answer.
  if (reading.binary.isSlice && named.length === 0)
    return { compared: 0, mistakes: [{ code: "invented-call", message: `this slice has no ${name}` }] };
  const functions = sizedFunctions(reading.binary, symbols).filter((other) => other.name.split(".")[0] !== name);
  return kindest(named, (symbol) => {
    const { binary, addressOf } = reading;
    const body = bodyOf(binary, symbol);
    const inBody = new Map(body.map((instruction) => [instruction.address, instruction]));
    const decodedEnd = symbol.address + BigInt(body.reduce((total, { length }) => total + length, 0));
    const jumpsOut = body.some(
      ({ flow, target }) => (flow === "jump" || flow === "branch") && !(target !== undefined && inBody.has(target)),
    );

    const wrong = reported.flatMap((row): Mistake | [] => {
      const [from, to] = [addressOf(row.from), addressOf(row.to)];
      const mistake = (code: string, truth: string): Mistake => ({
        code,
        signature: from === undefined ? spelled(row.from, hex) : distance(symbol, from),
        message: `at ${spelled(row.from, hex)} the server reports a call to ${spelled(row.to, hex)}, and ${truth}`,
      });
      if (from === undefined) return mistake("invented-call", "that is no address");
      const isDecoded = from >= symbol.address && from < decodedEnd;
      const instruction = isDecoded ? inBody.get(from) : instructionAt(binary, from);
      if (!instruction) return mistake("invented-call", "no instruction starts there");
      const { flow, target } = instruction;
      // Tools count a tail call as a call, and name the slot that an indirect call goes through.
      const isTrue = target === undefined ? flow === "call" || flow === "jump" : target === to;
      if (!isTrue)
        return mistake(flow === "call" ? "wrong-call" : "invented-call", `the file has ${described(instruction)}`);
      if (flow !== "call" && target !== undefined && target > symbol.address && target < decodedEnd)
        return mistake("invented-call", `the file has ${described(instruction)}, which stays inside the function`);
      const isOwn = symbol.size === undefined || (from >= symbol.address && from - symbol.address < symbol.size);
      if (isOwn) return [];
      const other = functionAround(functions, from);
      if (other) return mistake("invented-call", `that call is in ${other.name}`);
      // Code that no symbol covers may be this function's cold part, if any jump leads out of it.
      return jumpsOut ? [] : { ...mistake("call-outside", `that call lies outside ${name}`), severity: "warn" };
    });

    const listed = new Set(reported.map(({ from }) => addressOf(from)));
    // The server has evidently read the code of each call that it lists.
    const certain = reachable(
      body,
      body.filter(({ address }, index) => index === 0 || listed.has(address)),
    );
    const calls = body.filter(({ flow, target }) => flow === "call" && target !== undefined);
    const missing = calls
      .filter(({ address }) => !listed.has(address))
      .map(
        (call): Mistake => ({
          code: "missing-call",
          signature: distance(symbol, call.address),
          message: `at ${hex(call.address)} the file has ${described(call)}, and the server leaves it out`,
          // Analysis can miss code that only a jump table or an exception leads to.
          severity: certain.has(call) ? undefined : "warn",
        }),
      );
    return { compared: reported.length + missing.length, mistakes: [...wrong, ...missing] };
  });
}

/** Where the file gives no size, only what runs first is sure to be the function's. */
function bodyOf(binary: Binary, { address, size }: CodeSymbol): Instruction[] {
  const instructions = decode(binary.machine, bytesAt(binary, address, size ?? OPENING_BYTES), address);
  return size === undefined ? instructions.slice(0, instructions.findIndex((one) => !runsOn(one)) + 1) : instructions;
}

function instructionAt(binary: Binary, address: bigint): Instruction | undefined {
  if (!codeHolding(binary, address) || (binary.machine === "aarch64" && address % 4n !== 0n)) return undefined;
  return decode(binary.machine, bytesAt(binary, address, LONGEST_INSTRUCTION), address)[0];
}

export function distance({ address }: Pick<CodeSymbol, "address">, place: bigint): string {
  return place < address ? `${place - address}` : `+${place - address}`;
}
