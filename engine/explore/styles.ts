import { remembering } from "../../contracts/core/remembering.js";
import { guessKind, isLocator, type Kind } from "../guess/field.js";
import { formsIn, valuesIn } from "../guess/hints.js";
import type { Intent } from "../guess/tool.js";
import { textsMatching } from "../schema/pattern-texts.js";
import { numberAt, type Shape } from "../schema/shapes.js";
import { LONGEST_VALUE } from "../schema/valid-value.js";
import { isPaging, type Slot } from "./slots.js";
import * as words from "./vocabulary.js";

/** One way to make up a value. `weight` is how well it suits the slot, before anything was tried. */
export interface Style {
  name: string;
  weight: number;
  values: readonly (string | number)[];
}

/** `part` and `excerpt` are cut from earlier values. */
const SUITED: Record<Kind, Record<string, number>> = {
  name: { name: 3, slug: 0.6, sentence: 0.5, numbered: 0.4, awkward: 0.08, file: 0.05, absoluteFile: 0.03 },
  label: { label: 3, slug: 0.3, awkward: 0.05 },
  text: { sentence: 3, text: 0.8, awkward: 0.25, name: 0.3 },
  id: { slug: 0.4, digits: 0.2, uuid: 0.2 },
  cursor: { slug: 0.1 },
  query: { part: 4, name: 0.4, label: 0.4, awkward: 0.1, glob: 0.1 },
  excerpt: { excerpt: 6, sentence: 0.3, name: 0.1 },
  glob: { glob: 3, part: 1 },
  path: { absoluteFile: 3, file: 2, numberedFile: 0.6, absoluteFolder: 0.2, folder: 0.1, base: 0.6, slug: 0.2 },
  folder: { absoluteFolder: 2, folder: 2, base: 3, slug: 0.2, absoluteFile: 0.1 },
  url: { url: 3, host: 0.3 },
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
export function textStyles(slot: Slot, folders: string[] | undefined, intent: Intent): Style[] {
  if (!folders && namesAPlace(slot)) return [];
  const under = (names: string[]): string[] =>
    folders?.slice(0, 1).flatMap((base) => names.map((name) => `${base}/${name}`)) ?? [];
  const numbered = Array.from({ length: 30 }, (_, index) => `item${index + 1}`);
  const { pattern, minLength = 0 } = slot.shape;
  const values: Record<string, readonly string[]> = {
    ...words.FORMS,
    patterned: typeof pattern === "string" ? shortTextsMatching(pattern) : [],
    long: Number(minLength) > 2 ? words.SENTENCES.map((one) => ofLength(one, Number(minLength))) : [],
    name: words.NAMES,
    slug: words.SLUGS,
    label: words.LABELS,
    sentence: words.SENTENCES,
    text: slot.isItem ? [] : words.TEXTS,
    awkward: slot.kind === "text" && !slot.isItem ? words.AWKWARD_TEXTS : words.AWKWARD_TEXTS.slice(0, -1),
    numbered,
    digits: folders ? ["1", "2", "3", "99"] : [],
    uuid: ["00000000-0000-4000-8000-000000000000"],
    glob: folders ? words.GLOBS : words.SLUGS,
    file: folders ? words.FILES : [],
    folder: words.FOLDERS,
    absoluteFile: under(words.FILES),
    absoluteFolder: under(words.FOLDERS),
    base: intent === "read" ? (folders?.slice(0, 1) ?? []) : [],
    numberedFile: under(numbered.map((name) => `${name}.md`)),
    url: folders ? words.SLUGS.map((slug) => `https://example.invalid/${slug}`) : [],
    host: ["example.invalid"],
    email: folders ? words.SLUGS.map((slug) => `${slug}@example.invalid`) : [],
    date: words.DATES,
    dateTime: words.DATE_TIMES,
    sql: folders ? words.SQL : ["SELECT 1"],
  };
  const isAboutFolders =
    slot.kind === "path" && [...slot.owner, slot.id].some((word) => /^dir|folder|tree|search/.test(word));
  const isDocument = slot.kind === "text" && /content|body|^text$/.test(slot.words.join(" "));
  // "The path of a JSON file" asks for no JSON.
  const isPath = ["path", "folder"].includes(guessKind(slot.key).value);
  const asked = isPath ? [] : formsIn(`${slot.words.join(" ")} ${slot.description} ${slot.shape.format ?? ""}`);
  const weighing = (names: string[], weight: number): object => Object.fromEntries(names.map((name) => [name, weight]));
  const suited = Object.entries({
    patterned: 1,
    long: 0.5,
    ...(intent === "read" && ["text", "name"].includes(slot.kind) && { part: 5 }),
    ...SUITED[isAboutFolders ? "folder" : slot.kind],
    ...(isDocument && { text: 5, awkward: 0.7 }),
    ...weighing(formsIn(slot.complaints), slot.kind === "date" ? 6 : 1),
    ...weighing(asked, slot.kind === "name" || slot.kind === "date" ? 8 : 3),
  });
  const styles = suited.map(([name, weight]) => ({ name, weight, values: values[name] ?? [] }));
  return [...styles, { name: "offered", weight: 2, values: offered(slot, folders !== undefined) }];
}

/** The values that the schema and its prose hold out. An example may name a real thing, so it needs the sandbox. */
function offered({ shape, description, complaints }: Slot, sandboxed: boolean): string[] {
  const examples = [...[shape.examples ?? []].flat(), ...valuesIn(description), ...valuesIn(complaints)];
  const all = [shape.default, ...(sandboxed ? examples : [])].filter((value) => typeof value === "string");
  return all.filter((value) => !/^[/~]|\.\.|:\/\//.test(value));
}

function ofLength(sentence: string, length: number): string {
  return sentence.padEnd(Math.min(length, LONGEST_VALUE), `, ${sentence}`).slice(0, length);
}

export function numberStyles(slot: Slot, sandboxed: boolean, intent: Intent): Style[] {
  const { shape } = slot;
  const name = slot.words.join(" ");
  const style = (values: (number | undefined)[], weight = 3): Style => ({
    name: `number ${weight}`,
    weight,
    values: values.filter((value) => value !== undefined),
  });
  const [least, most] = boundsOf(shape);
  if (/\b(pid|process id|port)$/.test(name)) return [];
  if (isDeadline(slot)) return [style([numberAt(shape, "default") ?? most ?? 86_400])];
  if (/\b(duration|delay|sleep|wait|interval)\b/.test(name)) return [style([Math.max(least ?? 1, 1)])];
  // A small id is likely to be that of somebody's real row.
  const isId = slot.kind === "id" || /\b(number|index)$/.test(name);
  if (isId && !sandboxed && intent !== "read") return [style([Math.min(987_654, most ?? Infinity)])];
  if (slot.kind === "id") return [style([1, 2, 3, 99], 0.5)];
  const small = [1, 2, 3, 5].map((value) => value + Math.max(0, (least ?? 0) - 1));
  const edges = [0, least, most !== undefined && most <= 1000 ? most : undefined];
  if (isPaging(slot)) return [style(small), style([...edges, 10], 1)];
  const between = least !== undefined && most !== undefined ? (least + most) / 2 : undefined;
  return [style(small), style([...edges, between, 7, 10, 42, 100, -1, -4, 2.5, 0.25], 2)];
}

/** A short one would make the answer depend on the machine's speed. */
export function isDeadline({ words: terms }: Pick<Slot, "words">): boolean {
  return terms.some((word) => /^(timeout|ttl|expir)/.test(word));
}

function boundsOf(shape: Shape): [number | undefined, number | undefined] {
  const [above, below] = [numberAt(shape, "exclusiveMinimum"), numberAt(shape, "exclusiveMaximum")];
  return [
    numberAt(shape, "minimum") ?? (above === undefined ? undefined : above + 1),
    numberAt(shape, "maximum") ?? (below === undefined ? undefined : below - 1),
  ];
}
