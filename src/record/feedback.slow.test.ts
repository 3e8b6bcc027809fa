import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";

const LIBRARY = new URL("../../fixtures/test-support/small-server.mjs", import.meta.url);

/** A tracker that keeps each ticket in a file. Its schemas tell nothing of the values that its code tests for. */
const TRACKER = `import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json, refusal, serve, text } from "./small-server.mjs";
const folder = process.argv[2];
const string = { type: "string" };
const taking = (properties, call) => ({ inputSchema: { type: "object", properties, required: Object.keys(properties) }, call });
function pathOf(name) {
  if (typeof name !== "string" || name.includes("/")) return undefined;
  return join(folder, name + ".md");
}
function save({ name, body }) {
  if (!pathOf(name) || typeof body !== "string") return refusal();
  writeFileSync(pathOf(name), body);
  return text("Saved");
}
function show({ name }) {
  if (!pathOf(name) || !existsSync(pathOf(name))) return refusal();
  const body = readFileSync(pathOf(name), "utf8");
  return json({ body, blockers: (body.match(/BLOCKS\\{\\d\\}/g) ?? []).length });
}
function price({ plan, seats }) {
  if (plan === "enterprise-legacy") return json({ total: 7 });
  return json({ total: seats > 250 ? 1000 : 5 });
}
function discount({ params }) {
  return typeof params?.couponCode === "string" ? json({ percent: 15 }) : refusal();
}
function quote({ lines }) {
  const [{ shipping, note }] = lines;
  if (note.trim() === "") return refusal();
  return json({ fee: shipping?.parcel?.size === "huge" && shipping.parcel.label ? 90 : 4, note: note.trimEnd() });
}
const object = (properties, required = []) => ({ type: "object", properties, required });
const parcel = object({ weight: { type: "number" }, size: { enum: ["tiny", "small", "large", "huge"] }, label: string }, ["label"]);
const line = object({ note: string, shipping: object({ carrier: string, day: string, parcel }) }, ["note"]);
serve({ tools: {
  get_quote: taking({ lines: { type: "array", minItems: 1, items: line } }, (args) => {
    try {
      return quote(args);
    } catch {
      return refusal();
    }
  }),
  get_discount: taking({ params: { type: "object" } }, discount),
  save_ticket: taking({ name: string, body: string }, save),
  get_ticket: taking({ name: string }, show),
  list_tickets: taking({}, () => json({ names: readdirSync(folder).sort() })),
  get_price: taking({ plan: string, seats: { type: "integer" } }, price),
} });
`;

describe.skipIf(!installed("bwrap", "bubblewrap"))("a recording that was led by the server's code", () => {
  const cwd = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
  const server = ["--source", "server.mjs", "--", process.execPath, "server.mjs", "${scratch}"];
  const record = async (file) => {
    writeFileSync(join(cwd, "server.mjs"), TRACKER);
    const { exitCode, stderr } = await crosscheck(["record", "--scenarios", file, ...server], { cwd });
    expect(exitCode, stderr).toBe(0);
    return readFileSync(join(cwd, file), "utf8");
  };
  const gate = async (source) => {
    writeFileSync(join(cwd, "server.mjs"), source);
    return (await crosscheck(["--only", "scenario", "--scenarios", "first.json", ...server.slice(2)], { cwd }))
      .exitCode;
  };
  let recorded: string;
  beforeAll(async () => {
    writeFileSync(join(cwd, "small-server.mjs"), readFileSync(LIBRARY));
    recorded = await record("first.json");
  }, 240_000);
  afterAll(() => rmSync(cwd, { recursive: true }));

  test("is green, and made of short scenarios", async () => {
    const lengths = Object.values(JSON.parse(recorded).scenarios).map(({ steps }) => steps.length);
    expect(lengths.filter((length) => length < 10).length).toBeGreaterThan(0.8 * lengths.length);
    expect(await gate(TRACKER)).toBe(0);
  });

  test.each([
    ["a case that only the source names", "total: 7", "total: 8"],
    ["a key of an open object that only the source names", "percent: 15", "percent: 16"],
    ["a choice deep inside optional objects", "? 90", "? 91"],
    ["a blank text that is no longer refused", 'note.trim() === ""', 'note === ""'],
    ["spaces that are no longer cut", "note.trimEnd()", "note"],
    ["a bound that is off by one", "seats > 250", "seats >= 250"],
    ["syntax that is written by one tool and parsed by another", "BLOCKS", "BLOCKED"],
    ["a name that leads out of the folder", 'name.includes("/")', 'name.startsWith("/") || name.startsWith("work/")'],
  ])("catches %s", async (_, from, to) => {
    expect(await gate(TRACKER.replace(from, to))).toBe(1);
  });

  test("is the same for the same seed", async () => {
    const again = await record("second.json");
    expect(again).toBe(recorded);
  }, 240_000);
});
