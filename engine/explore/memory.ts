import { extname } from "node:path";
import { type Answer, jsonIn } from "../../contracts/core/answer.js";
import { at, isObject, type JsonObject, leavesOf } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { isNaming, type Label, labelOf, mayBeFolder, mayHoldAnyRows, namesOldPlace } from "../guess/field.js";
import { guessNumberForm } from "../guess/forms.js";
import { isMarkup, isOrdinalName, tokensIn } from "../guess/prose.js";
import { isEmpty } from "../guess/reply.js";
import { kindOfRow, variedRows } from "../guess/rows.js";
import { isTime, withoutTimes } from "../guess/times.js";
import { guessIntent, type Intent, movesThings, nounsOf, startsProcess } from "../guess/tool.js";
import { termsOf } from "../guess/words.js";

const MOST_ROWS = 200;
const MOST_ITEMS = 40;
const MOST_LINES = 2000;
const MOST_ROWS_OF_A_REPLY = 80;
const LONGEST_VALUE = 2000;
const DEEPEST = 6;
/** A reply says this early what it is about. */
const FIRST_ROWS = 4;

export type Scalar = string | number;

export interface Field extends Label {
  /** The same for all values that were seen in the same kind of place. */
  origin: string;
  value: Scalar;
  /** It is the id that a tool gave to the thing which it made. */
  isMade?: boolean;
}

/** Values that were seen together, and so are likely to belong together in a call. */
export interface Row {
  fields: Field[];
  /** The object that they stood in, unless they came from prose. */
  object?: JsonObject;
  /** Tells a row from the other kinds in its list, such as a folder from a file. */
  kind?: string;
  values: Set<Scalar>;
  seenAt: number;
}

export interface Seen {
  field: Field;
  row: Row;
}

type Found = Pick<Row, "fields" | "object" | "kind">;

/** The values of the calls that succeeded and of their replies. Its order never depends on a random id. */
export class Memory {
  private readonly known = new Map<string, Row>();
  private readonly gone = new Set<Scalar>();
  /** The pids of the processes that our calls had the server start. */
  readonly started: number[] = [];
  /** The folders that the server has named as its own. */
  readonly folders = new Set<string>();
  private now = 0;
  private byOrigin?: Map<string, Seen[]>;

  /** `isOurs` says whether a path is in a folder that we chose, or in the project, whose files may change. */
  constructor(private readonly isOurs: (path: string) => boolean = () => true) {}

  origins(): Map<string, Seen[]> {
    this.byOrigin ??= groupBy(
      this.rows.flatMap((row) => row.fields.map((field) => ({ field, row }))),
      ({ field }) => field.origin,
    );
    return this.byOrigin;
  }

  get rows(): Row[] {
    return [...this.known.values()];
  }

  has(value: Scalar): boolean {
    return this.rows.some(({ values }) => values.has(value));
  }

  /** Whether things of this kind, such as "project", have been seen with an id or a name. */
  knowsKind(noun: string): boolean {
    return [...this.origins().values()].some(
      ([seen]) => seen && isNaming(seen.field) && seen.field.owner.includes(noun),
    );
  }

  /** It was deleted, moved away or not found, and has not been seen since. */
  isGone(value: Scalar): boolean {
    return this.gone.has(value);
  }

  /** A refusal has said that it is not there. */
  noteGone(value: Scalar): void {
    this.gone.add(value);
  }

  /** What was last seen long ago may be gone. */
  recency({ seenAt }: Row): number {
    return 1 / (4 + this.now - seenAt);
  }

  /** Keeps names that the server has said exist, such as those of its "vaults". */
  note(kind: string, names: string[]): void {
    this.byOrigin = undefined;
    for (const name of names) this.keep({ fields: [field("name", termsOf(kind), name)] });
  }

  private keep(row: Found): void {
    for (const { value } of row.fields) this.gone.delete(value);
    const key = JSON.stringify(row.fields.map(({ origin, value }) => [origin, value]));
    this.known.set(key, { ...row, values: new Set(row.fields.map(({ value }) => value)), seenAt: this.now });
  }

