import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import type { JsonObject } from "../../contracts/core/json.js";
import type { ProjectFile } from "../../contracts/core/project-file.js";
import { type CopyPlaces, GivenFiles } from "./given-files.js";
import { Values } from "./values.js";
import { MARKED_TEXT, MARKS } from "./vocabulary.js";

const string = { type: "string" };
const integer = { type: "integer" };

interface Tool {
  name: string;
  description?: string;
  inputSchema: JsonObject;
  answer(args: Record<string, never>): string | Error;
}

function tool(name: string, properties: JsonObject, answer: Tool["answer"] = () => "Done", more = {}): Tool {
  return { name, answer, inputSchema: { type: "object", properties, required: Object.keys(properties), ...more } };
}

/** Calls the tools in turn, and returns the arguments that the last one accepted. */
function accepted(tools: Tool[], { rounds = 30, files = undefined as GivenFiles | undefined, sandboxed = true } = {}) {
  const values = new Values({ seed: 1, folders: sandboxed ? ["/data"] : undefined, files });
  files?.chooseFor(tools);
  files?.setUp();
  return Array.from({ length: rounds }, () => tools)
    .flat()
    .flatMap((one) => {
      const args = values.argumentsFor(one, { fedBack: true });
      if (!args) return [];
      const reply = one.answer(args as never);
      const isError = reply instanceof Error;
      const answer = answerOf({
        result: { isError, content: [{ type: "text", text: isError ? reply.message : reply }] },
      });
      if (isError) values.hearRefusal({ tool: one.name, args }, answer);
      else values.credit(args, 1);
      values.learn({ tool: one.name, args }, answer);
      return isError || one !== tools.at(-1) ? [] : [args];
    });
}

const RULE = "Provide either shelf with slot, or barcode";
const finder = tool(
  "find_book",
  Object.fromEntries(["a", "shelf", "b", "slot", "c", "barcode", "d"].map((key) => [key, string])),
  ({ shelf, slot, barcode }) => {
    const isRight = barcode === undefined ? shelf !== undefined && slot !== undefined : (shelf ?? slot) === undefined;
    return isRight ? "Tea" : new Error(RULE);
  },
  { required: [] },
);

test.each([
  ["a refusal", finder],
  [
    "the description",
    {
      ...finder,
      description: `${RULE}.`,
      answer: (args) => (finder.answer(args) === "Tea" ? "Tea" : new Error("No")),
    } as Tool,
  ],
])("arguments go together as %s says, in each way", (_, one) => {
  const calls = accepted([one]);
  expect(calls.length).toBeGreaterThan(22);
  expect(new Set(calls.map((args) => "barcode" in args)).size).toBe(2);
});

test("a thing that one tool's refusal lists is given to another", () => {
  const answer: Tool["answer"] = ({ vault }) => (vault === "home" ? "Done" : new Error("No"));
  const search = tool("search", { vault: string }, () => new Error("Unknown vault. Available vaults: home"));
  expect(accepted([search, tool("create_note", { vault: string }, answer)]).length).toBeGreaterThan(15);
});

test("a value that only the tool's description gives for an argument is sent early", () => {
  const description = "Shows a guide. For the basics, use show_guide(guideId='intro_01').";
  const answer: Tool["answer"] = ({ guideId }) => (guideId === "intro_01" ? "Done" : new Error("No"));
  const show = tool("show_guide", { guideId: string }, answer);
  expect(accepted([{ ...show, description }], { rounds: 2 }).length).toBeGreaterThan(0);
});

test("a value that a refusal lists outweighs all the names that replies have shown", () => {
  const names = Object.fromEntries(
    Array.from({ length: 26 }, (_, index) => [`${"k".repeat(index)}_name`, `n${index}`]),
  );
  const answer: Tool["answer"] = ({ key }) =>
    ["shell", "theme"].includes(key) ? "Done" : new Error("Not configurable. Allowed keys: shell, theme");
  const tools = [tool("get_info", {}, () => JSON.stringify(names)), tool("set_option", { key: string }, answer)];
  expect(accepted(tools, { rounds: 4 }).length).toBeGreaterThan(0);
});

