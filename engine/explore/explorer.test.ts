import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { Explorer } from "./explorer.js";
import { fieldsOfAnswer } from "./memory.js";

const string = { type: "string" };

/** The calls that were not refused. A handler returns its reply's text, or an `Error` to refuse. */
function explore(handlers, { calls = 80, sandboxed = true, least = 0 } = {}) {
  const tools = Object.entries(handlers).map(([name, [properties, , required = Object.keys(properties)]]) => ({
    name,
    inputSchema: { type: "object", properties, required },
  }));
  const explorer = new Explorer(tools, { seed: 1, folders: sandboxed ? ["/data"] : undefined });
  const accepted = [];
  for (const due of explorer.rounds({ least: least || calls / tools.length, most: calls / tools.length }))
    for (const progress of due) {
      const call = { tool: progress.name, args: explorer.argumentsFor(progress) };
      if (!call.args) continue;
      const reply = handlers[call.tool][1](call.args);
      const isError = reply instanceof Error;
      explorer.learn(
        call,
        answerOf({ result: { isError, content: [{ type: "text", text: reply.message ?? reply }] } }),
      );
      if (!isError) accepted.push(call);
    }
  return accepted;
}

const taking =
  (form, complaint) =>
  ({ item }) =>
    form.test(item) ? "Done" : new Error(complaint);

test.each([
  ["a pattern", { pattern: "^[A-Z]{2}-\\d{3}$" }, /^[A-Z]{2}-\d{3}$/, "No"],
  ["a least length", { minLength: 120 }, /^.{120}/s, "No"],
  ["a form in its description", { description: "The day, as YYYY-MM-DD" }, /^\d{4}-\d\d-\d\d$/, "No"],
  ["a form that a refusal names", {}, /@/, "Invalid email address"],
  ["values that a refusal lists", {}, /^(SAVE10|HALF)$/, "Unknown. Valid codes: SAVE10, HALF"],
])("an argument with %s is found", (_, schema, form, complaint) => {
  expect(explore({ add: [{ item: { ...string, ...schema } }, taking(form, complaint)] }).length).toBeGreaterThan(5);
});

test("outside the sandbox, a refusal gets no address or listed value made up", () => {
  const add = [{ item: string }, taking(/@|:\/\/|^prod$/, "Expected an email, a URL or one of: prod, staging")];
  expect(explore({ add }, { sandboxed: false })).toEqual([]);
});

test("a key reaches the argument that is named after its kind of thing", () => {
  const keys = [];
  const calls = explore({
    create_project: [
      { name: string },
      ({ name }) => {
        keys.push(`P${"QRS"[keys.length % 3]}`);
        return JSON.stringify({ key: keys.at(-1), name });
      },
    ],
    create_issue: [{ project: string }, ({ project }) => (keys.includes(project) ? "Done" : new Error("No project"))],
  });
  expect(calls.filter(({ tool }) => tool === "create_issue").length).toBeGreaterThan(10);
});

test("an argument that only the server's validator knows of is given", () => {
  const missing = JSON.stringify([{ code: "invalid_type", expected: "number", path: ["details", "rank"] }]);
  const add = [
    { details: { type: "object" } },
    ({ details }) => (typeof details.rank === "number" ? "Done" : new Error(missing)),
  ];
  expect(explore({ add }).length).toBeGreaterThan(40);
  expect(explore({ add }, { sandboxed: false })).toEqual([]);
});

test("a tool that keeps refusing gets the names of things that exist, whatever its keys are", () => {
  const names = new Set();
  const calls = explore({
    create_person: [{ name: string }, ({ name }) => JSON.stringify({ count: names.add(name).size })],
    create_link: [
      { source: string, target: string },
      ({ source, target }) => (names.has(source) && names.has(target) ? "Done" : new Error("FOREIGN KEY failed")),
    ],
  });
  expect(calls.filter(({ tool }) => tool === "create_link").length).toBeGreaterThan(5);
});