  /** Returns the values that say what the call was about. */
  learn({ tool, args }: ToolCall, answer: Answer | undefined, intent: Intent): Scalar[] {
    this.now++;
    this.byOrigin = undefined;
    const owner = nounsOf(tool);
    const asked = ownFields(args, owner, true).filter(isIdentity);
    const heard = answer ? rowsOfAnswer(tool, answer, asked) : [];
    if (
      answer &&
      intent === "read" &&
      asked.length > 0 &&
      jsonIn(answer.text) === undefined &&
      answer.text.length <= LONGEST_VALUE
    )
      heard.push({ fields: [{ ...field("said", owner, answer.text), kind: "excerpt" }, ...asked] });
    if (intent === "read" && mayBeFolder(labelOf("path", owner), "")) this.learnFolders(asked, heard);
    if (startsProcess(tool))
      this.started.push(...heard.flatMap(({ fields }) => fields.filter(isPid).map(({ value }) => Number(value))));
    if (intent === "create") this.markMade(heard, owner, leavesOf(args));
    const given = heard[0]?.fields.filter(({ kind }) => kind === "id") ?? [];
    const sent = rowsIn(args, "", owner, given, true);
    const isShown = intent !== "remove" && !(intent === "read" && answer && isEmpty(answer));
    const told = intent === "read" ? sent.filter(({ fields }) => fields.some(isIdentity)) : sent;
    if (isShown) for (const row of [...told, ...inSteadyOrder(heard)]) this.keep(row);
    const stalest = [...this.known].sort(([, first], [, second]) => second.seenAt - first.seenAt).slice(MOST_ROWS);
    for (const [key] of stalest) this.known.delete(key);
    const isMovedAway = (one: Field): boolean => movesThings(tool) && namesOldPlace(one);
    for (const one of sent.flatMap(({ fields }) => fields))
      if ((intent === "remove" && isIdentity(one)) || isMovedAway(one)) this.gone.add(one.value);
    const made = heard.slice(0, FIRST_ROWS).flatMap(({ fields }) => fields.filter(({ kind }) => kind === "id"));
    return [...sent.flatMap(({ fields }) => fields.filter(isIdentity)), ...made].map(({ value }) => value);
  }

  /** A reply may show many ids, and numbers that pass for ids. The first new one in that of `create_task` is a task's. */
  private markMade(heard: Found[], owner: string[], sent: unknown[]): void {
    const isNew = ({ kind, value }: Field): boolean => kind === "id" && !sent.includes(value) && !this.has(value);
    const ids = heard.slice(0, FIRST_ROWS).flatMap((row) => row.fields.filter(isNew).map((id) => ({ row, id })));
    const { row, id } = ids.find((one) => isLongId(one.id)) ?? ids[0] ?? {};
    if (!row || !id) return;
    const made = field(id.words.join(" "), owner, id.value);
    row.fields.push({ ...made, origin: `made ${made.origin}`, isMade: true });
  }

  /** A tool about folders names the server's own, or lists one of those. Each name in that list then gives a path. */
  private learnFolders(asked: Field[], heard: Found[]): void {
    const listed = asked.map(({ value }) => String(value)).find((path) => this.folders.has(path));
    for (const { fields } of heard) {
      const [first] = fields;
      const value = String(first?.value);
      if (asked.length === 0 && value.startsWith("/") && !extname(value) && !this.isOurs(value))
        this.folders.add(value);
      if (listed && first?.kind === "name") fields.push(field("path", ["file"], `${listed}/${value}`));
    }
  }
}

/** Every value of a reply that a later call might be given. */
export function fieldsOfAnswer(tool: string, answer: Answer): Field[] {
  return rowsOfAnswer(tool, answer, []).flatMap(({ fields }) => fields);
}

function rowsOfAnswer(tool: string, { value }: Answer, asked: Field[]): Found[] {
  // A bare number from a tool that makes something is its id.
  const bare = at(value, "result") ?? value;
  const said = typeof bare === "number" && guessIntent({ name: tool }).value === "create" ? String(bare) : value;
  const rows = rowsIn(said, "", nounsOf(tool), asked, false).slice(0, MOST_ROWS_OF_A_REPLY);
  // An id stays one under any key, such as `children`.
  const ids = new Set(rows.flatMap(({ fields }) => fields.filter(isLongId)).map((one) => one.value));
  const asId = (one: Field): Field => (ids.has(one.value) && one.kind === "name" ? { ...one, kind: "id" } : one);
  return rows.map((row) => ({ ...row, fields: row.fields.map(asId) }));
}

