/** An address, then the first byte of an instruction: in objdump's form or GDB's, plain or inside an MI record. */
const FIRST_BYTE = /([0-9a-f](?: <\+\d{1,10}>)?:(?:\t|\\t)[0-9a-f])([0-9a-f])/;

/** The listing with one printed byte changed. Other text comes back as it was. */
export function withFlippedByte(listing: string): string {
  return listing.replace(FIRST_BYTE, (_, before, digit) => before + (Number.parseInt(digit, 16) ^ 1).toString(16));
}

/** The listing without its second line of bytes, which leaves a gap. */
export function withoutOneLine(listing: string): string {
  const lines = listing.split("\n");
  const second = lines.flatMap((line, index) => (FIRST_BYTE.test(line) ? [index] : []))[1];
  return second === undefined ? listing : lines.toSpliced(second, 1).join("\n");
}
