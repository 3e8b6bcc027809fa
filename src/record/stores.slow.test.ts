import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";

const LIBRARY = new URL("../../fixtures/test-support/small-server.mjs", import.meta.url);

/** Each call says in which folder the board is. Its report is written to a file that no tool reads. */
const BOARD = `import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json, serve, text } from "./small-server.mjs";
const string = { type: "string" };
const no = (why) => ({ ...text(why), isError: true });
const taking = (own, call) => {
  const properties = { workingDirectory: { ...string, description: "The directory of the JSON store" }, ...own };
  return { inputSchema: { type: "object", properties, required: Object.keys(properties) }, call(args) {
    if (Object.keys(properties).some((key) => typeof args[key] !== "string")) return no("Invalid arguments");
    if (!existsSync(args.workingDirectory)) return no("No such directory: " + args.workingDirectory);
    const file = join(args.workingDirectory, "board.db");
    const store = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    try {
      const reply = call(store, args);
      writeFileSync(file, JSON.stringify(store));
      return reply;
    } catch (error) {
      return no(error.code ?? error.message);
    }
  } };
};
serve({ tools: {
  create_board: taking({}, (store) => ((store.board ??= { cards: [] }), text("Ready"))),
  add_card: taking({ title: string }, ({ board }, { title }) => {
    if (!board) return no("There is no board yet");
    board.cards.push({ id: randomUUID(), title, done: false });
    return json(board.cards.at(-1));
  }),
  complete_card: taking({ cardId: string }, ({ board }, { cardId }) => {
    const card = board?.cards.find(({ id }) => id === cardId);
    if (!card) return no("Card not found");
    card.done = true;
    return json(card);
  }),
  write_report: taking({ outputPath: string }, ({ board }, { workingDirectory, outputPath }) => {
    if (!outputPath.startsWith(workingDirectory + "/")) return no("The path must be absolute, and inside the directory");
    writeFileSync(outputPath, "Cards on the board: " + (board?.cards.length ?? 0));
    return text("Written");
  }),
} });
`;

describe.skipIf(!installed("bwrap", "bubblewrap"))("a recording of a server whose calls name their store", () => {
  const cwd = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
  const run = async (source, ...words) => {
    writeFileSync(join(cwd, "server.mjs"), source);
    return crosscheck([...words, "--scenarios", "s.json", "--", process.execPath, "server.mjs"], { cwd });
  };
  const gate = async (source) => (await run(source, "--only", "scenario")).exitCode;
  let recording: Awaited<ReturnType<typeof run>>;
  beforeAll(async () => {
    writeFileSync(join(cwd, "small-server.mjs"), readFileSync(LIBRARY));
    recording = await run(BOARD, "record", "--source", "server.mjs");
  }, 240_000);
  afterAll(() => rmSync(cwd, { recursive: true }));

  test("calls every tool, and is green", async () => {
    expect(recording.stdout).toContain("They call 4 of 4 tools");
    expect(await gate(BOARD)).toBe(0);
  });

  test("an update does not accept by itself that a file is no longer written", async () => {
    const broken = BOARD.replace("writeFileSync(outputPath,", "String(outputPath,");
    const { exitCode, stderr } = await run(broken, "--only", "scenario", "--update-scenarios");
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("no longer writes its file")]);
  });

  test.each([
    ["a change that needs two earlier calls on the same store", "card.done = true", "card.done = false"],
    ["another text in a file that a tool writes", "Cards on the board", "Cards"],
    ["a file that is no longer written", "writeFileSync(outputPath,", "String(outputPath,"],
    ["a lost guard against a call that comes too early", "if (!board) return", "if (false) return"],
    ["a lost guard before an assignment", "if (!card) return", "if (false) return"],
  ])("catches %s", async (_, from, to) => {
    expect(await gate(BOARD.replace(from, to))).toBe(1);
  });
});

