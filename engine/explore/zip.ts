import { crc32 } from "node:zlib";

/** The first day that the format can hold, so that the bytes are the same on every day. */
const DATE = 0x21;

/** A ZIP archive of small texts, stored without compression. */
export function zipOf(files: Record<string, string>): Buffer {
  const entries: Buffer[] = [];
  const directory: Buffer[] = [];
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const header = [shorts(20, 0, 0, 0, DATE), longs(crc32(data), data.length, data.length), shorts(name.length, 0)];
    const offset = Buffer.concat(entries).length;
    entries.push(longs(0x04034b50), ...header, name, data);
    directory.push(longs(0x02014b50), shorts(20), ...header, shorts(0, 0, 0), longs(0, offset), name);
  }
  const [body, index] = [Buffer.concat(entries), Buffer.concat(directory)];
  const count = Object.keys(files).length;
  return Buffer.concat([
    body,
    index,
    longs(0x06054b50),
    shorts(0, 0, count, count),
    longs(index.length, body.length),
    shorts(0),
  ]);
}

function shorts(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value & 0xff, value >>> 8]));
}

function longs(...values: number[]): Buffer {
  return shorts(...values.flatMap((value) => [value & 0xffff, value >>> 16]));
}