function isPid({ words, owner, value }: Field): boolean {
  const name = words.join() === "id" ? (owner[0] ?? "") : words.join(" ");
  return guessNumberForm(name).value === "process" && /^[1-9]\d{1,7}$/.test(String(value));
}

function isLongId({ kind, value }: Field): boolean {
  return kind === "id" && String(value).length >= 6;
}

/** A server may list in the order of its random ids. */
function inSteadyOrder(rows: Found[]): Found[] {
  const wordsOf = ({ fields }: Found): string =>
    fields.flatMap(({ kind, value }) => (kind === "id" || kind === "cursor" ? [] : value)).join();
  const keyed = rows.map((row) => ({ row, key: wordsOf(row) }));
  return keyed.sort((one, other) => Number(one.key > other.key) - Number(one.key < other.key)).map(({ row }) => row);
}

function isIdentity({ kind, value }: Field): boolean {
  return typeof value === "number" ? kind === "id" : ["id", "name", "path", "folder", "url"].includes(kind);
}

function field(key: string, owner: string[], value: Scalar): Field {
  const label = labelOf(key, owner);
  return { ...label, origin: `${owner.join(" ")}.${label.words.join(" ")}.${typeof value}`, value };
}

function ownFields(object: JsonObject, owner: string[], isSent: boolean): Field[] {
  const all = Object.entries(object).flatMap(([key, inner]) =>
    variedRows(Array.isArray(inner) ? inner : [inner], MOST_ITEMS).flatMap((value) =>
      typeof value === "string" || typeof value === "number" ? field(key, owner, value) : [],
    ),
  );
  return all.filter(({ kind, words, value }) => {
    if (String(value).length > LONGEST_VALUE) return false;
    if (isSent || kind === "id" || kind === "cursor") return true;
    if (typeof value === "number") return isOrdinalName(words);
    return withoutTimes(value, "") === value || (kind !== "text" && !isTime(value));
  });
}

function rowsIn(value: unknown, key: string, owner: string[], above: Field[], isSent: boolean, depth = 0): Found[] {
  if (depth > DEEPEST) return [];
  const inner = (part: unknown, itsKey: string, itsOwner: string[], more = above): Found[] =>
    rowsIn(part, itsKey, itsOwner, more, isSent, depth + 1);
  if (typeof value === "string") {
    if (isSent) return [];
    const json = jsonIn(value);
    if (json !== undefined) return inner(json, "", owner);
    const isProse = (key === "" || labelOf(key, owner).kind === "text") && !isMarkup(value);
    return isProse ? rowsInProse(value, owner, above) : [];
  }
  if (Array.isArray(value))
    return variedRows(value, MOST_ITEMS).flatMap((item) => {
      if (key !== "" || typeof item !== "string") return inner(item, key, owner);
      return [
        { fields: [field(item.startsWith("/") ? "path" : "name", owner, item), ...above], kind: kindOfRow(item) },
      ];
    });
  if (!isObject(value)) return [];
  const isWrapper = mayHoldAnyRows(key);
  const itsOwner = isWrapper ? owner : termsOf(key);
  // The text at the top of a reply is the server's own prose.
  const own = ownFields(value, itsOwner, isSent).filter(({ kind }) => isSent || depth > 0 || kind !== "text");
  const inherited = [...own.filter(isIdentity), ...above].slice(0, 6);
  const nested = Object.entries(value).flatMap(([name, part]) => inner(part, name, itsOwner, inherited));
  return own.length > 0
    ? [{ fields: [...own, ...above], object: value, kind: isSent ? undefined : kindOfRow(value) }, ...nested]
    : nested;
}

function rowsInProse(text: string, owner: string[], above: Field[]): Found[] {
  return variedRows(text.split("\n", MOST_LINES), MOST_ITEMS).flatMap((line) => {
    // The 3 of "priority 3" is no id of the thing that the tool is about.
    const fields = tokensIn(line).map(({ key, owner: word, value }) =>
      field(key, [...termsOf(word), ...(word !== "" && /^[\d-]{1,5}$/.test(value) ? [] : owner)], value),
    );
    // Prose often repeats what was sent, of which a pattern may see only a piece.
    const own = fields.filter(
      ({ value }) =>
        !above.some(
          (one) => one.value !== value && String(value).length > 3 && String(one.value).includes(String(value)),
        ),
    );
    return own.length > 0 ? [{ fields: [...own.slice(0, 8), ...above], kind: kindOfRow(line) }] : [];
  });
}
