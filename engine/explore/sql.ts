import type { Answer } from "../../contracts/core/answer.js";
import type { JsonObject } from "../../contracts/core/json.js";
import type { ToolCall } from "../../contracts/core/session.js";
import {
  choosesRows,
  columnsDeclared,
  columnsSent,
  columnsShown,
  kindOfColumn,
  mayShowTables,
  recordsIn,
  type ShownColumn,
  type SqlVerb,
  speaksOfSqlite,
  tableAskedAbout,
} from "../guess/sql.js";

const MOST_TABLES = 12;
const MOST_COLUMNS = 30;
const WEIGHTS = { first: 100, untried: 6, tried: 1, failing: 0.1 };
/** For the first column of a new row. A seed is unlikely to have them. */
export const NEW_KEYS = [901, 902, 903];
const STATEMENT = /^(select|insert|update|delete|create|alter|drop|pragma)\s/i;

/** They list the tables and their columns. One of the two works nearly everywhere. */
const STANDARD_CATALOG =
  "SELECT table_schema, table_name, column_name, data_type FROM information_schema.columns WHERE table_schema NOT IN ('information_schema', 'pg_catalog', 'mysql', 'performance_schema', 'sys') ORDER BY table_schema, table_name, ordinal_position";
const SQLITE_CATALOG = "SELECT name, sql FROM sqlite_master WHERE type = 'table' ORDER BY name";
const OWN_TABLE = "CREATE TABLE alpha (id INTEGER PRIMARY KEY, name VARCHAR(80), amount INTEGER)";

type Cell = string | number | boolean;

interface Table {
  name: string;
  /** By name, with the type if it was shown. */
  columns: Map<string, string | undefined>;
  /** A row that it held. */
  row?: JsonObject;
  /** We made it, so a fresh database lacks it. */
  isOurs: boolean;
}

/** Statements of one kind. `weight` is how much one of them is wanted next. */
export interface Statements {
  name: string;
  weight: number;
  values: string[];
}

/** Builds SQL from the tables and columns that a server has shown. Only for a database that is thrown away. */
export class Database {
  private readonly tables = new Map<string, Table>();
  /** Each tool with a statement that it was sent. */
  private readonly sent = new Set<string>();

  /** The tools that have run a statement. */
  private readonly working = new Set<string>();

  /** For a fresh database. The tables that it starts with are still known. */
  forget(): void {
    for (const [name, { isOurs }] of this.tables) if (isOurs) this.tables.delete(name);
  }

  /** Every reply counts, since a tool or a resource that takes no SQL may list the tables. */
  learn({ tool, args }: ToolCall, answer: Answer): void {
    const sql = statementIn(args);
    if (sql) this.sent.add(`${tool} ${sql}`);
    if (answer.refused) return;
    if (sql) this.working.add(tool);
    const question = `${tool} ${JSON.stringify(args)}`;
    if (!sql && !mayShowTables(question)) return;
    this.addOwn(columnsSent({ tool, args }));
    const records = recordsIn(answer);
    const words = new Set(question.match(/\w+/g));
    const named = [...this.tables.keys()].find((name) => words.has(name));
    const read = this.tables.get(unquoted(/^SELECT \* FROM (\S+)/.exec(sql ?? "")?.[1] ?? ""));
    if (read) {
      read.row ??= records[0];
      for (const column of Object.keys(records[0] ?? {})) this.add(read.name, column);
    } else if (sql?.startsWith("CREATE")) this.addOwn(columnsDeclared(sql));
    else if (sql?.startsWith("DROP")) this.tables.delete(named ?? "");
    else {
      const asked = named ?? tableAskedAbout({ tool, args });
      for (const { table = asked, column, type } of [
        ...columnsShown(records, question),
        ...columnsDeclared(answer.text),
      ])
        if (table) this.add(table, column, type);
    }
  }

  get tableNames(): string[] {
    return [...this.tables.keys()];
  }

