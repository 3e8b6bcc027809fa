// Ghidra, angr and Binary Ninja load a position-independent ELF file at an address of their own.
import type { DescribedQuestion } from "../../../contracts/binary/description.js";
import type { JsonObject } from "../../../contracts/core/json.js";
import { answerIn, shifted } from "../../../engine/binding/answers.js";
import { hex } from "../../../oracles/fields.js";
import { compareList, type ListQuestion } from "../compare/lists.js";
import { isMissing } from "../compare/strictness.js";
import type { Attempt, Inferred } from "./attempt.js";

const USUAL_ADDRESSES = [0x10_0000n, 0x40_0000n, 0x1_0000n];
const PLACED_LISTS = ["sections", "symbols", "functions"];

/**
 * The address, if one makes a position-independent file's rows right. A list counts only if its addresses are right as
 * they are in a file that cannot move, since otherwise they are just wrong.
 */
export function loadAddressOf(attempts: Attempt[], inFixedFile: Inferred[]): string | undefined {
  const lists = inFixedFile.filter(
    ({ question, described }) => PLACED_LISTS.includes(question) && !described.guessed && hasAddress(described),
  );
  const movable = attempts.filter(({ input, fault }) => input.elf?.type === "shared" && !fault);
  for (const { question, described } of lists) {
    const attempt = movable.find(({ call }) => call.tool === described.tool);
    if (!attempt) continue;
    const rows = answerIn(question, described, attempt.replies, "elf") as JsonObject[];
    const wrongUnder = (shift: bigint): number =>
      compareList(
        question as ListQuestion,
        attempt.input,
        rows.map((row) => shifted(row, -shift)),
        described,
      ).mistakes.filter((one) => !isMissing(one)).length;
    if (wrongUnder(0n) <= rows.length / 2) return undefined;
    const found = USUAL_ADDRESSES.find((shift) => wrongUnder(shift) < rows.length / 4);
    if (found) return hex(found);
  }
  return undefined;
}

function hasAddress({ fields, line }: DescribedQuestion): boolean {
  return fields?.address !== undefined || Boolean(line?.includes("{address}"));
}
