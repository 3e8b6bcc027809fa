import { sum } from "../../contracts/core/lists.js";

/** Runs are taken to agree by chance where that is more likely than this. */
const BY_CHANCE = 0.01;

/** A random value of this many characters does not come twice. */
const LONG_ENOUGH = 6;

/** As a token of a text, or with its type before it. */
const ZERO = /^(number )?0(\.0+)?[a-zµ]{0,2}$/;
/** It has a fraction or a unit, which a count has not. */
const MEASURE = /^(number )?\d{1,4}(\.\d+[a-zµ]{0,2}|[mµn]?s)$/;

/** Where other steps give many measurements, a small one is rounded to one of so few values that runs easily agree. */
function isSmallMeasure(outcome: string, others: Iterable<string>): boolean {
  if (!ZERO.test(outcome) && !MEASURE.test(outcome)) return false;
  const sizeOf = (text: string): number => Number.parseFloat(text.replace("number ", ""));
  const sizes = [...others].filter((one) => MEASURE.test(one)).map(sizeOf);
  return sizes.length > 2 && sizes.filter((size) => size >= sizeOf(outcome)).length > sizes.length / 2;
}

export function areFewOutcomes(values: unknown[]): boolean {
  return values.some((value) => String(value).length < LONG_ENOUGH) || new Set(values).size < values.length;
}

/**
 * The values that were seen wherever the runs of one step differed, by place. A coin or a duration can be the same in
 * every run of another step, and only these tell that from a constant which happens to stand in the same place.
 */
export class Variation {
  private readonly tallies = new Map<string, Map<string, number>>();
  /** Grows with each difference that further runs would show in more steps, since it has few outcomes. */
  fewOutcomes = 0;
  /** False once all steps have been studied. */
  isLearning = true;

  note(place: string, outcomes: string[], hasFewOutcomes = false): void {
    if (hasFewOutcomes) this.fewOutcomes++;
    if (!this.isLearning) return;
    const tally = this.tallies.get(place) ?? new Map<string, number>();
    this.tallies.set(place, tally);
    for (const outcome of outcomes) tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
  }

  has(place: string): boolean {
    return this.tallies.has(place);
  }

  outcomesAt(place: string): string[] {
    return [...(this.tallies.get(place)?.keys() ?? [])];
  }

  /** Whether so many runs may well all give this outcome, though it varies. `least` is a known floor for its odds. */
  agreesByChance(place: string, outcome: string, runs: number, least = 0): boolean {
    const tally = this.tallies.get(place);
    if (!tally || this.isLearning) return false;
    if (isSmallMeasure(outcome, tally.keys())) return true;
    const seen = sum([...tally.values()]);
    const odds = Math.max((tally.get(outcome) ?? 0) / seen, least);
    // Among many steps that vary here, even a rare agreement is likely to befall one.
    return odds ** runs * Math.max(1, seen / runs) > BY_CHANCE;
  }
}