test("an id after a label in prose reaches its argument, and nothing is taken from a page's markup", () => {
  const page = `<!doctype html>\n${Array.from({ length: 30 }, (_, index) => `<p id="p${index}" />`).join("\n")}`;
  const start = tool("start_search", {}, () => "Started session: run_17\nWorkers: 4\nEncoding: utf-8");
  const sent = accepted([start, tool("get_page", {}, () => page), tool("stop_search", { sessionId: string })]);
  expect(sent.filter(({ sessionId }) => /^p\d/.test(String(sessionId)))).toEqual([]);
  expect(sent.filter(({ sessionId }) => sessionId === "run_17").length).toBeGreaterThan(15);
});

test("both ends of a new link name things that exist", () => {
  const known = new Set<string>();
  const add = tool("create_entity", { name: string }, ({ name }) => String(known.add(name).size));
  const ends = { source: string, target: string, type: string };
  const links = { type: "array", items: { type: "object", properties: ends, required: Object.keys(ends) } };
  const link = tool("create_links", { links }, (args) =>
    (args.links as { source: string; target: string }[]).every((one) => known.has(one.source) && known.has(one.target))
      ? "Done"
      : new Error("Constraint failed"),
  );
  expect(accepted([add, link], { rounds: 12 }).length).toBeGreaterThan(3);
});

test("a file is moved to a new name in its own folder", () => {
  const list = tool("list_files", {}, () => JSON.stringify({ files: [{ path: "/data/in/a.md" }] }));
  const move = tool("move_file", { source: string, destination: string }, ({ source, destination }) =>
    source === "/data/in/a.md" && /^\/data\/in\/\w{2,}\.md$/.test(destination) ? "Done" : new Error("No"),
  );
  expect(accepted([list, { ...move, description: "Moves a file" }], { rounds: 10 }).length).toBeGreaterThan(0);
});

test("the path of an installed package, which a list of processes shows, is not read", () => {
  const list = tool("list_files", {}, () => JSON.stringify({ files: [{ path: "/app/node_modules/a/index.js" }] }));
  expect(JSON.stringify(accepted([list, tool("read_file", { path: string })]))).not.toContain("node_modules");
});

test("a timeout is never a number from a reply", () => {
  const status = tool("get_status", {}, () => JSON.stringify({ pid: 21705, version: 30000, timeout_id: 9000 }));
  const sent = accepted([status, tool("run_job", { timeout_ms: integer })], { rounds: 100 });
  expect(new Set(sent.map(({ timeout_ms }) => timeout_ms))).toEqual(new Set([2000]));
});

test("a text that has hung a tool is not sent to it again", () => {
  const values = new Values({ seed: 1, folders: ["/data"] });
  const show = tool("show", { format: { ...string, default: "pdf" } });
  const draw = () => Array.from({ length: 40 }, () => values.argumentsFor(show, { fedBack: true })?.format);
  expect(draw()).toContain("pdf");
  values.avoid({ tool: "show", args: { format: "pdf" } });
  expect(draw()).not.toContain("pdf");
});

test("the members of an inner object go together too", () => {
  const source = { type: "object", properties: { pages: string, a: string, b: string, text: string, id: string } };
  const read = tool("read", { source }, ({ source: { text, id } }) =>
    (text === undefined) === (id === undefined) ? new Error("Source is missing 'text' or 'id'") : "Done",
  );
  expect(accepted([read]).length).toBeGreaterThan(20);
});

test("a getter is asked about a kind of row that comes late in a long list", () => {
  const rows = Array.from({ length: 300 }, (_, index) => ({
    id: `row${index}`,
    type: index === 250 ? "link" : "file",
  }));
  const calls = accepted([tool("list_rows", {}, () => JSON.stringify(rows)), tool("get_row", { id: string })], {
    rounds: 8,
  });
  expect(calls).toContainEqual({ id: "row250" });
});

test("a token that a reply shows in prose reaches its argument", () => {
  const page = `${'- text "Tea"\n'.repeat(200)}- button "Send" [ref=e7]`;
  const click = tool("click", { ref: string }, ({ ref }) => (ref === "e7" ? "Done" : new Error("No")));
  expect(accepted([tool("get_page", {}, () => page), click]).length).toBeGreaterThan(15);
});

