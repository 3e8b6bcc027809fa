import { type Answer, jsonIn } from "../../contracts/core/answer.js";
import type { BlockCounts, BlockId } from "../../contracts/core/code.js";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { labelOf } from "../guess/field.js";
import { withoutTimes } from "../guess/times.js";
import { FORMS, MARKED_TEXT } from "./vocabulary.js";

/**
 * One small thing that a call showed. A call is worth keeping if it has a feature that no other has. Nothing random may
 * get into a feature, or the same seed would give another file.
 */
export type Feature = string;

/** Ends the features of a write whose effect a read has shown. */
export const READ_BACK = " (read back)";

/** A colour or a version may go through arithmetic that has no branch, so each is worth a step. */
const FORMED = new Set(Object.values(FORMS).flat());

const LARGEST_SMALL_NUMBER = 12;
const MOST_ITEMS = 20;
const MOST_KEYS = 40;
const DEEPEST = 5;
const MOST_LINES = 30;
const LONGEST_LINE = 200;

/**
 * The blocks that ran. For a call that worked, also whether each ran once or often, and which block before it in the
 * source ran, which tells of a skipped branch.
 */
export function codeFeatures(ran: BlockCounts, hasWorked: boolean): Feature[] {
  const blocks = [...ran.keys()];
  const details = (block: BlockId, index: number): Feature[] => [
    `code ${block} ${ran.get(block) === 1 ? "once" : "often"}`,
    `code ${block} after ${blocks[index - 1]}`,
  ];
  const plain = blocks.map((block) => `code ${block}`);
  return hasWorked && ran.size > 0 ? [...plain, ...blocks.flatMap(details), `code ends at ${blocks.at(-1)}`] : plain;
}

export function isOfCode(feature: Feature): boolean {
  return feature.startsWith("code ");
}

export function isOfGuard(feature: Feature): boolean {
  return feature.startsWith("guard ");
}

/** Another kind of value in an argument. It may show something, but is not worth many steps. */
export function isMinor(feature: Feature): boolean {
  return feature.startsWith("value ") || isOfHistory(feature);
}

/** A form of call, together with what came before it. */
export function isOfHistory(feature: Feature): boolean {
  return feature.startsWith("history ");
}

