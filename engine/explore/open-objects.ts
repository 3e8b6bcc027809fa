import type { FieldRead } from "../../contracts/core/code.js";
import type { JsonObject } from "../../contracts/core/json.js";
import { guessSchemaByName } from "../guess/field.js";
import { termsOf } from "../guess/words.js";
import type { Choice, Random, Trust } from "./random.js";

const MOST_KEYS = 10;

interface OpenPlace {
  /** What is learnt of it is kept under this. */
  id: string;
  names: string[];
  mayBeAny: boolean;
}

interface Choosing {
  random: Random;
  trust: Trust;
  choices: Choice[];
}

/** Keys for an object whose schema names none: those that the tool's own code takes from one of its variables. */
export class OpenObjects {
  private readonly keysByVariable = new Map<string, Set<string>>();

  note(reads: FieldRead[]): void {
    for (const { object, key } of reads)
      this.keysByVariable.set(object, (this.keysByVariable.get(object) ?? new Set<string>()).add(key));
  }

  /** They come from a variable that has one of these `names`. If `mayBeAny`, now and then from another. */
  propertiesFor({ id, names, mayBeAny }: OpenPlace, { random, trust, choices }: Choosing): JsonObject | undefined {
    const wanted = names.map((name) => termsOf(name).join());
    const suits = ([variable, keys]: [string, Set<string>]): number =>
      (wanted.includes(termsOf(variable).join()) ? 30 : Number(mayBeAny && keys.size > 1)) *
      trust.of(`${id} keys`, variable) ** 2;
    const suiting = [...this.keysByVariable].filter((one) => suits(one) > 0);
    if (suiting.length === 0) return undefined;
    const [variable, keys] = random.pick(suiting, suits) ?? [];
    if (variable === undefined || !keys) return undefined;
    choices.push([`${id} keys`, variable]);
    // The last keys are in code that the latest calls have only just reached.
    const given = [...keys].slice(-MOST_KEYS).filter(() => random.chance(0.9));
    return Object.fromEntries(given.map((key) => [key, guessSchemaByName(key)]));
  }
}
