import { createHash } from "node:crypto";
import type { ReportedFile } from "../../../contracts/binary/answers.js";
import { excerpt } from "../../../contracts/core/json.js";
import { containersIn, machinesIn } from "../../../engine/guess/binary-replies.js";
import type { Binary } from "../../../oracles/binary.js";
import { type ByteSource, CONTAINER_NAMES } from "../../../oracles/byte-source.js";
import { hex } from "../../../oracles/fields.js";
import type { Comparison } from "./match-rows.js";
import { integerIn, type Mistake } from "./rows.js";

export type FileField = keyof ReportedFile;

/** What the file has, and whether a value says so. Undefined where either side states nothing that can be compared. */
type Fact = (value: unknown, slices: [Binary, ...Binary[]]) => { truth: string; isRight: boolean } | undefined;

const CHUNK = 2 ** 24;

function digestOf(source: ByteSource, algorithm: string): string {
  const hash = createHash(algorithm);
  for (let at = 0; at < source.size; at += CHUNK)
    hash.update(source.read(at, Math.min(CHUNK, source.size - at), "the file"));
  return hash.digest("hex");
}

function digest(algorithm: string): Fact {
  return (value, [{ source }]) => {
    const digits = /^(?:\w{3,6}[:-])?([\da-f]{8,128})$/i.exec(`${value}`)?.[1]?.toLowerCase();
    if (!digits) return undefined;
    const truth = digestOf(source, algorithm);
    return { truth, isRight: truth.startsWith(digits) };
  };
}

const FACTS: Record<FileField, Fact> = {
  sha256: digest("sha256"),
  sha1: digest("sha1"),
  md5: digest("md5"),
  size(value, [{ source, isSlice }]) {
    const size = integerIn(value);
    return size === undefined || isSlice
      ? undefined
      : { truth: `${source.size}`, isRight: size === BigInt(source.size) };
  },
  format(value, [{ container }]) {
    const named = containersIn(`${value}`);
    return named.length === 0 ? undefined : { truth: CONTAINER_NAMES[container], isRight: named.includes(container) };
  },
  architecture(value, slices) {
    const [named, machines] = [machinesIn(`${value}`), slices.map(({ machine }) => machine)];
    // We have no words for some machines.
    if (named.length === 0 || machines.some((machine) => machinesIn(machine).length === 0)) return undefined;
    return { truth: machines.join(" and "), isRight: machines.some((machine) => named.includes(machine)) };
  },
  entry(value, slices) {
    const [given, entry] = [integerIn(value), slices[0].entry];
    if (given === undefined || entry === undefined) return undefined;
    return { truth: hex(entry), isRight: slices.some((slice) => entrySpellings(slice).includes(given)) };
  },
};

/** PE and Mach-O store it from the image's start, and on ARM its lowest bit only says Thumb. */
function entrySpellings({ entry, container, machine, imageBase, mappings }: Binary): bigint[] {
  if (entry === undefined) return [];
  const base = container === "macho" ? (mappings[0]?.address ?? 0n) : imageBase;
  return [entry, entry - base, ...(machine === "arm" ? [entry & ~1n] : [])];
}

export function compareFileInfo(slices: [Binary, ...Binary[]], reported: ReportedFile): Comparison {
  const verdicts = (Object.keys(FACTS) as FileField[]).flatMap((field) => {
    const verdict = reported[field] === undefined ? undefined : FACTS[field](reported[field], slices);
    return verdict ? { field, ...verdict } : [];
  });
  const mistakes = verdicts
    .filter(({ isRight }) => !isRight)
    .map(({ field, truth }): Mistake => {
      const actual = excerpt(`${reported[field]}`);
      const message = `the file's ${field === "entry" ? "entry point" : field} is ${truth}, and the server reports ${actual}`;
      return { code: "wrong-file-info", signature: field, message, expected: truth, actual };
    });
  return { compared: verdicts.length, mistakes };
}