test("an id that was not found is seldom sent again, by any tool", () => {
  const values = new Values({ seed: 1, folders: ["/data"] });
  const said = (text: string, isError = false) => answerOf({ result: { isError, content: [{ type: "text", text }] } });
  values.learn({ tool: "get_page", args: {} }, said("- link [ref=e1]\n- link [ref=e2]"));
  const draw = (name: string) => values.argumentsFor(tool(name, { ref: string }), { fedBack: true }) as JsonObject;
  const stale = Array.from({ length: 20 }, () => draw("click")).find(({ ref }) => ref === "e1") as JsonObject;
  values.hearRefusal({ tool: "click", args: stale }, said("Ref e1 not found", true));
  const sent = Array.from({ length: 40 }, () => draw("hover").ref);
  expect(sent.filter((ref) => ref === "e1").length).toBeLessThan(6);
  expect(sent).toContain("e2");
});

test("files are read and written in a folder that the server names as its own", () => {
  const listing = [
    tool("list_allowed_folders", {}, () => "Allowed:\n/srv/notes"),
    tool("list_folder", { path: string }, ({ path }) =>
      path === "/srv/notes" ? "[FILE] prices.txt" : new Error("No"),
    ),
  ];
  const inside = (name: string) =>
    tool(name, { path: string }, ({ path }) => (/^\/srv\/notes\/[^/]+$/.test(path) ? "Done" : new Error("No")));
  expect(accepted([...listing, inside("read_file")])).toContainEqual({ path: "/srv/notes/prices.txt" });
  expect(accepted([...listing, inside("write_file")]).length).toBeGreaterThan(10);
});

test("only the pid of a process that a call started is sent, and only in the sandbox", () => {
  const tools = [
    tool("list_processes", {}, () => '[{"pid":1},{"pid":77}]'),
    tool("start_process", {}, () => "Started with PID 21750"),
    tool("kill_process", { pid: integer }),
  ];
  expect(new Set(accepted(tools).map(({ pid }) => pid))).toEqual(new Set([21750]));
  expect(accepted(tools, { sandboxed: false })).toEqual([]);
});

test("a write soon gets every mark, and a name that works gets one at its end", () => {
  const calls = accepted([tool("add_note", { name: string, content: string })], { rounds: 8 });
  expect(calls.map(({ content }) => content)).toContain(MARKED_TEXT);
  expect(MARKS.filter((mark) => !MARKED_TEXT.includes(mark))).toEqual([]);
  const names = calls.map(({ name }) => name);
  expect(names.some((name) => MARKS.some((mark) => names.includes(`${name}${mark}`)))).toBe(true);
});

test("a branch looks like a branch, whatever replies and errors show", () => {
  const tools = [
    tool("get_page", {}, () => '{"url":"https://example.com/a","title":"Green tea"}'),
    tool("create_branch", { branch: string }),
  ];
  for (const { branch } of accepted(tools, { rounds: 100 })) expect(branch).toMatch(/^[a-z0-9][\w/-]*\W*$/);
});

test("outside the sandbox, a write is not aimed at the main branch", () => {
  const calls = accepted([tool("create_commit", { branch: string })], { sandboxed: false });
  expect(calls.map(({ branch }) => branch).filter((branch) => String(branch).startsWith("main"))).toEqual([]);
  expect(calls).toHaveLength(30);
});

const CODE = "// Shapes\nfunction area(width) {\n  return width;\n}\n\narea(2);\n";

function project(files: Record<string, [ProjectFile["origin"], string]>, places?: CopyPlaces): GivenFiles {
  const listed = Object.entries(files).map(([name, [origin, text]]) => ({
    path: `${origin === "fixture" ? "/scratch" : "/app"}/${name}`,
    name,
    origin,
    size: text.length,
    read: () => Buffer.from(text),
  }));
  return new GivenFiles(() => listed, places);
}

test("a tool for code gets a source file, with a name that stands at its line and column", () => {
  const properties = { line: { ...integer, description: "1-based" }, character: integer, symbol: string, file: string };
  const hover = tool("hover_symbol", properties, ({ file, line, character, symbol }) => {
    const start = CODE.split("\n")[line - 1]?.indexOf(symbol) ?? -1;
    return file === "/app/src/a.js" && start >= 0 && character === start + 1 ? "A function" : new Error("No");
  });
  const files = project({ "README.md": ["committed", "# A"], "src/a.js": ["committed", CODE] });
  expect(accepted([hover], { files }).length).toBeGreaterThan(12);
});

const IN_APP = { project: "/app", scratch: "/scratch" };

