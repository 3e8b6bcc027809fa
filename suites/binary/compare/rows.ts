import { createHash } from "node:crypto";
import type { Integer } from "../../../contracts/binary/answers.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { type Finding, judged, type Outcome } from "../../../contracts/core/outcome.js";
import { counted } from "../../../contracts/core/wording.js";
import { hex } from "../../../oracles/fields.js";

/** A finding that does not know its subject yet. */
export type Mistake = Omit<Finding, "subject"> & { code: string };

/** One row of a table: what it is known by, and what is said of it. */
export type Row = [name: string, facts: string];

const LISTED_MISTAKES = 20;

/** Compares two tables in any order. A name that the file has twice must be reported twice. */
export function compareRows(noun: string, truth: Row[], reported: Row[]): Mistake[] {
  const [inFile, told] = [factsByName(truth), factsByName(reported)];
  return [...new Set([...inFile.keys(), ...told.keys()])].flatMap((name) => {
    const [expected, actual] = [inFile.get(name), told.get(name)];
    if (JSON.stringify(expected) === JSON.stringify(actual)) return [];
    const kind = expected && actual ? "wrong" : expected ? "missing" : "invented";
    const [has, reports] = [expected, actual].map((facts) => facts?.join(" and ") ?? "nothing");
    const message = `for ${excerpt(name)} the file has ${has} and the server reports ${reports}`;
    return { code: `${kind}-${noun}`, signature: name, message, expected, actual };
  });
}

function factsByName(rows: Row[]): Map<string, string[]> {
  const groups = groupBy(rows, ([name]) => name);
  return new Map([...groups].map(([name, group]) => [name, group.map(([, facts]) => facts).sort()]));
}

/** A finding for each of the first mistakes. One more stands for the rest, and its signature changes when they do. */
export function findingsOf(subject: string, mistakes: Mistake[]): Finding[] {
  const failuresFirst = mistakes.toSorted(
    (one, other) => Number(Boolean(one.severity)) - Number(Boolean(other.severity)),
  );
  const findings = failuresFirst.slice(0, LISTED_MISTAKES).map((mistake) => ({ subject, ...mistake }));
  const rest = failuresFirst.slice(LISTED_MISTAKES);
  if (rest.length === 0) return findings;
  const identities = rest.map(({ code, signature }) => `${code} ${signature}`).sort();
  const signature = createHash("sha256").update(JSON.stringify(identities)).digest("hex").slice(0, 12);
  const severity = rest.every((mistake) => mistake.severity === "warn") ? "warn" : undefined;
  const message = `the answer has ${counted(rest.length, "more mistake")}`;
  return [...findings, { code: "more-mistakes", subject, signature, message, severity }];
}

/** Many sound tools find nothing in a file with no section table, so the rows that an empty answer lacks only warn. */
export function emptyWithoutSectionTable(subject: string, outcome: Outcome): Outcome {
  const message =
    "the server lists nothing for a file with no section table, which the dynamic linker reads all the same";
  const advice = "Read the tables through the dynamic segment, as `readelf -D` does, or refuse such a file.";
  const isWrong = outcome.findings.length > 0;
  return judged(
    outcome.compared,
    isWrong && { code: "empty-without-sections", subject, message, advice, severity: "warn" },
  );
}

/** Undefined for whatever is no integer. */
export function integerIn(value: unknown): bigint | undefined {
  const isInteger =
    typeof value === "bigint" ||
    Number.isInteger(value) ||
    (typeof value === "string" && /^(0x[\da-f]+|\d+)$/i.test(value));
  return isInteger ? BigInt(value as Integer) : undefined;
}

/** Whatever is no integer keeps its own text, which equals no true value. */
export function spelled(value: unknown, format: (integer: bigint) => string): string {
  const integer = integerIn(value);
  return integer === undefined ? `"${excerpt(value)}"` : format(integer);
}

/** As in "12 bytes at 0x40", with whichever of the two a row has. */
export function extentOf({ address, size }: { address?: unknown; size?: unknown }, withNeither: string): string {
  const parts = [
    size !== undefined && `${spelled(size, String)} bytes`,
    address !== undefined && spelled(address, hex),
  ];
  return parts.filter(Boolean).join(" at ") || withNeither;
}
