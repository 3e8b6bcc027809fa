import { expect, test } from "vitest";
import { installed } from "../../../fixtures/test-support/programs.js";
import { checkOn, codes, smallServer } from "../../../fixtures/test-support/servers.js";
import { runControls } from "../../../src/index.js";

const ID = "behaviour.two-copies";
const inSandbox = test.skipIf(!installed("bwrap", "bubblewrap"));

/** `add` is the body of the tool that writes, and `shown` is what the other one answers. */
const notes = (add: string, shown = "load()", atStart = "") => `
  import fs from "node:fs";
  const file = "/var/tmp/notes";
  const load = () => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\\n").filter(Boolean) : []);
  const save = (all) => (fs.writeFileSync(file + process.pid, all.join("\\n")), fs.renameSync(file + process.pid, file));
  const cached = load();
  ${atStart};
  const inputSchema = { type: "object", properties: { note: { type: "string", pattern: "^[a-z0-9]+$" } }, required: ["note"] };
  serve({ tools: {
    add_note: tool({}, async ({ note }) => { ${add}; return text("Added"); }, { annotations: {}, inputSchema }),
    list_notes: tool({}, () => json(${shown})),
  } });`;
const APPEND = 'fs.appendFileSync(file, note + "\\n")';

inSandbox.each([
  ["saves what it read at its start", notes("cached.push(note); save(cached)", "cached")],
  [
    "reads, waits and saves",
    notes("const all = load(); await new Promise((done) => setTimeout(done, 30)); save([...all, note])"),
  ],
])("a server that %s warns", async (_, server) => {
  expect(codes(await checkOn(server, ID, { sandbox: true }))).toEqual(["warn write-lost add_note"]);
});

inSandbox.each([
  ["appends, and answers from its memory", notes(`cached.push(note); ${APPEND}`, "cached"), "pass"],
  ["shows only its latest rows", notes(APPEND, "load().slice(-8)"), "pass"],
  ["keeps no file", notes("cached.push(note)", "cached"), "skip"],
  ["refuses to start twice", notes(APPEND, "load()", 'fs.mkdirSync(file + ".lock")'), "skip"],
])("a server that %s is not blamed", async (_, server, status) => {
  expect(await checkOn(server, ID, { sandbox: true })).toMatchObject({ status, findings: [] });
});

inSandbox("its control is caught", async () => {
  const { controls } = await runControls({ command: smallServer(notes(APPEND)), sandbox: true, only: [ID] });
  expect(controls.map(({ verdict }) => verdict)).toEqual(["caught"]);
});