test("a tool that searches files gets a folder of them, and words that are in some", () => {
  const files = new GivenFiles(() => [], { project: "/shop", scratch: "/scratch" });
  const pattern = { ...string, description: "A regular expression" };
  const search = tool("search", { pattern, path: { ...string, description: "The file or folder to search" } });
  const calls = accepted([search], { files });
  const [step] = files.setUp().filter((one) => Object.keys(one.files).length > 1);
  const finds = ({ pattern, path }: JsonObject) =>
    String(path).endsWith("crosscheck/notes") && Object.values(step.files).join().includes(String(pattern));
  expect(calls.filter(finds).length).toBeGreaterThan(4);
  expect(Object.keys(step.files)).toContain("${project}/crosscheck/notes/.tea.md");
});

test("a recording never names a file of the project, even if a made-up name happens to be one", () => {
  const files = project({ "notes.md": ["committed", "a"], "docs/guide.md": ["committed", "b"] }, IN_APP);
  const paths = accepted([tool("write_file", { path: { ...string, description: "Relative" } })], {
    files,
    rounds: 200,
  });
  expect(paths.map(({ path }) => path)).toContain("beta.txt");
  expect(paths.filter(({ path }) => ["notes.md", "docs", "docs/guide.md"].includes(String(path)))).toEqual([]);
});

test.each<[string, Parameters<typeof project>[0], string, CopyPlaces, Record<string, unknown>]>([
  [
    "a project's file is copied beside itself",
    { "src/a.js": ["uncommitted", CODE] },
    "lint",
    IN_APP,
    { "${project}/src/crosscheck/a.js": CODE },
  ],
  [
    "a fixture's file comes first, and stays in its place",
    { "a.csv": ["committed", "a\n"], "in/b.csv": ["fixture", "b\n"] },
    "read_csv",
    IN_APP,
    { "${scratch}/in/b.csv": "b\n" },
  ],
  [
    "data that is not committed is never copied",
    { "contacts.csv": ["uncommitted", "Ada\n"] },
    "read_csv",
    IN_APP,
    { "${project}/crosscheck/sizes.csv": expect.stringContaining("Alpha") },
  ],
  [
    "code that holds a key is never copied",
    { "a.js": ["committed", `const token = "sk-12345678";\n${CODE}`] },
    "lint_javascript",
    IN_APP,
    { "${project}/crosscheck/shapes.js": expect.stringContaining("volume") },
  ],
  [
    "a server's own folder gets a copy",
    {},
    "read_image",
    { folder: "/data", scratch: "/scratch" },
    { "${folder}/pixel.png": { base64: expect.stringMatching(/^iVBOR/) } },
  ],
])("%s", (_, listed, name, places, written) => {
  const files = project(listed, places);
  files.chooseFor([tool(name, { path: string })]);
  expect(files.setUp()).toEqual([{ files: written }]);
});

test("a tool that takes a table and a row gets the columns that the table was made with", () => {
  const column = { type: "object", properties: { name: string, type: { enum: ["TEXT"] } }, required: ["name", "type"] };
  const tables = new Map();
  const create = tool("create_table", { name: string, columns: { type: "array", items: column } }, (args) => {
    if (!tables.has(args.name)) tables.set(args.name, new Set(args.columns.map(({ name }) => name)));
    else return new Error("It exists");
    return "Made";
  });
  const insert = tool("insert_row", { table: string, data: { type: "object" } }, ({ table, data }) =>
    Object.keys(data).every((key) => tables.get(table)?.has(key)) ? "Added" : new Error("No such column"),
  );
  expect(accepted([create, insert]).filter(({ data }) => Object.keys(data).length > 0).length).toBeGreaterThan(12);
});

test("an optional argument that every tool refuses is soon left out", () => {
  const tools = ["list_rows", "count_rows", "sum_rows"].map((name) => ({
    name,
    inputSchema: { type: "object", properties: { replica: string } },
  }));
  const values = new Values({ seed: 1, folders: ["/data"] });
  const refusal = (text) => answerOf({ result: { isError: true, content: [{ type: "text", text }] } });
  const given = (one) => values.argumentsFor(one, { fedBack: true, only: "replica" });
  for (const one of tools.slice(0, 2)) {
    const args = given(one);
    values.hearRefusal({ tool: one.name, args }, refusal(`Cannot reach ${args.replica}`));
  }
  const stillGiven = Array.from({ length: 40 }, () => given(tools[2])).filter(({ replica }) => replica !== undefined);
  expect(stillGiven.length).toBeGreaterThan(0);
  expect(stillGiven.length).toBeLessThan(16);
});
