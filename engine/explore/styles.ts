import { remembering } from "../../contracts/core/remembering.js";
import { SITE_ORIGIN } from "../../contracts/core/site.js";
import { siteFieldFor } from "../guess/browser.js";
import { guessKind, isDocument, isLocator, isNaming, type Kind, mayBeFolder } from "../guess/field.js";
import {
  type Form,
  formsIn,
  guessForms,
  guessNumberForm,
  jsonExamplesIn,
  listsValues,
  unquotedExamplesIn,
  valuesGivenTo,
  valuesIn,
  valuesListedIn,
} from "../guess/forms.js";
import { type Guess, unsure } from "../guess/guess.js";
import { guessPositionPart } from "../guess/positions.js";
import { guessSqlVerbs, makesATable, namesATable } from "../guess/sql.js";
import { guessIntent, type Intent, startsInBackground } from "../guess/tool.js";
import { textsMatching } from "../schema/pattern-texts.js";
import { numberAt, type Shape } from "../schema/shapes.js";
import { LONGEST_VALUE } from "../schema/valid-value.js";
import { pathStyles } from "./path-styles.js";
import { WORDS_TO_SEARCH } from "./sample-files.js";
import { REPOSITORY_FILE_NAMES, REVISIONS } from "./sample-repository.js";
import { isPaging, type Slot } from "./slots.js";
import type { Style, ValueContext } from "./value-context.js";
import * as words from "./vocabulary.js";

/** Long in seconds. In milliseconds it is still short enough to wait for, which some tools do. */
const LONG_DEADLINE = 2000;

/** `part`, `excerpt` and `suffixed` are made from earlier values. */
const SUITED: Record<Kind, Record<string, number>> = {
  name: {
    name: 3,
    slug: 0.6,
    sentence: 0.5,
    numbered: 0.4,
    awkward: 0.08,
    marked: 0.05,
    suffixed: 0.15,
    absoluteFile: 0.03,
  },
  label: { label: 3, slug: 0.3, awkward: 0.05, suffixed: 0.1 },
  text: { sentence: 3, text: 0.8, awkward: 0.2, marked: 0.3, name: 0.3 },
  id: { slug: 0.4, digits: 0.2, uuid: 0.2, suffixed: 0.2 },
  cursor: { slug: 0.1 },
  query: { part: 4, name: 0.4, label: 0.4, awkward: 0.3, glob: 0.1 },
  excerpt: { excerpt: 6, sentence: 0.3, name: 0.1 },
  glob: { glob: 3, part: 1 },
  path: { suffixed: 0.3 },
  folder: { slug: 0.2 },
  url: { url: 3, page: 1, remoteUrl: 0.05, host: 0.1 },
  email: { email: 3 },
  date: { date: 2, dateTime: 2, time: 0.1, name: 0.05 },
  sql: { sql: 3 },
};

const shortTextsMatching = remembering((pattern: string): string[] =>
  textsMatching(pattern, 1, "xsmall").filter((text) => text.length <= 200 && !/\.\.|^[/~]/.test(text)),
);

/** Whether a value here would name a file, a host or a URL. */
export function namesAPlace(slot: Slot): boolean {
  const described = { ...slot.shape, description: slot.description };
  return ["path", "folder", "url", "email"].includes(slot.kind) || isLocator(slot.key, described);
}