const KINDS_OF_TEXT: [kind: string, test: (text: string) => boolean][] = [
  ["no text", (text) => text === ""],
  ["a long text", (text) => text.length > 1000],
  ["dollar signs", (text) => /\$[$&]/.test(text)],
  ["quotes or backslashes", (text) => /["\\]/.test(text)],
  ["URL characters", (text) => /[%?]|\w#/.test(text)],
  ["several lines", (text) => text.includes("\n")],
  ["outer spaces", (text) => text !== text.trim()],
  ["non-ASCII letters", (text) => Buffer.byteLength(text) > text.length],
];

/** What a server might get wrong about a text, the most unusual first. */
export function kindsOfText(text: string): string[] {
  return KINDS_OF_TEXT.flatMap(([kind, test]) => (test(text) ? kind : []));
}

/** Which arguments a call gives together, with its choices among the `options` of its schema. */
export function formOfCall(tool: string, args: JsonObject, options: ReadonlySet<unknown>): string {
  const given = Object.entries(args).map(([key, value]) =>
    options.has(value) || value === false ? `${key}=${value}` : key,
  );
  return `${tool}(${given.sort()})`;
}

/** Which arguments were given, and with which kind of value. `args` has `${name}` for what came from a reply. */
export function argumentFeatures(tool: string, args: JsonObject, options: ReadonlySet<unknown>): Feature[] {
  const found = new Set<string>();
  const visit = (value: unknown, path: string): void => {
    const note = (kind: "argument" | "value", what: unknown): unknown => found.add(`${kind} ${tool} ${path} ${what}`);
    note("argument", "given");
    if (options.has(value) || typeof value === "boolean" || value === null) note("argument", value);
    else if (typeof value === "number") note("value", kindOfNumber(value));
    else if (typeof value === "string") {
      // Neither the code that runs nor a mutant tells these signs from other text, but a careless replacement does.
      if (value.includes(MARKED_TEXT)) note("argument", "awkward");
      for (const kind of kindsOfText(value)) note("value", kind);
      if (FORMED.has(value)) note("value", value);
    } else if (Array.isArray(value)) {
      note("value", howMany(value.length));
      for (const item of value) visit(item, `${path}[]`);
    } else if (isObject(value)) for (const [key, inner] of Object.entries(value)) visit(inner, `${path}.${key}`);
  };
  visit(args, "");
  return [...found];
}

/**
 * The kind of an answer: the shape of its data, and the server's own words in its prose. `isData` tells the words that we
 * sent, and the ids that the server made up.
 */
export function answerFeatures(tool: string, answer: Answer, isData: (word: string) => boolean): Feature[] {
  const found = new Set<string>();
  const sizes = new Set<Feature>();
  const ownWords = (line: string, count: number): string =>
    (withoutTimes(line.slice(0, LONGEST_LINE), "").match(/[\w./-]+/g) ?? [])
      .map((word) => word.replace(/\.$/, ""))
      .filter((word) => /^([A-Z]?[a-z]+|[A-Z]+)$/.test(word) && !isData(word))
      .slice(0, count)
      .join(" ");
  const visitProse = (text: string, path: string): void => {
    const lines = text.split("\n", MOST_LINES).filter((line) => line.trim() !== "");
    found.add(`${path} ${howMany(lines.length)} lines`);
    for (const [index, line] of lines.entries()) found.add(`${path} says ${ownWords(line, index === 0 ? 5 : 1)}`);
  };
  const visit = (value: unknown, key: string, path: string, depth: number): void => {
    if (depth > DEEPEST) return;
    if (Array.isArray(value)) {
      found.add(`${path} of ${howMany(value.length)}`);
      sizes.add(`value ${tool} answer ${path} of ${String(value.length).length} digits`);
      for (const item of value.slice(0, MOST_ITEMS)) visit(item, key, `${path}[]`, depth + 1);
    } else if (isObject(value)) {
      for (const [name, inner] of Object.entries(value).slice(0, MOST_KEYS))
        visit(inner, name, `${path}.${isData(name) || /\d/.test(name) ? "*" : name}`, depth + 1);
    } else if (typeof value !== "string") found.add(`${path} ${typeof value === "number" ? "number" : value}`);
    else if (jsonIn(value) !== undefined) visit(jsonIn(value), key, path, depth + 1);
    else if (depth <= 1 && ["text", "label"].includes(labelOf(key || "text", []).kind)) visitProse(value, path);
    else found.add(`${path} ${labelOf(key, []).kind === "label" ? ownWords(value, 1) : "text"}`);
  };
  // Tools that share code refuse in the same words, which is worth one step and not one for each tool.
  if (answer.refused) return [`answer ${tool} refused`, `refusal ${ownWords(answer.text.split("\n", 1)[0] ?? "", 8)}`];
  visit(answer.value, "", "", 0);
  return [...[...found].map((one) => `answer ${tool} ${one}`), ...sizes];
}

/** The words that a refusal starts with, up to the first that is not plainly the server's own. Undefined if they are few. */
export function openingWordsOf(refusal: string, args: JsonObject): string | undefined {
  const sent = JSON.stringify(args);
  const start = refusal.slice(0, LONGEST_LINE).replace(/^(\W*(MCP error -\d+|Error|E[A-Z]+):)+\s*/, "");
  const words = (/^[A-Za-z]+( [A-Za-z]+(?![\w/-])){0,6}/.exec(start)?.[0] ?? "").split(" ");
  const end = words.findIndex((word) => sent.includes(`"${word}`) && !Object.hasOwn(args, word));
  const own = words.slice(0, end < 0 ? undefined : end);
  return own.length > 1 ? own.join(" ") : undefined;
}

/** Each small whole number is a kind of its own, since so many limits and cases lie among them. */
function kindOfNumber(value: number): string {
  if (!Number.isInteger(value)) return "fraction";
  return value >= 0 && value <= LARGEST_SMALL_NUMBER
    ? String(value)
    : `${Math.sign(value)} of ${String(value).length} digits`;
}

function howMany(count: number): string {
  return ["none", "one"][count] ?? "several";
}
