import { at, isObject } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";
import { guessKind } from "./field.js";
import { type Guess, likely, unsure } from "./guess.js";
import { guessIntent, nounsOf } from "./tool.js";
import { haveOneStem, startOf, termsOf, wordsOf } from "./words.js";

/** A call must give all the arguments of one of these sets, and none of the others. */
export type ArgumentSets = string[][];

const EACH_ALONE =
  /\b(mutually exclusive|not both|instead of|alternative to|in place of|unless|(can(not|'t)|must not|do not) (be )?(use|combine|specif|provide)|required (if|when) (no|\S{1,60} is (not|omitted|absent|missing)))/i;
const A_CHOICE =
  /\b(either|one of|missing|provide|provided|specify|specified|supply|give|pass|required|needs?|must)\b/i;
const A_DEMAND = /\b(requires?|required|missing|needs?|must|together|provide|specify)\b/i;

/** The rules that a description or a refusal gives for which of these arguments go together. */
export function guessArgumentSets(prose: string, keys: string[]): Guess<ArgumentSets>[] {
  return startOf(prose)
    .split(/[.;](?:\s|$)|\n/)
    .flatMap((sentence): Guess<ArgumentSets>[] => {
      const named = keysIn(sentence, keys);
      if (named.length === 0) return [];
      if (EACH_ALONE.test(sentence)) return named.length > 1 ? [likely(named.map((key) => [key]))] : [];
      const sets = sentence.split(/\bor\b/i).flatMap((part) => {
        const its = keysIn(part, keys);
        const isOneSet = /\b(and|with|plus|both)\b|[+&]/i.test(part) && !/\bone of\b/i.test(part);
        return isOneSet && its.length > 0 ? [its] : its.map((key) => [key]);
      });
      if (sets.length > 1 && /\b(or|one of)\b/i.test(sentence)) return A_CHOICE.test(sentence) ? [likely(sets)] : [];
      return A_DEMAND.test(sentence) ? [unsure([named])] : [];
    });
}

/** The keys that a text names, in any spelling. `file_path` does not also name `path`. */
function keysIn(text: string, keys: string[]): string[] {
  let rest = ` ${wordsOf(text).join(" ")} `;
  const found = new Set<string>();
  for (const key of keys.toSorted((one, other) => other.length - one.length)) {
    const phrase = ` ${wordsOf(key).join(" ")} `;
    if (!rest.includes(phrase)) continue;
    found.add(key);
    rest = rest.replaceAll(phrase, " - ");
  }
  return keys.filter((key) => found.has(key));
}

/** Whether an argument chooses among the several things that one tool does. */
export function choosesAction(key: string, schema: unknown): boolean {
  return /^(action|operation|op|command|method|mode)$/.test(key) && at(schema, "enum") !== undefined;
}

/** Whether a description such as "Required for the update action" speaks of this action. */
export function isRequiredFor(description: string, action: string): boolean {
  const words = wordsOf(description).join(" ");
  return /\b(requir|need|for|when)/.test(words) && ` ${words} `.includes(` ${wordsOf(action).join(" ")} `);
}

const HANDLE = /^(session|connection|handle|context|transaction|process|pid)$/;
const OPENS = /^(open|connect|login|launch|load|attach|begin|spawn|init|initialize|authenticate)$/;

/**
 * The tools that make something that this tool needs: an id or a handle that it takes, or a session that it assumes.
 * Give its refusal, if there was one, since that often names what to call first.
 */
export function guessMakers(tool: Named, tools: Named[], refusal = ""): Guess<string[]> {
  const others = tools.filter(({ name }) => name !== tool.name);
  const needed = handlesTakenBy(tool);
  const advice = [refusal, ...needed.map((key) => at(tool.inputSchema, "properties", key, "description"))];
  const before = startOf(String(tool.description ?? ""))
    .split(/\.\s|\n/)
    .filter((sentence) => /\b(first|after|requires?|obtained|returned by)\b/i.test(sentence));
  const named = others.filter(({ name }) => [...advice, ...before].some((text) => namesTool(text, name)));
  if (named.length > 0) return likely(named.map(({ name }) => name));

  // Such as "the reference from the page snapshot".
  const sources = advice
    .slice(1)
    .flatMap((text) => /\bfrom (?:the |an? )?((?:[a-z]{1,30} ?){1,2})/.exec(startOf(String(text)))?.[1] ?? []);
  const showing = others.filter(({ name }) =>
    sources.some((source) => nounsOf(name).at(-1) === termsOf(source).at(-1)),
  );
  if (showing.length > 0) return unsure(showing.map(({ name }) => name));

  const [, lacking = ""] =
    /\bno (?:active |open |current )?(\w{1,30})|\bnot (connected|initiali[sz]ed|logged)/i
      .exec(startOf(refusal))
      ?.filter(Boolean) ?? [];
  const things = [...needed.flatMap(thingsNamedBy), ...termsOf(lacking)];
  const makers = others.filter((other) => {
    if (handlesTakenBy(other).some((key) => needed.includes(key))) return false;
    const words = wordsOf(other.name);
    const makes = guessIntent(other).value === "create" || words.some((word) => OPENS.test(word));
    if (!makes) return false;
    if (needed.some((key) => at(other.outputSchema, "properties", key))) return true;
    return things.some((thing) => [...nounsOf(other.name), ...words].some((word) => haveOneStem(thing, word)));
  });
  return unsure(makers.map(({ name }) => name));
}

function handlesTakenBy({ inputSchema }: Named): string[] {
  const required = isObject(inputSchema) && Array.isArray(inputSchema.required) ? inputSchema.required : [];
  return required
    .filter((key) => typeof key === "string")
    .filter(
      (key) =>
        guessKind(key, Object(at(inputSchema, "properties", key))).value === "id" ||
        termsOf(key).some((word) => HANDLE.test(word)),
    );
}

function thingsNamedBy(key: string): string[] {
  return termsOf(key).flatMap((word) => (word === "pid" ? "process" : word === "id" ? [] : word));
}

/** A name of one plain word, such as `search`, counts only where the text marks it as a tool's. */
function namesTool(text: unknown, name: string): boolean {
  if (typeof text !== "string") return false;
  const words = startOf(text).split(/[^\w-]+/);
  const isMarked = (index: number): boolean =>
    /^(call|calling|use|using|run|by|from|via)$/i.test(words[index - 1] ?? "") || words[index + 1] === "tool";
  return words.some((word, index) => word === name && (wordsOf(name).length > 1 || isMarked(index)));
}