/** Without `folders` there is no sandbox, and nothing that names a place is made up. */
export function textStyles(slot: Slot, context: ValueContext): Style[] {
  const { folders, database, intent } = context;
  if (!folders && namesAPlace(slot)) return [];
  if (database && slot.kind === "sql")
    return database.statementsFor(slot.tool, guessSqlVerbs(slot.toolProse), `${slot.toolProse} ${slot.description}`);
  const { pattern, minLength = 0 } = slot.shape;
  const values: Record<string, readonly string[]> = {
    ...words.FORMS,
    // Outside the sandbox, a write must not reach a real branch, a real API or a real keyboard.
    branch: folders || intent === "read" ? words.FORMS.branch : words.SLUGS,
    httpMethod: folders ? words.FORMS.httpMethod : ["GET"],
    keyboardKey: folders ? words.FORMS.keyboardKey : words.SLUGS,
    patterned: typeof pattern === "string" ? shortTextsMatching(pattern) : [],
    long: Number(minLength) > 2 ? words.SENTENCES.map((one) => ofLength(one, Number(minLength))) : [],
    name: words.NAMES,
    slug: words.SLUGS,
    label: words.LABELS,
    sentence: words.SENTENCES,
    text: slot.isItem ? [] : words.TEXTS,
    awkward: slot.kind === "text" && !slot.isItem ? [...words.AWKWARD_TEXTS, words.LONG_TEXT] : words.AWKWARD_TEXTS,
    marked: [words.MARKED_TEXT],
    command: !folders ? [] : startsInBackground(slot.tool) ? words.BACKGROUND_COMMANDS : words.COMMANDS,
    numbered: words.NUMBERED,
    digits: folders ? ["1", "2", "3", "99"] : [],
    uuid: ["00000000-0000-4000-8000-000000000000"],
    glob: folders ? words.GLOBS : words.SLUGS,
    absoluteFile: folders?.slice(0, 1).map((base) => `${base}/${words.FILES[0]}`) ?? [],
    url: folders ? [`${SITE_ORIGIN}/`] : [],
    page: folders ? [`${SITE_ORIGIN}/about`, `${SITE_ORIGIN}/absent`] : [],
    remoteUrl: folders ? words.SLUGS.map((slug) => `https://example.invalid/${slug}`) : [],
    host: ["example.invalid"],
    email: folders ? words.SLUGS.map((slug) => `${slug}@example.invalid`) : [],
    date: words.DATES,
    dateTime: words.DATE_TIMES,
    sql: ["SELECT 1"],
  };
  const styles = Object.entries(weightsFor(slot, intent)).map(([name, weight]) => ({
    name,
    weight,
    values: values[name] ?? [],
  }));
  return [
    ...styles,
    { name: "example", weight: 8, values: folders ? jsonExamplesIn(slot.description) : [] },
    { name: "offered", weight: 2, values: offered(slot, folders !== undefined) },
    { name: "prescribed", weight: 12, values: folders ? prescribed(slot) : [] },
    {
      name: "findable",
      weight: 8,
      values: slot.kind === "query" && context.files?.toSearch?.length ? WORDS_TO_SEARCH : [],
    },
    {
      name: "table",
      weight: 20,
      values: (namesATable(slot.key) && !makesATable(slot.tool) && database?.tableNames) || [],
    },
    { name: "site", weight: 20, values: folders ? ofTheSite(slot) : [] },
    { name: "repository", weight: 20, values: context.files?.repository ? ofTheRepository(slot) : [] },
    ...pathStyles(slot, context),
  ];
}

function ofTheRepository({ key, words: parts, tool }: Slot): string[] {
  if (/^(file|path|pathspec|file path)s?$/.test(parts.join(" "))) return REPOSITORY_FILE_NAMES;
  if (/^remote( name)?$/.test(parts.join(" "))) return ["origin"];
  const isNewBranch = guessIntent({ name: tool }).value === "create" && !/base|from|start/i.test(key);
  return /\b(revision|rev|ref|target|commit|branch|sha|object)\b/.test(parts.join(" ")) && !isNewBranch
    ? REVISIONS
    : [];
}

function ofTheSite({ tool, key, siblings, description }: Slot): string[] {
  const field = siteFieldFor(tool, siblings);
  if (field && /\bselector/i.test(`${key} ${description}`)) return [field.selector];
  return field && /^(value|option)s?$/.test(key) ? field.values : [];
}

/** By the name of each style, how well it suits the slot. */
function weightsFor(slot: Slot, intent: Intent): Record<string, number> {
  const weighing = (names: string[], weight: number): Record<string, number> =>
    Object.fromEntries(names.map((name) => [name, weight]));
  const always = { patterned: 1, long: 0.5 };
  const asked = formsOf(slot);
  // Any other look would mislead the reader of a recording, so the rest are only a last resort.
  if (asked.sure !== "unsure")
    return { ...always, slug: 0.05, digits: 0.02, suffixed: 0.3, ...weighing(asked.value, 8) };
  return {
    ...always,
    ...(intent === "read" && ["text", "name"].includes(slot.kind) && { part: isNaming(slot) ? 1 : 5 }),
    ...SUITED[mayBeFolder(slot, slot.description) ? "folder" : slot.kind],
    ...(isDocument(slot) && { text: 5, awkward: 0.4, marked: 0.6 }),
    ...weighing(formsIn(slot.complaints), slot.kind === "date" ? 6 : 1),
    ...weighing(asked.value, slot.kind === "name" || slot.kind === "date" ? 8 : 3),
  };
}

