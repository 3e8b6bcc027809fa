// Listings and hex dumps in the forms of Capstone, radare2, IDA and Ghidra, whose bytes are in the file's order.
import { stripVTControlCharacters } from "node:util";
import type { ListingRow } from "./parse.js";

const LONGEST_LINE = 1000;
/** Any arrows or table borders, a segment's name, the address, and a label. */
const ADDRESSED =
  /^[^\w;#]{0,40}(?:[\w.]{1,20}:(?=[\da-f]{4}))?(?:0x([\da-f]{1,16})|([\da-f]{4,16}|[\da-f]{1,3}(?=:)))(?![\w.])(?: <[^<>]{0,200}>)?[:|]?[\s|]+(\S.*)/i;
const BYTES = /^(?:[\da-f]{2})+$/i;
/** radare2 shortens the bytes of a long instruction. */
const SHORTENED_BYTES = /^[\da-f]{8,}\.+$/i;

function addressedLines(text: string): { address: bigint; rest: string }[] {
  return stripVTControlCharacters(text)
    .split("\n")
    .flatMap((line) => {
      const [, prefixed, bare, rest] = ADDRESSED.exec(line.slice(0, LONGEST_LINE)) ?? [];
      return rest ? { address: BigInt(`0x${prefixed ?? bare}`), rest: rest.trimEnd() } : [];
    });
}

/** Each line that has an address and an instruction. `bytes` is empty where the line has none. */
export function looseRows(text: string): ListingRow[] {
  const rows = new Map<bigint, ListingRow>();
  for (const { address, rest } of addressedLines(text)) {
    const words = rest.split(/[\s|]+/);
    // `fadd` is the one mnemonic that is also whole bytes.
    const count = words.findIndex((word) => !BYTES.test(word) || /^fadd$/i.test(word));
    const instruction = words
      .slice(count + Number(SHORTENED_BYTES.test(words[count] ?? "")))
      .join(" ")
      .trim();
    const isInstruction =
      count >= 0 && /^[a-z.(]/i.test(instruction) && !/^\S+:$|^\S+ (proc|endp)\b|\(.*\);$/.test(instruction);
    if (isInstruction) rows.set(address, { address, bytes: words.slice(0, count).join(""), text: instruction });
  }
  return [...rows.values()];
}

/** The first `length` bytes of a dump whose lines have an address, hex, and perhaps the same bytes as text. */
export function bytesInDump(text: string, length: number): Buffer | undefined {
  const lines = addressedLines(text).filter(({ rest }) => BYTES.test(rest.split(/\s/, 1)[0] ?? ""));
  const pieces = lines.map(({ address, rest }, index) => {
    const words = rest.split(/\s+/);
    const count = words.findIndex((word) => !BYTES.test(word));
    // The text beside the bytes may look like hex, so a line ends where the next begins.
    const width = Number((lines[index + 1]?.address ?? address + BigInt(length)) - address);
    return Buffer.from(words.slice(0, count < 0 ? undefined : count).join(""), "hex").subarray(0, Math.max(width, 0));
  });
  return lines.length > 0 ? Buffer.concat(pieces).subarray(0, length) : undefined;
}
