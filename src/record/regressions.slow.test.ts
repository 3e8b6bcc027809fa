import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isRed, record, string, writer } from "../../fixtures/test-support/recording.js";
import { checkInMemory, json, refusal, text, tool } from "../../fixtures/test-support/servers.js";
import { tracker } from "./tracker.fixture.mjs";

describe("a recording of an issue tracker", () => {
  const folder = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
  const path = join(folder, "tracker.json");
  const sandbox = { sandbox: true };
  const gate = (change, more = {}) =>
    checkInMemory(() => tracker(change), "scenario.answers", { ...sandbox, scenarios: [path], ...more });
  let recording: Awaited<ReturnType<typeof record>>;
  beforeAll(async () => {
    recording = await record(() => tracker(), sandbox, path);
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test("calls every tool, and holds no id or time of this run", () => {
    expect(recording).toMatchObject({ tools: { listed: 6, recorded: 6 }, leftOut: [] });
    expect(recording.text).not.toMatch(/[\da-f]{8}-(?!0000)[\da-f]{4}-/);
    expect(recording.text).not.toContain(new Date().toISOString().slice(0, 10));
    expect(recording.bytes).toBeLessThan(400 * 1024);
  });

  test.each(["a year later", "a new field", "a new tool", "a new argument", "pretty JSON", "other wording"])(
    "stays green with %s",
    async (change) => {
      expect(await isRed(() => tracker(change), path, sandbox)).toBe(false);
    },
  );

  test.each([
    "wrong order",
    "update drops the body",
    "keeps one label",
    "takes a taken title",
    "stays closed at",
    "deletes when declined",
    "ignores the filter",
    "a page skips one",
    "search minds case",
    "resource shows the body",
    "prompt has another role",
    "a tool is gone",
  ])("turns red: %s", async (change) => {
    expect(await isRed(() => tracker(change), path, sandbox)).toBe(true);
  });

  test("shows a failure as a diff and the few steps that it takes", async () => {
    const { status, findings } = await gate("delete does nothing");
    expect(status).toBe("fail");
    const steps = findings[0].details.filter((line) => line.startsWith("  step "));
    expect(steps.length).toBeLessThanOrEqual(8);
    expect(steps.join("\n")).toMatch(/create_issue.*delete_issue/s);
  });

  test("is not replayed outside the sandbox", async () => {
    await expect(gate("", { sandbox: false })).rejects.toThrow(/recorded in the sandbox/);
  });

  // Random values in replies are fed back into calls, so only a server without them is promised the same file.
  test("is the same for a seed", async () => {
    const lines = async () => (await record(() => tracker("no chance"), sandbox)).text.split("\n");
    const [first, again] = [await lines(), await lines()];
    const differing = first.findIndex((line, index) => line !== again[index]);
    expect(differing, `${first[differing]}\n${again[differing]}`).toBe(-1);
  });
});

const FAULTS = {
  "a wrong order number, which the server gives in prose and takes as a number": [
    { sandbox: true },
    (isMended) => {
      const orders = [];
      const tools = {
        add_order: writer({ item: string }, ({ item }) => text(`Order #${orders.push(item) + 1000} placed`)),
        get_order: writer({ order: { type: "integer" } }, ({ order }) => {
          const item = Number.isInteger(order) && orders[order - (isMended ? 1001 : 1000)];
          return item ? json({ item }) : refusal();
        }),
      };
      return { tools };
    },
  ],
  "a dropped field in a list that is paged in no steady order": [
    { sandbox: true },
    (isMended) => {
      const rows = [];
      const shown = ({ name, size }) => ({ name, size: isMended ? size : 0 });
      const tools = {
        add_row: writer({ name: string, size: { type: "integer" } }, (row) =>
          text(rows.length < 12 && rows.push({ ...row, place: Math.random() }) > 0),
        ),
        list_rows: tool({ limit: { type: "integer", minimum: 1 } }, ({ limit }) =>
          json({
            rows: rows
              .toSorted((one, other) => one.place - other.place)
              .slice(0, limit)
              .map(shown),
          }),
        ),
      };
      return { tools };
    },
  ],
  "an edit that loses the note": [
    { sandbox: true },
    (isMended) => {
      const notes = new Map();
      const edit = ({ title, append }) =>
        isMended ? notes.set(title, notes.get(title) + append) : notes.delete(title);
      const tools = {
        write_note: writer({ title: string, text: string }, (note) => text(Boolean(notes.set(note.title, note.text)))),
        edit_note: writer({ title: string, append: string }, (args) =>
          text(notes.has(args.title) && Boolean(edit(args))),
        ),
        read_note: writer({ title: string }, ({ title }) => text(notes.get(title) ?? "Try a search.")),
      };
      return { tools };
    },
  ],
  "rows of another kind in a list": [
    { samples: { list_issues: [{ repo: "demo/app" }] } },
    (isMended) => {
      const rows = [{ kind: "issue" }, { kind: "pull" }].filter(({ kind }) => !isMended || kind === "issue");
      return {
        tools: {
          list_issues: writer({ repo: string }, ({ repo }) => (repo === "demo/app" ? json({ rows }) : refusal())),
        },
      };
    },
  ],
  "a move that overwrites": [
    { samples: { put: [{ name: "a" }], move: [{ from: "a", to: "b" }] } },
    (isMended) => {
      const names = new Set();
      const move = ({ from, to }) => !(isMended && names.has(to)) && names.delete(from) && names.add(to);
      const tools = {
        put: writer({ name: string }, ({ name }) => text(Boolean(names.add(name)))),
        move: writer({ from: string, to: string }, (args) => (move(args) ? text("moved") : refusal())),
      };
      return { tools };
    },
  ],
  "a root that is not decoded": [
    {},
    (isMended) => {
      let folders = [];
      const pathOf = ({ uri }) => (isMended ? fileURLToPath(uri) : uri.slice("file://".length));
      const initialized = async (_params, _id, { ask }) => {
        folders = ((await ask("roots/list")).result?.roots ?? []).map(pathOf).filter((folder) => existsSync(folder));
      };
      return {
        tools: { where: tool({}, () => json({ folders })) },
        methods: { "notifications/initialized": initialized },
      };
    },
  ],
};

test.concurrent.for(Object.keys(FAULTS))(
  "a recording of the mended build finds %s",
  async (name, { expect, onTestFinished }) => {
    const folder = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const [more, server] = FAULTS[name];
    const { path } = await record(() => server(true), more, join(folder, "scenarios.json"));
    expect([await isRed(() => server(true), path, more), await isRed(() => server(false), path, more)]).toEqual([
      false,
      true,
    ]);
  },
);
