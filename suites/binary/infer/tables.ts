// The tables that a reply may hold, in JSON or in prose.
import type { RowLayout } from "../../../contracts/binary/description.js";
import { isObject, pathOf, pointerTo } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import type { ToolReply } from "../../../contracts/core/session.js";
import { paragraphsOf, type Token, titleOf, tokensOf } from "../../../engine/binding/lines.js";
import {
  bodyOf,
  fieldAt,
  type Node,
  nodesAt,
  opened,
  rowNodes,
  scalarsIn,
  textsOf,
} from "../../../engine/binding/rows.js";

export interface Table {
  layout: RowLayout;
  /** Where a row has values. */
  columns: string[];
  /** The keys or the heading that it stands under, the outermost first. */
  names: string[];
}

/** Finds, in a line of prose, what only a row of the wanted table would hold. */
export interface Anchor {
  isWord?(word: string): boolean;
  /** A text that may have spaces and punctuation. */
  textIn?(line: string): string | undefined;
}

const DEEPEST = 6;
/** The form of a list's rows is learnt from this many of them. */
const STUDIED_ROWS = 12;
const STUDIED_LINES = 400;
const MOST_KEYS = 40;
const MOST_TABLES = 100;
const NUMBER = /^(0x[\da-f]+|[a-f]*\d[\da-f]*)$/i;

/** What a row is known by is its own, and not its parent's. */
export function ownColumns({ columns }: Table): string[] {
  return columns.filter((column) => !column.startsWith("../"));
}

export function cellsOf({ layout }: Table, replies: ToolReply[]): ((column: string) => unknown)[] {
  return replies
    .flatMap((reply, index) => rowNodes(layout, reply, index === 0))
    .map((node) => (column) => fieldAt(node, column));
}

/** The layout that reads these fields from these columns. */
export function layoutOf({ layout }: Table, columns: Record<string, string>, hex: string[] = []): RowLayout {
  const digits = hex.length > 0 && { hex };
  if (layout.line === undefined) return { ...layout, fields: columns, ...digits };
  const fieldIn = (column: string): string => Object.keys(columns).find((field) => columns[field] === column) ?? "";
  return { ...layout, line: layout.line.replace(/\{(c\d+)\}/g, (_, column) => `{${fieldIn(column)}}`), ...digits };
}

/** The key that a column stands under. A column of prose has its label, if it has one. */
export function keyOf({ layout }: Table, column: string): string {
  if (layout.line === undefined) return column.split("/").at(-1) ?? "";
  return /([A-Za-z]\w*) ?[:=] ?$/.exec(layout.line.slice(0, layout.line.indexOf(`{${column}}`)))?.[1] ?? "";
}

export function jsonTables(replies: ToolReply[]): Table[] {
  const tops = replies.map((reply): Node => ({ value: bodyOf(reply).json }));
  const pointers = new Set(tops.flatMap(({ value }) => listsIn(value, [])));
  const plainestFirst = [...pointers].sort((one, other) => one.split("*").length - other.split("*").length);
  return plainestFirst.slice(0, MOST_TABLES).map((rows) => {
    const studied = tops.flatMap((top) => spread(nodesAt(top, rows)));
    const columns = new Set(studied.flatMap((node) => columnsOf(node, pathOf(rows))));
    return { layout: { rows }, columns: [...columns], names: pathOf(rows).filter((key) => key !== "*") };
  });
}

function spread<Item>(items: Item[]): Item[] {
  const step = Math.ceil(items.length / STUDIED_ROWS);
  return items.filter((_, index) => index % step === 0);
}

/** The pointers to lists, and to objects that may be maps, such as one from a library's name to its imports. */
function listsIn(given: unknown, path: string[]): string[] {
  const value = opened(given);
  if (typeof value !== "object" || value === null || path.length >= DEEPEST) return [];
  const values = Object.values(value);
  const isUniform =
    Array.isArray(value) || new Set(values.map((one) => (Array.isArray(one) ? "list" : typeof one))).size === 1;
  const asItems = isUniform
    ? [pointerTo([...path, "*"]), ...spread(values).flatMap((one) => listsIn(one, [...path, "*"]))]
    : [];
  const entries = isObject(value) && values.length <= MOST_KEYS ? Object.entries(value) : [];
  return [...new Set([...entries.flatMap(([key, one]) => listsIn(one, [...path, key])), ...asItems])];
}

function columnsOf(row: Node, path: string[]): string[] {
  const leaves = (value: unknown, depth: number): string[] =>
    typeof value === "object" && value !== null
      ? Object.entries(value)
          .slice(0, MOST_KEYS)
          .flatMap(([key, inner]) => {
            const place = pointerTo([key]).slice(1);
            if (!isObject(inner)) return place;
            return depth > 0 ? leaves(inner, depth - 1).map((rest) => `${place}/${rest}`) : [];
          })
      : ["."];
  const columns = leaves(row.value, 1);
  let [node, up] = [row, ""];
  for (const key of path.toReversed()) {
    if (!node.parent) break;
    if (key === "*" && isObject(node.parent.value)) columns.push(`${up}#`);
    if (key === "*" && up && isObject(node.value)) columns.push(...leaves(node.value, 0).map((place) => up + place));
    [node, up] = [node.parent, `${up}../`];
  }
  return columns;
}