export function formsOf({ key, owner, kind, description, shape }: Slot): Guess<Form[]> {
  // "The path of a JSON file" asks for no JSON.
  if (["path", "folder"].includes(guessKind(key).value)) return unsure([]);
  // The `name` of a branch is a branch.
  const forms = guessForms(key === "name" ? `${owner.at(-1) ?? ""} name` : key, `${description} ${shape.format ?? ""}`);
  return ["path", "url", "email"].includes(kind) && forms.sure !== "unsure" ? unsure([]) : forms;
}

/** The values that the schema and its prose hold out. An example may name a real thing, so it needs the sandbox. */
function offered({ shape, description, complaints, siblings }: Slot, sandboxed: boolean): string[] {
  const inProse = new Set([...[description, complaints].flatMap(valuesIn), ...unquotedExamplesIn(description)]);
  const examples = [...[shape.examples ?? []].flat(), ...[...inProse].filter((value) => !siblings.includes(value))];
  return [shape.default, ...(sandboxed ? examples : [])].filter(isPlainValue);
}

/** The values that the tool itself names for this very argument: in its description, or as all that it accepts. */
function prescribed({ key, kind, toolProse, complaints, siblings }: Slot): string[] {
  if (!["name", "id", "label"].includes(kind)) return [];
  const listed = complaints.split("\n").filter(listsValues).flatMap(valuesListedIn);
  return [...valuesGivenTo(key, toolProse), ...listed.filter((value) => !siblings.includes(value))].filter(
    isPlainValue,
  );
}

function isPlainValue(value: unknown): value is string {
  return typeof value === "string" && !/^[/~]|\.\.|:\/\//.test(value);
}

function ofLength(sentence: string, length: number): string {
  return sentence.padEnd(Math.min(length, LONGEST_VALUE), `, ${sentence}`).slice(0, length);
}

export function numberStyles(slot: Slot, { folders, intent }: ValueContext): Style[] {
  const { shape } = slot;
  // The `time` of a tool that is named `wait_for` is a wait.
  const form = guessNumberForm(/^(time|seconds|ms)$/.test(slot.key) ? slot.tool : slot.key).value;
  const style = (values: (number | undefined)[], weight = 3): Style => ({
    name: `number ${weight}`,
    weight,
    values: values.filter((value) => value !== undefined),
  });
  const [least, most] = boundsOf(shape);
  if (form === "process" || form === "port") return [];
  if (form === "deadline") return [style([numberAt(shape, "default") ?? most ?? LONG_DEADLINE])];
  if (form === "wait") return [style([Math.max(least ?? 1, 1)])];
  if (form !== undefined && form !== "ordinal") return [style(words.NUMBERS[form]), style([least, most, 1], 0.3)];
  // A small id is likely to be that of somebody's real row.
  const isId = slot.kind === "id" || form === "ordinal";
  if (isId && !folders && intent !== "read") return [style([Math.min(987_654, most ?? Infinity)])];
  if (slot.kind === "id") return [style([1, 2, 3, 99], 0.5)];
  const small = [1, 2, 3, 5].map((value) => value + Math.max(0, (least ?? 0) - 1));
  const edges = [0, least, most !== undefined && most <= 1000 ? most : undefined];
  if (isPaging(slot) || guessPositionPart(slot.key, shape).value) return [style(small), style([...edges, 10], 1)];
  const between = least !== undefined && most !== undefined ? (least + most) / 2 : undefined;
  return [style(small), style([...edges, between, 7, 10, 42, 100, -1, -4, 2.5, 0.25], 2)];
}

function boundsOf(shape: Shape): [number | undefined, number | undefined] {
  const [above, below] = [numberAt(shape, "exclusiveMinimum"), numberAt(shape, "exclusiveMaximum")];
  return [
    numberAt(shape, "minimum") ?? (above === undefined ? undefined : above + 1),
    numberAt(shape, "maximum") ?? (below === undefined ? undefined : below - 1),
  ];
}
