import type { JsonObject } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";
import { labelOf } from "../guess/field.js";
import { guessStoreFolders, repositoryKeyOf } from "../guess/folders.js";
import type { Random } from "./random.js";

/** One other value may be refused by chance. */
const FEWEST_REFUSED = 2;

interface Seen {
  accepted: Set<string>;
  /** The values that a refusal has quoted. */
  refused: Set<string>;
}

/**
 * Finds the arguments for which a server accepts just one value, such as the name of its only vault or workspace. All
 * tools that have an argument of that name then get that value, so that their calls get past it. So it is with the
 * folder of a store: any would do, but only calls that name the same one see each other's writes.
 */
export class SoleValues {
  private readonly byKey = new Map<string, Seen>();
  private readonly storeKeys: string[];

  constructor(tools: Named[], hasRepository = false) {
    const repositoryKeys = hasRepository ? tools.flatMap((tool) => repositoryKeyOf(tool) ?? []) : [];
    this.storeKeys = [...guessStoreFolders(tools).value, ...repositoryKeys];
  }

  /** `refusal` is absent if the call worked. */
  note(args: JsonObject, refusal?: string): void {
    for (const [key, value] of Object.entries(args)) {
      // An id that worked on one launch means nothing on the next.
      if (typeof value !== "string" || ["id", "cursor"].includes(labelOf(key, []).kind)) continue;
      const seen = this.byKey.get(key) ?? { accepted: new Set(), refused: new Set() };
      this.byKey.set(key, seen);
      if (refusal === undefined) seen.accepted.add(value);
      else if (value.length > 2 && refusal.includes(value)) seen.refused.add(value);
    }
  }

  /** The values to put in `args`. Now and then it leaves one out, which may show that a second value works. */
  among(args: JsonObject, random: Random, folder?: string): JsonObject {
    const sole = Object.keys(args).flatMap((key) => {
      const seen = this.byKey.get(key);
      if (folder !== undefined && this.storeKeys.includes(key)) {
        const [first] = seen?.accepted ?? [];
        const store = seen?.accepted.has(folder) ? folder : (first ?? folder);
        return random.chance(first === undefined ? 0.7 : 0.98) ? [[key, store]] : [];
      }
      const isSole =
        seen?.accepted.size === 1 &&
        seen.refused.size >= FEWEST_REFUSED &&
        ![...seen.accepted].some((value) => seen.refused.has(value));
      return isSole && random.chance(0.9) ? [[key, ...seen.accepted]] : [];
    });
    return Object.fromEntries(sole);
  }
}
