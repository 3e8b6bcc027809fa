import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRed, record, string, writer } from "../../fixtures/test-support/recording.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { checkInMemory, json, refusal, text, tool } from "../../fixtures/test-support/servers.js";

describe("--update-scenarios", () => {
  const greeter = (word) => ({
    tools: { greet: tool({ name: string }, ({ name }) => json({ greeting: `${word} ${name}`, at: Date.now() })) },
  });
  const mine = '"mine": [ /* as typed */ {"call":"greet", "expect":{"greeting":{"$contains":"Hello"}}} ]';
  const callsOf = (text) => text.match(/"args": .*?\}/g);

  test("accepts new answers, keeps the calls, and leaves a person's scenario as it was typed", async () => {
    const path = join(scratchFolder(), "scenarios.json");
    writeFileSync(path, `// Ours\n{ "scenarios": { ${mine} } }`);
    const before = (await record(greeter("Hello"), {}, path)).text;
    const update = (word) =>
      checkInMemory(greeter(word), "scenario.answers", { scenarios: [path], updateScenarios: true });
    await update("Hello");
    expect(readFileSync(path, "utf8")).toBe(before);
    expect((await update("Hi")).findings.map(({ subject }) => subject)).toEqual(["mine"]);
    const after = readFileSync(path, "utf8");
    expect(after).toContain(mine);
    expect(after).toMatch(/^\/\/ Ours.*"Hi /s);
    expect(callsOf(after)).toEqual(callsOf(before));
  });
});

describe("outside the sandbox", () => {
  test("a writer gets nothing fed back, no accepted form and no more than --max-calls, and no path climbs", async () => {
    const seen = { deletes: [], answers: [], paths: [], unlisted: 0 };
    const tools = {
      list_rows: tool({}, () => json({ rows: [{ id: "row-7f3a", name: "Payroll", path: "/srv/payroll.csv" }] })),
      read_row: {
        ...writer({ path: string }, ({ path }) => text(seen.paths.push(path) > 0)),
        annotations: tool().annotations,
      },
      delete_row: writer({ id: string, name: string }, async (args, { ask }) => {
        seen.deletes.push(args);
        seen.answers.push((await ask("elicitation/create", { requestedSchema: { type: "object" } })).result?.action);
        return text("done");
      }),
      drop_all: writer({}, () => text(seen.unlisted++)),
    };
    const { leftOut } = await record({ tools }, { allowTools: ["delete_row"] });
    expect(JSON.stringify(seen.deletes)).not.toMatch(/row-7f3a|Payroll/);
    expect(seen.deletes.length).toBeGreaterThan(0);
    expect(seen.deletes.length).toBeLessThanOrEqual(25);
    expect(new Set(seen.answers)).toEqual(new Set(["decline"]));
    expect(new Set(seen.paths)).toEqual(new Set(["/srv/payroll.csv"]));
    expect(seen.unlisted).toBe(0);
    expect(leftOut).toEqual([{ subject: "drop_all", reason: "it needs --allow-tool or a sample" }]);
  });

  test("secrets, paths and chance stay out, and what cannot repeat is named", async () => {
    let calls = 0;
    const tools = {
      about: tool({}, () => json({ key: "key sk-0123456789abcdef", home: `${process.cwd()}/data`, name: "small" })),
      roll: tool({ name: string }, () => json({ sides: 2, rolled: Math.random() < 0.5 })),
      flicker: tool({}, () => (calls++ % 7 < 3 ? refusal() : text("on"))),
    };
    const { text: written, leftOut, path } = await record({ tools }, { env: { API_KEY: "sk-0123456789abcdef" } });
    expect(written).not.toContain("sk-0123");
    expect(written).not.toContain(process.cwd());
    expect(written).not.toMatch(/"rolled": (true|false)/);
    expect(leftOut.map(({ subject }) => subject)).toContain("flicker");
    expect(await isRed({ tools }, path)).toBe(false);
  });

  test("nothing is written if nothing answers", async () => {
    const { written, path, leftOut } = await record({ tools: { ask: tool({}, () => refusal("no back end")) } });
    expect([written, existsSync(path)]).toEqual([false, false]);
    expect(leftOut).toEqual([{ subject: "ask", reason: "it refused every call: no back end" }]);
  });
});

test("a tool that lists the project's files is left out, since the recording would change its answer", async () => {
  const folder = scratchFolder();
  const list = () => json({ kind: "listing", files: readdirSync(folder).filter((name) => name.endsWith(".json")) });
  const server = { tools: { find_files: tool({}, list), greet: tool({}, () => text("hello")) } };
  const { path, text: written } = await record(server, {}, join(folder, "scenarios.json"));
  expect([readdirSync(folder), written.includes("find_files"), await isRed(server, path)]).toEqual([
    ["scenarios.json"],
    false,
    false,
  ]);
});

test("a large answer is held by its digest, but for what varies in it", async () => {
  const server = (lastName) => {
    const row = (index) => ({ name: index < 999 ? `row ${index}` : lastName, etag: Math.random() });
    return { tools: { dump: tool({}, () => json({ rows: Array.from({ length: 1000 }, (_, index) => row(index)) })) } };
  };
  const { path, bytes } = await record(server("last"));
  expect([bytes < 2000, await isRed(server("last"), path), await isRed(server("other"), path)]).toEqual([
    true,
    false,
    true,
  ]);
});

test("a search of the project for a sampled phrase is left out too", async () => {
  const folder = scratchFolder();
  const holding = ({ phrase }) =>
    readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(phrase));
  const grep = writer({ phrase: string }, (args) => json({ files: holding(args) }));
  const server = { tools: { grep, greet: tool({}, () => text("hello")) } };
  const more = { samples: { grep: [{ phrase: "item-42 is here" }] } };
  const { path } = await record(server, more, join(folder, "scenarios.json"));
  expect(await isRed(server, path, more)).toBe(false);
});

test("starting over for one tool records again another whose only steps were in its scenarios", async () => {
  const server = { tools: { get_tea: tool({}, () => text("tea")), get_cup: tool({}, () => text("cup")) } };
  const steps = ["tea", "cup"].map((word) => ({ call: `get_${word}`, expect: word }));
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(
    path,
    JSON.stringify({ formatVersion: 2, scenarios: { both: { about: "get_tea", recorded: true, steps } } }),
  );
  const { tools } = await record(server, { onlyTools: ["get_tea"] }, path, true);
  expect(tools).toEqual({ listed: 2, recorded: 2 });
});
