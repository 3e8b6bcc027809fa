// What a tool that takes SQL is for, and which tables and columns a reply shows.
import { type Answer, jsonIn } from "../../contracts/core/answer.js";
import { isObject, type JsonObject, objectsIn, parseJson } from "../../contracts/core/json.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { phraseOf, startOf } from "./words.js";

export type SqlVerb = "select" | "insert" | "update" | "delete" | "create";

export interface ShownColumn {
  /** Absent if the reply does not say, as when the call has named it. */
  table?: string;
  column?: string;
  type?: string;
}

const LONGEST_REPLY = 100_000;
const MOST_RECORDS = 500;
const DEEPEST = 6;
const USUAL_SCHEMA = /^(public|main|dbo|default)$/i;
const SYSTEM = /^(pg_|sqlite_|(information_schema|performance_schema|mysql|sys)\b)/i;
const CONSTRAINT = /^(primary|foreign|unique|check|constraint|key|index)$/i;

/** The kinds of statement that a tool says it runs. */
export function guessSqlVerbs(prose: string): SqlVerb[] {
  const text = startOf(prose).replaceAll("_", " ").toLowerCase();
  if (/read[- ]?only|only select|select (quer\w+ |statements? )?only|^read\b/.test(text)) return ["select"];
  const all: SqlVerb[] = ["select", "insert", "update", "delete", "create"];
  const named = all.filter((verb) => new RegExp(`\\b${verb}\\b`).test(text));
  if (/\b(ddl|migration)\b/.test(text) && named.length === 0) return ["create"];
  if (/^write\b/.test(text) && named.length === 0) return ["insert", "update", "delete"];
  return named.length > 0 ? named : all;
}

export function speaksOfSqlite(prose: string): boolean {
  return /sqlite|libsql|turso|\bd1\b/i.test(startOf(prose));
}

/** `question` is a tool's name and arguments, or a resource's address. */
export function mayShowTables(question: string): boolean {
  return /table|schema|column|describe/i.test(startOf(question));
}

export function namesATable(key: string): boolean {
  return /^table(_?name)?$/i.test(key);
}

/** Whether an object under this key says which rows are meant, and not what they are to hold. */
export function choosesRows(key: string): boolean {
  return /where|condition|filter|match|criteria/i.test(key);
}

export function makesATable(tool: string): boolean {
  return /(create|add|new|define) ?tables?($| (if|from|with|as|in)\b)/i.test(phraseOf(tool));
}

/** The columns of a table that a call makes from a list of them. */
export function columnsSent({ tool, args }: ToolCall): ShownColumn[] {
  if (!makesATable(tool)) return [];
  const table = tableAskedAbout({ tool, args }) ?? String(args.name);
  return columnsShown(objectsIn(args.columns), "columns").map((shown) => ({ ...shown, table }));
}

/** By an argument, or by a resource's address such as `db://host/people/schema`. */
export function tableAskedAbout({ tool, args }: ToolCall): string | undefined {
  const given = Object.entries(args).find(([key, value]) => /table/i.test(key) && typeof value === "string")?.[1];
  return /\b(\w{1,64})\/(schema|columns)\b/.exec(startOf(tool))?.[1] ?? (given as string | undefined);
}

const COLUMN_KINDS = [
  ["boolean", /bool/i],
  ["number", /int(?!erval)|num|dec|real|float|double|serial/i],
  ["date", /date|time/i],
  ["uuid", /uuid/i],
  ["json", /json|array/i],
] as const;

/** What a column of this type holds, in any dialect. */
export function kindOfColumn(type: string): (typeof COLUMN_KINDS)[number][0] | "text" {
  return COLUMN_KINDS.find(([, pattern]) => pattern.test(type))?.[0] ?? "text";
}

