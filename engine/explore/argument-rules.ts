import { at, type JsonObject } from "../../contracts/core/json.js";
import { type ArgumentSets, choosesAction, guessArgumentSets, isRequiredFor } from "../guess/together.js";
import { propertiesOf, requiredOf } from "../schema/shapes.js";
import type { Choice, Random, Trust } from "./random.js";

const MOST_RULES = 12;
/** How often a rule is ignored, against 1 for each of its sets. It may be misread, and a refusal is worth having too. */
const IGNORED = { firm: 0.15, loose: 1 };

interface Rule {
  sets: ArgumentSets;
  isFirm: boolean;
  /** It holds only for this action of the tool. */
  action?: unknown;
}

/** Which optional members of an object in a tool's arguments go together, by what descriptions and refusals say. */
export class ArgumentRules {
  private readonly rules = new Map<string, Rule>();
  private readonly properties: JsonObject;
  private readonly optional: string[];
  private readonly actionKey?: string;

  /** `id` names the object's place. `description` is the object's own, or the tool's. */
  constructor(
    private readonly id: string,
    schema: JsonObject,
    description: string,
  ) {
    this.properties = propertiesOf(schema);
    const keys = Object.keys(this.properties);
    this.optional = keys.filter((key) => !requiredOf(schema).includes(key));
    this.actionKey = keys.find((key) => choosesAction(key, this.properties[key]));
    // An argument's description leaves out its own name: "Use instead of path".
    const ofArguments = this.optional.map((key) => `${key} ${this.descriptionOf(key).replace(/\. /g, `. ${key} `)}`);
    for (const prose of [description, ...ofArguments])
      for (const { value: sets } of guessArgumentSets(prose, this.optional))
        if (sets.flat().length > 1) this.add({ sets, isFirm: sets.length > 1 });
  }

  /** `args` is the object as it was sent. */
  hearRefusal(args: JsonObject, refusal: string): void {
    const action = this.actionKey && args[this.actionKey];
    // A refusal that names only what was given is about a value.
    for (const { value: sets } of guessArgumentSets(refusal, this.optional))
      if (sets.length > 1 || sets.flat().some((key) => !Object.hasOwn(args, key)))
        this.add({ sets, isFirm: true, action });
  }

  /** By key, whether a call is to give an optional argument. `only` is one that it gives in any case. */
  choose(
    built: JsonObject,
    only: string | undefined,
    { random, trust, choices }: { random: Random; trust: Trust; choices: Choice[] },
  ): Map<string, boolean> {
    const action = this.actionKey && built[this.actionKey];
    const chosen = new Map<string, boolean>();
    for (const key of typeof action === "string" ? this.optional : [])
      if (isRequiredFor(this.descriptionOf(key), String(action)) && random.chance(0.8)) chosen.set(key, true);
    for (const [id, { sets, isFirm, action: itsAction = action }] of this.rules) {
      if (itsAction !== action) continue;
      const place = `${this.id} rule ${id}`;
      const holding = sets.filter((set) => set.some((key) => key === only || chosen.get(key)));
      const weightOf = (set: string[]): number =>
        (set.length > 0 ? 1 : IGNORED[isFirm ? "firm" : "loose"]) * trust.of(place, set.join()) ** 3;
      const set = random.pick([...(holding.length > 0 ? holding : sets), []], weightOf) ?? [];
      choices.push([place, set.join()]);
      for (const key of set.length > 0 ? sets.flat() : []) if (!chosen.get(key)) chosen.set(key, set.includes(key));
    }
    return only === undefined ? chosen : chosen.set(only, true);
  }

  private add(rule: Rule): void {
    if (this.rules.size < MOST_RULES) this.rules.set(JSON.stringify([rule.sets, rule.action]), rule);
  }

  private descriptionOf(key: string): string {
    const description = at(this.properties, key, "description");
    return typeof description === "string" ? description : "";
  }
}
