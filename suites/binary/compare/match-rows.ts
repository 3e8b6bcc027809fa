import { excerpt } from "../../../contracts/core/json.js";
import { counted } from "../../../contracts/core/wording.js";
import type { Mistake } from "./rows.js";

export interface Comparison {
  compared: number;
  mistakes: Mistake[];
}

type Kind = "delayed" | "forwarded" | "nameless";

/** A row of the file, with all the ways in which a sound tool may report it. */
export interface Expected<Reported> {
  name: string;
  /** What it may be listed under. */
  keys: string[];
  facts: string;
  fits(row: Reported): boolean;
  /** Whether a row under no known key may be this one. */
  mayBe?(row: Reported): boolean;
  optional?: boolean;
  /** Some tools list no row of these kinds. A server that lists one must list them all. */
  kinds?: (Kind | false | undefined)[];
}

export interface Table<Reported> {
  noun: string;
  expected: Expected<Reported>[];
  keyOf(row: Reported): string;
  factsOf(row: Reported): string;
  /** A true row may come twice. */
  mayRepeat?: boolean;
}

/** Pairs each reported row with one of the file's, in any order. */
export function matchRows<Reported>(table: Table<Reported>, reported: Reported[]): Comparison {
  const { noun, expected, keyOf, factsOf, mayRepeat } = table;
  const byKey = new Map<string, Expected<Reported>[]>();
  for (const truth of expected) {
    for (const key of new Set(truth.keys)) if (!byKey.get(key)?.push(truth)) byKey.set(key, [truth]);
  }
  const listed = new Set<Expected<Reported>>();
  const claim = (
    candidates: Expected<Reported>[],
    isIt: (truth: Expected<Reported>) => unknown,
  ): Expected<Reported> | undefined => {
    const truth = candidates.find((candidate) => !listed.has(candidate) && isIt(candidate));
    if (truth) listed.add(truth);
    return truth;
  };
  const adoptive = expected.filter(({ mayBe }) => mayBe);
  // True rows go first, so that a wrong one never takes their place.
  const doubtful = reported.filter((row) => !claim(byKey.get(keyOf(row)) ?? [], (truth) => truth.fits(row)));
  const mistakes = doubtful.flatMap((row): Mistake | [] => {
    const [key, actual] = [keyOf(row), factsOf(row)];
    const candidates = byKey.get(key);
    if (!candidates && claim(adoptive, (truth) => truth.mayBe?.(row))) return [];
    const isTrue = candidates?.some((truth) => truth.fits(row));
    if (isTrue && mayRepeat) return [];
    const truth = !isTrue && candidates && (claim(candidates, () => true) ?? candidates[0]);
    if (!truth) {
      const message = `the server reports ${excerpt(key)} (${actual})${candidates ? " once too often" : `, and the file has no such ${noun}`}`;
      return { code: `invented-${noun}`, signature: key, message, actual };
    }
    const message = `for ${excerpt(truth.name)} the file has ${truth.facts} and the server reports ${actual}`;
    return { code: `wrong-${noun}`, signature: truth.name, message, expected: truth.facts, actual };
  });
  const missing = missingRows(noun, expected, listed);
  return { compared: reported.length + missing.length, mistakes: [...mistakes, ...missing] };
}

function missingRows<Reported>(
  noun: string,
  expected: Expected<Reported>[],
  listed: Set<Expected<Reported>>,
): Mistake[] {
  const listedKinds = new Set([...listed].flatMap(({ kinds = [] }) => kinds));
  const unlistedKinds = ({ kinds = [] }: Expected<Reported>): Kind[] =>
    kinds.flatMap((kind) => (kind && !listedKinds.has(kind) ? kind : []));
  const absent = expected.filter((truth) => !listed.has(truth) && !truth.optional);
  const mistakes = absent
    .filter((truth) => unlistedKinds(truth).length === 0)
    .map(({ name, facts }): Mistake => {
      const message = `the file has ${excerpt(name)} (${facts}), and the server leaves it out`;
      return { code: `missing-${noun}`, signature: name, message, expected: facts };
    });
  const nameless = absent.filter((truth) => unlistedKinds(truth).join() === "nameless").length;
  if (nameless === 0) return mistakes;
  const message = `the server leaves out the ${counted(nameless, noun)} that the file has only an ordinal for`;
  return [...mistakes, { code: `no-${noun}-by-ordinal`, message, severity: "warn" }];
}