describe.skipIf(!installed("bwrap", "bubblewrap"))("a recording of", () => {
  const recorded = async (source) => {
    const cwd = folderWith({ "small-server.mjs": readFileSync(LIBRARY), "server.mjs": source });
    const run = (...words) =>
      crosscheck([...words, "--scenarios", "s.json", "--", process.execPath, "server.mjs"], { cwd });
    const { stdout } = await run("record", "--source", "server.mjs");
    return {
      stdout,
      gate: () => run("--only", "scenario", "--strict"),
      text: readFileSync(join(cwd, "s.json"), "utf8"),
    };
  };

  test.runIf(installed("git", "git"))("git's tools has a repository to work on", { timeout: 240_000 }, async () => {
    const { stdout, gate, text } = await recorded(`import { spawnSync } from "node:child_process";
      import { refusal, serve, text } from "./small-server.mjs";
      const git = (words, own = {}) => {
        const properties = { repo_path: { type: "string" }, ...own };
        return { inputSchema: { type: "object", properties, required: Object.keys(properties) }, call({ repo_path, ...args }) {
          const { status, stdout } = spawnSync("git", ["-C", String(repo_path), ...words, ...Object.values(args).map(String)]);
          return status === 0 ? text(String(stdout)) : refusal();
        } };
      };
      serve({ tools: {
        git_status: git(["status", "--short"]),
        git_show: git(["show", "--format=%s"], { revision: { type: "string" } }),
        git_add: git(["add"], { file: { type: "string" } }),
      } });`);
    expect([stdout, text]).toEqual([
      expect.stringContaining("3 of 3 tools"),
      expect.stringContaining("+Trains to Oslo"),
    ]);
    expect((await gate()).exitCode).toBe(0);
  });

  test("a tool that draws its words by chance is green, and says what it left out", { timeout: 240_000 }, async () => {
    const { stdout, gate } = await recorded(`import { serve, text } from "./small-server.mjs";
      const one = (...all) => all[Math.floor(Math.random() * all.length)];
      const card = () => one("The Fool", ...Array.from({ length: 7 }, (_, rank) => "Card " + rank + " of " + one("Cups", "Wands")));
      const properties = { question: { type: "string" }, deck: { enum: ["old", "new", "small", "large"] }, mood: { enum: ["calm", "wild", "dark"] } };
      serve({ tools: { get_reading: { inputSchema: { type: "object", properties }, call: ({ deck, mood }) =>
        text([deck + " " + mood, ...Array.from({ length: 12 }, (_, place) => "Place " + place + " shows **" + card() + "**")].join("\\n")) } } });`);
    expect(stdout).toContain("Left out get_reading: each text that varies");
    expect((await gate()).exitCode).toBe(0);
  });
});

test.runIf(installed("bwrap", "bubblewrap"))(
  "a tool that only writes with an option sets up the steps that need it",
  async () => {
    const server = `import { existsSync, rmSync, writeFileSync } from "node:fs";
    import { json, refusal, serve, text } from ${JSON.stringify(LIBRARY.href)};
    const file = process.argv[2] + "/basket.json";
    serve({ tools: {
      harvest: { inputSchema: { type: "object", properties: { into: { enum: ["sink", "bin", "bowl", "basket"] } } },
        call({ into }) {
          if (into === "basket") writeFileSync(file, "[]");
          return json([{ leaf: "mint" }]);
        } },
      delete_basket: { inputSchema: { type: "object" },
        call: () => (existsSync(file) ? (rmSync(file), text("Deleted")) : refusal("No basket")) },
    } });`;
    const cwd = folderWith({ "server.mjs": server });
    await crosscheck(["record", "--scenarios", "s.json", "--", process.execPath, "server.mjs", "${scratch}"], { cwd });
    const { scenarios } = JSON.parse(readFileSync(join(cwd, "s.json"), "utf8"));
    expect(Object.keys(scenarios)).toContain("delete_basket: after harvest");
  },
);