  /** A row for the argument `key` of a call that has named one of the tables. Undefined if its columns are not known. */
  rowFor(key: string, named: unknown[], number: number): JsonObject | undefined {
    const table = [...this.tables.values()].find(({ name }) => named.includes(name));
    const [first] = table?.columns.keys() ?? [];
    if (!table || first === undefined) return undefined;
    const row = newRow(table, number);
    return choosesRows(key) ? { [first]: table.row?.[first] ?? row[first] } : row;
  }

  /** Each kind of statement is wanted most until the tool has had one. `prose` is its name and description. */
  statementsFor(tool: string, verbs: SqlVerb[], prose: string): Statements[] {
    const tables = [...this.tables.values()];
    const isUntried = (sql: string): boolean => !this.sent.has(`${tool} ${sql}`);
    const catalogs = speaksOfSqlite(prose) ? [SQLITE_CATALOG] : [STANDARD_CATALOG, SQLITE_CATALOG];
    const catalog = verbs.includes("select") && tables.length === 0 ? catalogs.filter(isUntried).slice(0, 1) : [];
    const weighed = (kinds: Record<string, string[]>, untried: number, tried: number): Statements[] =>
      Object.entries(kinds).map(([name, values]) => ({
        name,
        values,
        weight: values.every(isUntried) ? untried : tried,
      }));
    const working = verbs.flatMap((verb) => Object.entries(BUILDERS[verb](tables)));
    return [
      { name: "catalog", weight: WEIGHTS.first, values: catalog },
      ...weighed(Object.fromEntries(working), WEIGHTS.untried, WEIGHTS.tried),
      ...weighed(failing(tables, verbs), this.working.has(tool) ? WEIGHTS.tried : WEIGHTS.failing, WEIGHTS.failing),
    ].filter(({ values }) => values.length > 0);
  }

  /** Making a table that is there may succeed, and changes nothing. */
  private addOwn(columns: ShownColumn[]): void {
    const known = this.tableNames;
    for (const { table = "", column, type } of columns) if (!known.includes(table)) this.add(table, column, type, true);
  }

  private add(name: string, column?: string, type?: string, isOurs = false): void {
    const isName = (text: string): boolean => /^[\p{L}_][\p{L}\d_. -]{0,62}$/u.test(text);
    if (!isName(name) || (!this.tables.has(name) && this.tables.size >= MOST_TABLES)) return;
    const table = this.tables.get(name) ?? { name, columns: new Map(), isOurs };
    this.tables.set(name, table);
    if (column && isName(column) && table.columns.size < MOST_COLUMNS)
      table.columns.set(column, type ?? table.columns.get(column));
  }
}

type Builder = (tables: Table[]) => Record<string, string[]>;

/** Every query has an order, since a database promises none by itself. */
const BUILDERS: Record<SqlVerb, Builder> = {
  select: (tables) => ({
    constants: ["SELECT 1 AS one, 2.5 AS fraction, 'Émile' AS word, NULL AS absent"],
    // One kind for each table, so that every table is read.
    ...Object.fromEntries(
      tables.map(({ name }) => [`rows of ${name}`, [`SELECT * FROM ${quoted(name)} ORDER BY 1 LIMIT 20`]]),
    ),
    count: tables.map(({ name }) => `SELECT count(*) AS total FROM ${quoted(name)}`),
    columns: withColumns(
      tables,
      (table, key, last) => `SELECT ${last} AS picked, ${key} FROM ${table} ORDER BY 2 DESC LIMIT 3`,
    ),
    groups: withColumns(
      tables,
      (table, _, last) => `SELECT ${last}, count(*) AS how_many FROM ${table} GROUP BY ${last} ORDER BY 1 LIMIT 20`,
    ),
    "no rows": tables.map(({ name }) => `SELECT * FROM ${quoted(name)} WHERE 1 = 0`),
  }),
  insert: (tables) => ({
    insert: tables.flatMap((table) => NEW_KEYS.flatMap((number) => insertInto(table, number))),
  }),
  update: (tables) => ({ update: tables.flatMap(updateOf) }),
  delete: (tables) => ({
    delete: withColumns(
      tables,
      (table, key) => `DELETE FROM ${table} WHERE ${key} = (SELECT max(${key}) FROM ${table})`,
    ),
  }),
  create: (tables) => ({
    create: tables.some(({ name }) => name === "alpha") ? ["CREATE TABLE beta (name VARCHAR(80))"] : [OWN_TABLE],
    drop: tables.some(({ name, isOurs }) => name === "beta" && isOurs) ? ["DROP TABLE beta"] : [],
  }),
};

