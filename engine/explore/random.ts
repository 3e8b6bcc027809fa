import { sum } from "../../contracts/core/lists.js";

/** Choices that are the same for a seed. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to 1, by the Mulberry32 generator. */
  fraction(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Undefined if nothing has any weight. */
  pick<Item>(items: readonly Item[], weightOf: (item: Item) => number = () => 1): Item | undefined {
    const weights = items.map(weightOf);
    let left = this.fraction() * sum(weights);
    return items.find((_, index) => {
      left -= weights[index] ?? 0;
      return left < 0;
    });
  }
}

/** What was chosen, and where. */
export type Choice = [place: string, chosen: string | number];

interface Tally {
  wins: number;
  tries: number;
  /** The refusals that pointed at it. */
  blames: number;
}

const MOST_TRUST = 3;

/** How well each choice has worked, beside the others in its place. */
export class Trust {
  private readonly places = new Map<string, Tally & { choices: Map<Choice[1], Tally> }>();

  /** 1 for one that was never tried. Where nothing works, the cause lies elsewhere, and none is blamed for it. */
  of(...[place, chosen]: Choice): number {
    const all = this.places.get(place);
    const one = all?.choices.get(chosen);
    if (!all || !one) return 1;
    const expected = (one.tries * (all.wins + 0.5)) / (all.tries + 1) + one.blames / (2 + one.wins);
    return Math.min(MOST_TRUST, (one.wins + 1) / (expected + 1));
  }

  /** How one choice has done, or all the choices in a place. */
  tally(place: string, chosen?: Choice[1]): Tally {
    const all = this.places.get(place);
    return (chosen === undefined ? all : all?.choices.get(chosen)) ?? { wins: 0, tries: 0, blames: 0 };
  }

  /** The choices that have worked in a place. */
  winners(place: string): Choice[1][] {
    return [...(this.places.get(place)?.choices ?? [])].flatMap(([chosen, { wins }]) => (wins > 0 ? [chosen] : []));
  }

  /** `reward` is from 0 to 1. */
  note([place, chosen]: Choice, reward: number, isBlamed = false): void {
    const all = this.places.get(place) ?? { wins: 0, tries: 0, blames: 0, choices: new Map<Choice[1], Tally>() };
    const one = all.choices.get(chosen) ?? { wins: 0, tries: 0, blames: 0 };
    for (const tally of [all, one]) Object.assign(tally, { wins: tally.wins + reward, tries: tally.tries + 1 });
    if (isBlamed) one.blames++;
    all.choices.set(chosen, one);
    this.places.set(place, all);
  }
}