/** The tables in a reply's prose, and in the texts that its JSON holds, whose rows have the anchor. */
export function proseTables(replies: ToolReply[], anchor: Anchor): Table[] {
  const inJson = replies.flatMap((reply) =>
    scalarsIn(bodyOf(reply).json).flatMap(({ path, value }) =>
      typeof value === "string" && value.includes("\n") ? pointerTo(path) : [],
    ),
  );
  const ofLines = jsonTables(replies).flatMap(({ layout, columns }) => (columns.includes(".") && layout.rows) || []);
  const places = [
    ...(replies.some((reply) => bodyOf(reply).prose) ? [undefined] : []),
    ...new Set([...inJson, ...ofLines]),
  ];
  return places.flatMap((rows) => {
    const place = rows === undefined ? {} : { rows };
    const names = pathOf(rows ?? "").filter((key) => key !== "*");
    const paragraphs = replies.flatMap((reply) => paragraphsOf(textsOf(place, reply).join("\n")));
    const byTitle = groupBy(paragraphs, ({ heading }) => titleOf(heading));
    const parts = [...byTitle].filter(([title]) => title && paragraphs.length > replies.length).slice(0, MOST_KEYS);
    return [["", paragraphs] as const, ...parts].flatMap(([under, same]) =>
      templatesOf(
        same.flatMap(({ lines }) => lines.slice(0, STUDIED_LINES)),
        anchor,
      ).map((line) => ({
        layout: { ...place, ...(under && { under }), line },
        columns: Array.from(line.matchAll(/\{(c\d+|text)\}/g), ([, column = ""]) => column),
        names: under ? [...names, under] : names,
      })),
    );
  });
}

interface Anchored {
  line: string;
  tokens: Token[];
  /** The anchor's first token, and the one after its last. */
  from: number;
  to: number;
}

function anchored(line: string, { isWord, textIn }: Anchor): Anchored | undefined {
  const tokens = tokensOf(line);
  const text = textIn?.(line);
  if (text === undefined) {
    const from = tokens.findIndex((token) => token.isWord && isWord?.(token.text));
    return from < 0 ? undefined : { line, tokens, from, to: from + 1 };
  }
  const start = line.indexOf(text);
  const before = (end: number): number => tokens.filter((token) => token.start < end).length;
  return { line, tokens, from: before(start), to: before(start + text.length) };
}

/** Templates for the commonest forms of line: each as it is, and with a stretch of its columns left open. */
function templatesOf(lines: string[], anchor: Anchor): string[] {
  const rows = lines.flatMap((line) => anchored(line, anchor) ?? []);
  const formOf = ({ tokens, from, to }: Anchored): string =>
    [...tokens.slice(0, from), { isWord: false, text: "@" }, ...tokens.slice(to)]
      .map(({ isWord, text }) => (isWord ? "w" : text))
      .join("");
  const forms = [...groupBy(rows, formOf).values()].sort((one, other) => other.length - one.length).slice(0, 3);
  return [...new Set(forms.flatMap((same) => templatesOfForm(same, anchor.textIn !== undefined)))];
}

function templatesOfForm(rows: Anchored[], isText: boolean): string[] {
  const [{ line, tokens, from, to }] = rows as [Anchored];
  const isFixed = (index: number): boolean =>
    index !== from &&
    /^[a-z]+$/i.test(tokens[index]?.text ?? "") &&
    rows.every((row) => row.tokens[index]?.text === tokens[index]?.text);
  const spelt = (start: number, end: number, keepsFixed: boolean): string =>
    tokens
      .slice(start, end)
      .map((token, place) => {
        const index = start + place;
        const isLabel = /^[:=]$/.test(tokens[index + 1]?.text ?? "");
        const isLiteral = !token.isWord || ((keepsFixed || isLabel) && isFixed(index));
        return (/\s/.test(line[token.start - 1] ?? "") ? " " : "") + (isLiteral ? token.text : `{c${index}}`);
      })
      .join("");
  const afterNumbers = tokens.flatMap(({ text }, index) => (NUMBER.test(text) ? index + 1 : [])).slice(0, 8);
  return [false, true].flatMap((keepsFixed) => {
    const part = (start: number, end = tokens.length): string => spelt(start, end, keepsFixed);
    if (isText) return `${part(0, from)} {text}${part(to)}`.trim();
    const openEnds = [to, ...afterNumbers.filter((end) => end > to)].map((end) => `${part(0, end)} {...}`);
    const openMiddles = [0, ...afterNumbers.filter((end) => end <= from)].map(
      (end) => `${part(0, end)} {...} ${part(from).trim()}`,
    );
    return [part(0), ...openEnds, ...openMiddles].map((template) => template.trim());
  });
}