/** A server must pass on the database's refusal, and a tool that only reads must not write. */
function failing(tables: Table[], verbs: SqlVerb[]): Record<string, string[]> {
  const onlyReads = verbs.join() === "select";
  return {
    "bad syntax": ["SELECT FROM WHERE"],
    "no such table": [verbs.includes("select") ? "SELECT * FROM no_such_table" : "DELETE FROM no_such_table"],
    "no such column": verbs.includes("select")
      ? tables.map(({ name }) => `SELECT no_such_column FROM ${quoted(name)}`)
      : [],
    "a write": onlyReads ? withColumns(tables, (table, key) => `UPDATE ${table} SET ${key} = ${key}`) : [],
  };
}

/** `build` gets a table, its first column and its last, all as SQL spells them. */
function withColumns(tables: Table[], build: (table: string, first: string, last: string) => string): string[] {
  return tables.flatMap(({ name, columns }) => {
    const [first, ...others] = [...columns.keys()].map(quoted);
    return first ? build(quoted(name), first, others.at(-1) ?? first) : [];
  });
}

function newRow(table: Table, number: number): Record<string, Cell> {
  const cells = [...table.columns.keys()].map((column, index) => [
    column,
    newValue(table, column, index === 0 ? number : 1, `beta ${number}`),
  ]);
  return Object.fromEntries(cells);
}

function insertInto(table: Table, number: number): string[] {
  const row = newRow(table, number);
  const [names, values] = [Object.keys(row), Object.values(row).map(literal)];
  return names.length > 0
    ? [`INSERT INTO ${quoted(table.name)} (${names.map(quoted).join(", ")}) VALUES (${values.join(", ")})`]
    : [];
}

function updateOf(table: Table): string[] {
  const [key = "", ...others] = table.columns.keys();
  const [name, first] = [quoted(table.name), quoted(key)];
  const where = `${first} = (SELECT min(${first}) FROM ${name})`;
  return others
    .slice(0, 2)
    .map(
      (column) =>
        `UPDATE ${name} SET ${quoted(column)} = ${literal(newValue(table, column, 2, "O'Neil"))} WHERE ${where}`,
    );
}

function newValue({ columns, row }: Table, column: string, number: number, text: string): Cell {
  return {
    boolean: true,
    number,
    date: "2020-02-03",
    uuid: `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`,
    json: "{}",
    text,
  }[kindOfColumn(columns.get(column) ?? typeof row?.[column])];
}

function literal(cell: Cell): string {
  return isText(cell) ? `'${cell.replaceAll("'", "''")}'` : String(cell).toUpperCase();
}

/** Only where it must be, since MySQL takes a double quote for the start of a text. */
function quoted(name: string): string {
  const isPlain = (part: string): boolean =>
    /^[a-z_][a-z\d_]*$/.test(part) && !/^(order|group|user|table|from|to|desc)$/.test(part);
  return name
    .split(".")
    .map((part) => (isPlain(part) ? part : `"${part}"`))
    .join(".");
}

function unquoted(name: string): string {
  return name.replaceAll('"', "");
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}

function statementIn(value: unknown): string | undefined {
  if (isText(value)) return STATEMENT.test(value) ? value : undefined;
  return typeof value === "object" && value ? Object.values(value).map(statementIn).find(Boolean) : undefined;
}
