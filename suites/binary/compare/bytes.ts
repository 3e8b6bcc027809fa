import { excerpt } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import { type Binary, bytesAt } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { bytesInDump } from "../../../oracles/listing/index.js";
import { byteCount, spaced } from "../../../oracles/listing/verdict.js";
import type { Range } from "../inputs/places.js";

/** Hex with or without `0x` and separators. Undefined for any other text. */
export function bytesIn(text: string): Buffer | undefined {
  const short = /0x([\da-f])\b/gi;
  const digits = text.replace(short, "0$1").replace(/0x|\\x|[\s,]/gi, "");
  return /^[\da-f]*$/i.test(digits) && digits.length % 2 === 0 ? Buffer.from(digits, "hex") : undefined;
}

/** The bytes of an answer, which is plain hex or a dump. A dump with no text beside it is hex too, only longer. */
export function bytesOfAnswer(answer: string, length: number): Buffer | undefined {
  const plain = bytesIn(answer);
  const hasAddresses = /^\s*(0x)?[\da-f]{5,16}:?\s/i.test(answer);
  return plain && (plain.length <= length || !hasAddresses) ? plain : (bytesInDump(answer, length) ?? plain);
}

export function judgeBytes(
  subject: string,
  slices: Binary[],
  { name, address, length }: Range,
  answer: string,
): Outcome {
  const reported = bytesOfAnswer(answer, length);
  if (name === "zeros") return judgeZeros(subject, address, reported ?? Buffer.alloc(0));
  const truths = slices.map((slice) => bytesAt(slice, address, length));
  if (reported && truths.some((truth) => truth.length > 0 && truth.equals(reported))) return judged(length);
  const [expected, actual] = [spaced(truths[0]), reported ? spaced(reported) : excerpt(answer)];
  const isWhole = reported?.length === length;
  const first = isWhole ? reported.findIndex((byte, index) => byte !== truths[0]?.[index]) : 0;
  const told = reported ? byteCount(reported.length) : "text that is not hex";
  const message = isWhole
    ? `of the ${byteCount(length)} at ${hex(address)}, the server's first wrong one is at ${hex(address + BigInt(first))}`
    : `asked for ${byteCount(length)} at ${hex(address)}, the server gives ${told}`;
  return judged(length, {
    code: isWhole ? "wrong-bytes" : "wrong-length",
    subject,
    signature: name,
    message,
    expected,
    actual,
  });
}

/** The file has no bytes there, so an answer with none is as good as a refusal. */
function judgeZeros(subject: string, address: bigint, reported: Buffer): Outcome {
  return judged(
    reported.length,
    reported.some(Boolean) && {
      code: "wrong-bytes",
      subject,
      signature: "zeros",
      message: `the memory at ${hex(address)} is zero-filled, and the server reads ${spaced(reported.subarray(0, 8))} there`,
      advice: "Give zeros for memory that has no bytes in the file, or refuse to read it.",
      expected: spaced(Buffer.alloc(reported.length)),
      actual: spaced(reported),
    },
  );
}
