import type { Answer } from "../../contracts/core/answer.js";
import { at, isObject, type JsonObject, objectsIn } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { type RequestStep, targetOf } from "../../contracts/core/scenario.js";
import { isCursorName, isLimitName, isPagingName } from "../../engine/guess/paging.js";
import { Generaliser } from "../../engine/play/generalise.js";
import { Masker, type Masks } from "../../engine/play/masks.js";
import type { Redact } from "../report/redact.js";
import { type Draft, requestsOf } from "./draft.js";

/** How many replies of a tool show the envelope and the text beside structured content, which seldom vary. */
const WHOLE_RESULTS = 3;
/** So few may agree by chance, so this many are studied to see what varies. */
const STUDIED_RESULTS = 20;

export type Expectation = Pick<RequestStep, "refused" | "expect" | "result">;

/** What each step may be held to, from all the takes of all the drafts. */
export function expectationsOf(drafts: Draft[], masks: Masks): Map<RequestStep, Expectation> {
  const shown = new Map<string, Set<number>>();
  const studied = new Map<string, number>();
  const maskerFor = remembering((variables: string) => new Masker(masks, JSON.parse(variables)));
  const trees = drafts.flatMap((draft) => {
    const saved = new Set(requestsOf(draft).flatMap(({ save = {} }) => Object.keys(save)));
    const known = [...(draft.takes[0]?.variables.keys() ?? [])].filter((name) => !saved.has(name) && isGiven(name));
    return requestsOf(draft).map((step) => {
      const place = placeOf(step);
      const heard = draft.takes.flatMap(({ answers, variables }) => {
        const answer = answers.get(step);
        if (!answer) return [];
        const spelt = JSON.stringify(answer.result) ?? "";
        const inside = known.map((name): [string, unknown] => [name, variables.get(name)]);
        const isInside = ([, value]: [string, unknown]): boolean =>
          value !== undefined && spelt.includes(String(value));
        return [{ answer, masker: maskerFor(JSON.stringify(inside.filter(isInside))) }];
      });
      known.push(...Object.keys(step.save ?? {}));
      const first = heard[0]?.answer;
      if (!first || first.refused) return { step, place };
      // Replies of other sizes, so that they are not all empty lists.
      const sizes = shown.get(place) ?? new Set();
      const size = Math.round(Math.log2(JSON.stringify(heard[0]?.masker.tree(first.value)).length));
      const isWhole = sizes.size < WHOLE_RESULTS && !sizes.has(size);
      shown.set(place, isWhole ? sizes.add(size) : sizes);
      studied.set(place, (studied.get(place) ?? 0) + 1);
      const resultsOf = (whole: boolean): unknown[] | undefined =>
        restOf(first, whole) && heard.map(({ answer, masker }) => masker.tree(restOf(answer, whole) ?? {}));
      const unkept = !isWhole && (studied.get(place) ?? 0) <= STUDIED_RESULTS ? resultsOf(true) : undefined;
      const values = heard.map(({ answer, masker }) => masker.tree(answer.value));
      return { step, place, values, results: resultsOf(isWhole), unkept };
    });
  });
  let generaliser = new Generaliser();
  const generalised = ({ step, place, values, results }: (typeof trees)[number]): [RequestStep, Expectation] => [
    step,
    {
      refused: values ? undefined : true,
      expect: values && generaliser.expectation(values, place, pageSizeOf(step)),
      result: results && generaliser.expectation(results, `${place} result`, pageSizeOf(step)),
    },
  ];
  const study = (tree: (typeof trees)[number]): void => {
    generalised(tree);
    if (tree.unkept) generaliser.expectation(tree.unkept, `${tree.place} result`, pageSizeOf(tree.step));
  };
  trees.forEach(study);
  if (generaliser.unordered.size > 0) {
    // What was learnt of a list's items before its order was known to vary is wrong.
    generaliser = new Generaliser(false, generaliser.unordered);
    trees.forEach(study);
  }
  return new Map(trees.map(generalised));
}

export function holdsSecret(value: unknown, redact: Redact): boolean {
  return JSON.stringify(redact({ actual: value })) !== JSON.stringify({ actual: value });
}

/** The masks know a secret only as it is, and a reply may spell it otherwise. */
export function withoutSecrets(expectation: Expectation, redact: Redact): Expectation {
  return holdsSecret(expectation, redact) ? { ...expectation, expect: undefined, result: undefined } : expectation;
}

/** The tool or prompt, or what the URIs of one template have in common. */
export function placeOf(step: RequestStep): string {
  return step.read === undefined ? targetOf(step) : step.read.replace(/(?<=[^/]\/)[^/]*$/, "");
}

/** The length from which a list in the reply may be only a part: its limit, or any length past the first page. */
function pageSizeOf({ args = {} }: RequestStep): number {
  const sizes = Object.entries(args).map(([key, value]) => {
    if (isLimitName(key)) return Number(value) || Infinity;
    return isPagingName(key) || isCursorName(key) ? 0 : Infinity;
  });
  return Math.min(...sizes);
}

function isGiven(name: string): boolean {
  return /^(scratch|folder|outside|port(:.*)?)$/.test(name);
}

/** What a result holds beside its value, if anything. */
function restOf({ result = {} }: Answer, isWhole: boolean): JsonObject | undefined {
  const { content, contents, messages, completion, structuredContent } = result;
  const bare = (block: unknown, keepsText = false): unknown =>
    isObject(block)
      ? { ...without(block, "_meta", "text"), ...(keepsText && "text" in block && { text: block.text }) }
      : block;
  if (messages)
    return { messages: objectsIn(messages).map(({ role, content: block }) => ({ role, content: bare(block) })) };
  if (isObject(completion)) return isWhole ? { completion: without(completion, "values") } : undefined;
  if (contents) {
    const blocks = objectsIn(contents);
    return isWhole || blocks.some((block) => "blob" in block)
      ? { contents: blocks.map((block) => bare(block)) }
      : undefined;
  }
  const blocks = objectsIn(content);
  const keepsText = isWhole && structuredContent !== undefined;
  const saysMore = blocks.some((block) => block.type !== "text" || at(block, "annotations"));
  return keepsText || (saysMore && structuredContent === undefined)
    ? { content: blocks.map((block) => bare(block, keepsText)) }
    : undefined;
}

function without(object: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
