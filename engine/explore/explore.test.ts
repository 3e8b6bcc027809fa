import { describe, expect, test } from "vitest";
import { installed } from "../../fixtures/test-support/programs.js";
import { string, writer } from "../../fixtures/test-support/recording.js";
import { inMemory, json, refusal, text } from "../../fixtures/test-support/servers.js";
import { resolveConfig } from "../../src/config/resolve.js";
import { withServer } from "../../src/run/with-server.js";
import { exploreServer } from "./explore.js";

async function explore(server, options = {}) {
  const resolved = await resolveConfig({ command: ["true"], sandbox: true });
  return withServer(resolved, inMemory(server), (context) => exploreServer(context, options));
}

const callsOf = ({ steps }) => steps.map(({ call }) => call);

/** Its state is in memory, so each launch starts empty. */
function notes(onCall = () => {}) {
  const titles = new Set();
  const noting = (handler) => (args) => onCall() ?? handler(args);
  return {
    tools: {
      add_note: writer(
        { title: string },
        noting(({ title }) => (titles.has(title) ? refusal() : text(`Added ${titles.add(title).size}`))),
      ),
      delete_note: writer(
        { title: string },
        noting(({ title }) => (titles.delete(title) ? text("Deleted") : refusal())),
      ),
      list_notes: writer(
        {},
        noting(() => json({ notes: [...titles].map((title) => ({ title })) })),
      ),
    },
  };
}