test("the path of a JSON file is a path", () => {
  const calls = explore({ show: [{ path: { ...string, description: "A JSON file" } }, () => "Done"] });
  expect(calls.filter(({ args }) => /^[[{]/.test(args.path))).toEqual([]);
});

test("a value that a tool wants twice is given twice", () => {
  const drop = [
    { projectName: string, confirm_project_name: string },
    (args) => (args.projectName === args.confirm_project_name ? "Done" : new Error("No")),
  ];
  expect(explore({ purchase: drop }).length).toBeGreaterThan(40);
});

test("an id is known as one under any key of a reply", () => {
  const structuredContent = { tasks: [{ id: "k3x9qa", children: ["wzpt7m"] }, { id: "wzpt7m" }] };
  const fields = fieldsOfAnswer("list_tasks", answerOf({ result: { structuredContent } }));
  expect(fields.find(({ words }) => words[0] === "children")).toMatchObject({ kind: "id", value: "wzpt7m" });
});

test("settings are changed only once the other tools have answered", () => {
  let isSpoilt = false;
  const spoil = () => {
    isSpoilt = true;
    return "Saved";
  };
  const calls = explore(
    {
      set_config_value: [{ key: string }, spoil],
      read_note: [{ name: string }, () => (isSpoilt ? new Error("Not allowed") : "Tea")],
    },
    { calls: 8 },
  );
  expect(calls.map(({ tool }) => tool)).toEqual([...Array(3).fill("read_note"), "set_config_value"]);
});

test("the id of a new thing is told from the other numbers and ids in its prose", () => {
  const [tasks, project] = [[], "5819775b-ad5e-4852-b77f-8f4416b44771"];
  const create = () => {
    tasks.push(`8c059f42-429b-442e-b60f-9a37e09e94${10 + tasks.length}`);
    const facts = [
      "Level 0",
      "Priority 5 of 10",
      "Takes 30-60 minutes",
      "Step 1",
      "Step 2",
      `In project (ID: ${project})`,
    ];
    return [`Created (ID: ${tasks.at(-1)})`, ...facts].join("\n");
  };
  const calls = explore({
    create_task: [{ name: string }, create],
    get_task: [{ id: string }, ({ id }) => (tasks.includes(id) ? "Open" : new Error("No such task"))],
  });
  expect(calls.filter(({ tool }) => tool === "get_task").length).toBeGreaterThan(32);
});

test("tools that all lack the same thing get few calls, and answer once it is there", () => {
  let [refusals, isOpen, tries] = [0, false, 0];
  const answer = () => {
    refusals += Number(!isOpen);
    return isOpen ? "Tea" : new Error("No provider");
  };
  const needy = [{ name: string }, answer];
  const open = () => {
    isOpen ||= ++tries === 15;
    return isOpen ? "Open" : new Error(`Try ${tries} failed`);
  };
  const calls = explore({ start: [{ name: string }, open], get_a: needy, get_b: needy, get_c: needy }, { least: 2 });
  expect([refusals < 20, new Set(calls.map(({ tool }) => tool)).size]).toEqual([true, 4]);
});

test.each([
  ["a selector", "selector", "#name", "#fruit"],
  ["a reference from an outline", "ref", "e7", "e8"],
])("a browser's tools get the fields of our site that suit them, by %s", (_, key, textbox, combobox) => {
  const roles = ["generic", "heading", "paragraph", "link", "list", "form", "textbox", "combobox", "button"];
  const outline = roles.map((role, index) => `- ${role} "Some words" [ref=e${index + 1}]`).join("\n");
  const doneIf = (isRight) => (isRight ? "Done" : new Error("It cannot be done"));
  const calls = explore(
    {
      get_snapshot: [{}, () => outline],
      type_text: [{ [key]: string, text: string }, (args) => doneIf(args[key] === textbox)],
      select_option: [
        { [key]: string, value: string },
        (args) => doneIf(args[key] === combobox && args.value === "beta"),
      ],
    },
    { calls: 15 },
  );
  expect(new Set(calls.map(({ tool }) => tool)).size).toBe(3);
});
