import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { guessKind } from "../guess/field.js";
import { guessSqlVerbs } from "../guess/sql.js";
import { Database } from "./sql.js";

const said = (value: unknown) =>
  answerOf({
    result: { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }] },
    exchange: {},
  });
const statements = (database: Database, prose = "Runs SQL"): string[] =>
  database.statementsFor("run", guessSqlVerbs(prose), prose).flatMap(({ values }) => values);
const CATALOG = statements(new Database())[0];

test.each([
  [
    "a catalog's rows",
    "run",
    { sql: CATALOG },
    { rows: ["id", "Full Name"].map((column_name) => ({ table_schema: "public", table_name: "people", column_name })) },
  ],
  [
    "a table of text",
    "run",
    { sql: CATALOG },
    "| table_name | column_name |\n|---|---|\n| people | id |\n| people | Full Name |",
  ],
  [
    "Python's spelling",
    "describe_table",
    { table: "people" },
    "[{'name': 'id', 'dflt': None}, {'name': 'Full Name', 'dflt': None}]",
  ],
  ["a resource", "read db://host/people/schema", {}, [{ column_name: "id" }, { column_name: "Full Name" }]],
  [
    "nested lists",
    "get_schema",
    {},
    { tables: [{ name: "people", columns: [{ name: "id" }, { name: "Full Name" }] }] },
  ],
])("tables and columns are learnt from %s", (_, tool, args, reply) => {
  const database = new Database();
  database.learn({ tool, args }, said(reply));
  expect(statements(database)).toContain('SELECT "Full Name" AS picked, id FROM people ORDER BY 2 DESC LIMIT 3');
});

test("a row that is inserted fits the declared types", () => {
  const database = new Database();
  const sql = "CREATE TABLE sales (id INTEGER, total DECIMAL(8, 2), day DATE, item TEXT, PRIMARY KEY (id))";
  database.learn({ tool: "run", args: { sql: "SELECT name, sql FROM sqlite_master" } }, said([{ name: "sales", sql }]));
  expect(statements(database)).toContain(
    "INSERT INTO sales (id, total, day, item) VALUES (901, 1, '2020-02-03', 'beta 901')",
  );
});

test("a fresh database has the tables that were shown, and none of ours", () => {
  const database = new Database();
  database.learn({ tool: "list_tables", args: {} }, said(["people"]));
  database.learn({ tool: "run", args: { sql: "CREATE TABLE alpha (id INTEGER)" } }, said("ok"));
  const read = () => statements(database).flatMap((sql) => /^SELECT \* FROM (\w+) ORDER/.exec(sql)?.[1] ?? []);
  expect(read()).toEqual(["people", "alpha"]);
  database.forget();
  expect(read()).toEqual(["people"]);
});

test("a tool that only reads gets one write, among the statements that must fail", () => {
  const database = new Database();
  database.learn({ tool: "describe_table", args: { table: "people" } }, said([{ name: "id" }]));
  const all = statements(database, "query Run a read-only SQL query");
  expect(all.filter((sql) => !sql.startsWith("SELECT"))).toEqual(["UPDATE people SET id = id"]);
  expect(all).toEqual(expect.arrayContaining(["SELECT * FROM no_such_table", "SELECT no_such_column FROM people"]));
});

test.each([
  ["read_query Execute a SELECT query", "select"],
  ["write_query Execute an INSERT, UPDATE, or DELETE query", "insert update delete"],
  ["create_table Create a new table", "create"],
  ["execute_sql Execute SQL", "select insert update delete create"],
])("%s runs %s", (prose, verbs) => {
  expect(guessSqlVerbs(prose).join(" ")).toBe(verbs);
});

test("a query is SQL where its tool speaks of SQL, unless it is a search", () => {
  expect(guessKind("query", {}, "run Runs a query on MySQL").value).toBe("sql");
  expect(guessKind("query", { description: "Words to search for" }, "docs The PostgreSQL manual").value).toBe("query");
});

test("a query is SQL where its tool names statements in capitals", () => {
  expect(guessKind("query", {}, "change Runs an INSERT or UPDATE").value).toBe("sql");
  expect(guessKind("query", {}, "pick Lets you select a song").value).toBe("query");
});

test("a table that is described with no column does not exist", () => {
  const database = new Database();
  database.learn({ tool: "describe_table", args: { table: "ghosts" } }, said({ table: "ghosts", columns: [] }));
  database.learn({ tool: "describe_table", args: { table: "Elves" } }, said({ table: "main.elves", columns: [] }));
  expect(database.tableNames).toEqual([]);
});

test("a list of tables counts, though its call speaks of columns", () => {
  const database = new Database();
  database.learn({ tool: "list_tables", args: { include_columns: false } }, said([{ table_name: "people" }]));
  expect(database.tableNames).toEqual(["people"]);
});

test("a table is made with the columns that were sent, unless it was there", () => {
  const database = new Database();
  const make = (table, columns) => database.learn({ tool: "create_table", args: { table, columns } }, said("done"));
  make("pets", [{ column_name: "age", data_type: "integer" }]);
  make("pets", [{ name: "colour", type: "text" }]);
  expect(database.rowFor("row", ["pets"], 7)).toEqual({ age: 7 });
});

test("a tool that adds columns to a table does not make one", () => {
  const database = new Database();
  database.learn({ tool: "add_table_columns", args: { table: "pets", columns: [{ name: "age" }] } }, said("done"));
  expect(database.tableNames).toEqual([]);
});