describe.skipIf(!installed("bwrap", "bubblewrap"))("exploring", () => {
  test("a server without state gets no setup, whatever its tools are named, and no answer twice", async () => {
    const digit = { type: "integer", minimum: 0, maximum: 9 };
    const tools = {
      add_one: writer({ n: digit }, ({ n }) => json({ sum: n + 1 })),
      set_square: writer({ n: digit }, ({ n }) => json({ isLarge: n > 4 })),
    };
    const { sequences } = await explore({ tools });
    const numbersFor = (tool) =>
      sequences.filter(({ subject }) => subject === tool).flatMap(({ steps }) => steps.map(({ args }) => args.n));
    expect(sequences.filter((one) => callsOf(one).some((call) => call !== one.subject))).toEqual([]);
    expect(numbersFor("add_one").sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(
      numbersFor("set_square")
        .map((n) => n > 4)
        .sort(),
    ).toEqual([false, true]);
  });

  test("each pair of a tool's choices is asked, and kept where it has an answer of its own", async () => {
    const choice = (name) => ({ enum: Array.from({ length: 7 }, (_, index) => `${name}${"abcdefg"[index]}`) });
    const asked = new Set();
    const show = ({ kind, detail }) => {
      asked.add(`${kind} ${detail}`);
      return json(kind === "kindf" && detail === "detailc" ? { columns: ["id"] } : { rows: 1 });
    };
    const { sequences } = await explore({
      tools: { get_objects: writer({ kind: choice("kind"), detail: choice("detail") }, show) },
    });
    for (const kind of choice("kind").enum)
      for (const detail of choice("detail").enum) expect(asked).toContain(`${kind} ${detail}`);
    expect(sequences.flatMap(({ steps }) => steps.map(({ args }) => args))).toContainEqual({
      kind: "kindf",
      detail: "detailc",
    });
  });

  test.each([
    ["log", (log) => text([...log, "end"].join("\n"))],
    ["count", (log) => json({ calls: log.length })],
  ])("a %s of all calls is not taken to show what a write did", async (_, show) => {
    const server = () => {
      const log = [];
      const { tools } = notes(() => void log.push("call"));
      const getLog = writer({}, () => log.push("log") && show(log));
      return { tools: { ...tools, get_log: { ...getLog, annotations: { readOnlyHint: true } } } };
    };
    const { sequences } = await explore(server);
    const holding = sequences.filter((one) => callsOf(one).includes("get_log"));
    expect(holding.map(callsOf)).toEqual([["get_log"]]);
  });

  test("a list that says when it is cached is no log, and still gets its filter", async () => {
    const server = () => {
      let calls = 0;
      const list = ({ kind }) => json({ items: [kind ?? "all"], ...(calls++ > 0 && { cached: true }) });
      const inputSchema = { type: "object", properties: { kind: { enum: ["tea"] } } };
      return { tools: { list_items: { inputSchema, call: list } } };
    };
    const steps = (await explore(server)).sequences.flatMap(({ steps }) => steps);
    expect(steps.map(({ args }) => args)).toContainEqual({ kind: "tea" });
  });

  test("a word of the catalog is sent as it is, even if a reply showed it first", async () => {
    const tools = {
      get_settings: writer({}, () => json({ mode: "detailed" })),
      show_report: writer({ mode: { enum: ["detailed"] } }, () => text("Report")),
    };
    const steps = (await explore({ tools })).sequences.flatMap(({ steps }) => steps);
    expect(steps.find(({ call }) => call === "show_report").args).toEqual({ mode: "detailed" });
  });

  test("only the wanted tool gets sequences, which set it up and read back what it did", async () => {
    const { sequences } = await explore(() => notes(), { tools: (name) => name === "delete_note" });
    expect(new Set(sequences.map(({ subject }) => subject))).toEqual(new Set(["delete_note"]));
    expect(new Set(sequences.map(({ shows }) => shows)).size).toBe(sequences.length);
    expect(sequences.map((one) => callsOf(one).join(" ")).join("\n")).toMatch(/add_note.* delete_note list_notes/);
  });

  test.each(["/home/kim", "/tmp"])(
    "%s, which the server allows, is worked in but not walked as a whole",
    async (folder) => {
      const paths = new Set();
      const tools = {
        list_allowed_directories: writer({}, () => json({ directories: [folder] })),
        list_directory: writer({ path: string }, ({ path }) => paths.add(path) && json({ entries: [] })),
      };
      await explore({ tools });
      expect([...paths].filter((path) => [folder, `${folder}/`].includes(path))).toEqual([]);
      expect([...paths].some((path) => String(path).startsWith(`${folder}/`))).toBe(true);
    },
  );

  test("a tool that is named as a read but counts is taken to write", async () => {
    const queue = () => {
      let issued = 0;
      return {
        tools: {
          get_ticket: writer({}, () => json({ number: ++issued })),
          get_queue: writer({}, () => json({ waiting: Array(issued).fill("someone") })),
        },
      };
    };
    const { sequences } = await explore(queue);
    expect(sequences.map(({ subject, shows }) => `${subject}: ${shows}`)).toContain("get_queue: after get_ticket");
  });

  test("a resource that only an answer links to is read", async () => {
    const link = { type: "resource_link", name: "card", uri: "card://first" };
    const server = {
      capabilities: { resources: {} },
      tools: {
        show_card: writer({}, () => ({
          content: [...["HTTPS://example.invalid/", "file:///a"].map((uri) => ({ ...link, uri })), link],
        })),
      },
      methods: {
        "resources/list": () => ({ resources: [] }),
        "resources/read": ({ uri }) => ({ contents: [{ uri, text: "A card" }] }),
      },
    };
    const { sequences } = await explore(server);
    const reads = sequences.flatMap(({ subject, steps }) =>
      steps.flatMap(({ read }, index) => (read ? [[subject, steps[index - 1].call, read]] : [])),
    );
    expect(reads).toEqual([["show_card", "show_card", "card://first"]]);
  });

  test("at a stop it returns what it has, even while a call is waiting", async () => {
    const stop = new AbortController();
    let calls = 0;
    const hangAtLast = () => (++calls < 8 ? undefined : new Promise(() => stop.abort()));
    const { sequences } = await explore(() => notes(hangAtLast), { stop: stop.signal });
    expect([calls, sequences.some(({ subject }) => subject === "add_note")]).toEqual([8, true]);
  });

  test("the call that crashes the server is named, but not one that it only happened to end in", async () => {
    let isFirstLaunch = true;
    const tools = {
      get_unlucky: writer({}, (_, { exit }) => {
        if (!isFirstLaunch) return text("here");
        isFirstLaunch = false;
        return exit(1);
      }),
      get_share: writer({ parts: { enum: [0, 1, 2] } }, ({ parts }, { exit }) =>
        parts === 0 ? exit(1) : text(6 / parts),
      ),
    };
    const { troubles, sequences } = await explore({ tools });
    expect([...troubles]).toEqual([
      ["get_share", expect.stringContaining('a valid call, {"parts":0}, crashed the server')],
    ]);
    expect(sequences.map(({ subject }) => subject)).toContain("get_unlucky");
  });

  test("a tool whose very first call crashes the server gets another", async () => {
    let first: string | undefined;
    const read = ({ name }, { exit }) => {
      first ??= name;
      return name === first ? exit(1) : text(`Hello ${name}`);
    };
    const { sequences } = await explore({ tools: { get_greeting: writer({ name: string }, read) } });
    expect(sequences.map(({ subject }) => subject)).toContain("get_greeting");
  });

  test("a refusal for too many requests is in no sequence", async () => {
    const limited = () => {
      let calls = 0;
      const greet = ({ name }) => (++calls > 60 ? refusal("Rate limit exceeded") : text(`Hello ${name}`));
      return { tools: { get_greeting: writer({ name: string }, greet) } };
    };
    const { sequences } = await explore(limited);
    expect(sequences.length).toBeGreaterThan(0);
    expect(sequences.filter(({ shows }) => shows.includes("refused"))).toEqual([]);
  });
});