/** The rows in a reply: JSON, Python's spelling of it, or a table of text under a line of headings. */
export function recordsIn({ value, text }: Answer): JsonObject[] {
  const start = text.slice(0, LONGEST_REPLY);
  const inProse = start.slice(
    Math.max(0, start.search(/[[{]/)),
    Math.max(start.lastIndexOf("]"), start.lastIndexOf("}")) + 1,
  );
  const asJson = inProse.replaceAll("'", '"').replace(/\b(None|True|False)\b/g, "null");
  const data = typeof value === "object" ? value : (parseJson(inProse) ?? parseJson(asJson));
  return (data === undefined ? delimitedRows(start) : objectsUnder(data, "")).slice(0, MOST_RECORDS);
}

/** A list of names becomes records too, and a record learns the table that it stands under. */
function objectsUnder(value: unknown, key: string, table?: unknown, depth = 0): JsonObject[] {
  if (depth > DEEPEST) return [];
  if (typeof value === "string") {
    const json = jsonIn(value);
    return json === undefined ? [] : objectsUnder(json, key, table, depth + 1);
  }
  if (Array.isArray(value))
    return value
      .slice(0, MOST_RECORDS)
      .flatMap((item) => objectsUnder(typeof item === "string" ? { name: item } : item, key, table, depth + 1));
  if (!isObject(value)) return [];
  const own = /^tables$/i.test(key) || "columns" in value ? { table: value.name, ...value } : value;
  const record: JsonObject = /^columns$/i.test(key) ? { table, column: value.name, ...value } : own;
  const inner = Object.entries(value).flatMap(([name, part]) =>
    objectsUnder(part, name, record.table ?? record.table_name, depth + 1),
  );
  // The object around a list of rows is no row.
  return Object.values(value).some(Array.isArray) && !record.table && depth < 2 ? inner : [record, ...inner];
}

function delimitedRows(text: string): JsonObject[] {
  const lines = text.split("\n", MOST_RECORDS).filter((line) => /\w/.test(line));
  const separator = ["|", "\t"].find((one) => lines[0]?.includes(one)) ?? ",";
  const [headings = [], ...rows] = lines.map((line) =>
    line
      .trim()
      .replace(/^\||\|$/g, "")
      .split(separator)
      .map((cell) => cell.trim()),
  );
  if (!headings.every((heading) => /^\w+$/.test(heading))) return [];
  return rows
    .filter((row) => row.length === headings.length)
    .map((row) => Object.fromEntries(headings.map((heading, index) => [heading, row[index]])));
}

/** `question` is the tool's name and arguments, which tell what a bare `name` is the name of. */
export function columnsShown(records: JsonObject[], question: string): ShownColumn[] {
  const asked = startOf(question).replaceAll("_", " ");
  const isAboutColumns = /column|describe|table info|table schema/i.test(asked);
  const isAboutTables = !isAboutColumns && /\btables\b|:"table"|type ?= ?'table'/i.test(asked);
  const namesAsked = new Set<string | undefined>(question.toLowerCase().split(/[".]/));
  return records.flatMap((record) => {
    const text = (key: RegExp): string | undefined =>
      Object.entries(record).find(([name, value]) => key.test(name) && typeof value === "string")?.[1] as
        | string
        | undefined;
    const [name, schema] = [text(/^name$/i), text(/^(table_?)?schema(_?name)?$/i)];
    const own = text(/^(table(_?name)?|tbl_name|tables_in_\w+)$/i) ?? (isAboutTables ? name : undefined);
    const table = own && schema && /^\w+$/.test(schema) && !USUAL_SCHEMA.test(schema) ? `${schema}.${own}` : own;
    const column = text(/^(column(_?name)?|field)$/i) ?? (isAboutColumns && name !== own ? name : undefined);
    const declared = Object.values(record).flatMap((value) =>
      typeof value === "string" ? columnsDeclared(value) : [],
    );
    // A server may describe any name that it is given, as a table with no column.
    const isEcho = isAboutColumns && namesAsked.has(own?.toLowerCase().split(".").at(-1));
    const all = [
      ...declared,
      ...(column || (table && !isEcho) ? [{ table, column, type: text(/^(data_?|column_?)?type$/i) }] : []),
    ];
    return all.filter((shown) => !SYSTEM.test(shown.table ?? ""));
  });
}

/** By the CREATE TABLE statements in a text. */
export function columnsDeclared(text: string): ShownColumn[] {
  const [, ...statements] = text.slice(0, LONGEST_REPLY).split(/\bcreate table (?:if not exists )?/i);
  return statements.flatMap((statement) => {
    const [, table, body = ""] = /^["`[]?([\w.]{1,100})["`\]]?\s{0,9}\(([^;]*)/.exec(statement) ?? [];
    const definitions = body.replace(/\([^()]*\)/g, "").split(",");
    return definitions.flatMap((definition) => {
      const [, column = "", type] = /^["`[]?(\w{1,100})["`\]]?(?:\s{1,99}(\w+))?/.exec(definition.trim()) ?? [];
      return table && column && !CONSTRAINT.test(column) ? { table, column, type } : [];
    });
  });
}
