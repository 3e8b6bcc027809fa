import { expect, test } from "vitest";
import { installed } from "../../../fixtures/test-support/programs.js";
import { checkOn, smallServer } from "../../../fixtures/test-support/servers.js";
import { runControls } from "../../../src/index.js";

const ID = "behaviour.text-kept";
const inSandbox = test.runIf(installed("bwrap", "bubblewrap"));

/** Each way of saving has a tool of its own, so that one launch shows them all. */
function notes(...ways: string[]): string {
  return `const notes = [];
    const saving = (change) => tool({ content: { type: "string" } }, ({ content = "" }) => (notes.push(change(content)), text("Saved")));
    const tools = Object.fromEntries([${ways}].map((change, index) => ["add_note_" + index, saving(change)]));
    for (const one of Object.values(tools)) (one.inputSchema.required = ["content"]), delete one.annotations;
    serve({ tools: { ...tools, list_notes: tool({}, () => json(notes)) } });`;
}

inSandbox("each way of mangling a text warns once", async () => {
  const source = notes(
    '(text) => "x".replace("x", text)',
    '(text) => text.replaceAll("%20", " ")',
    String.raw`(text) => text.replace("\\n", "\n").replace("\\1", "\x01")`,
  );
  const { status, findings } = await checkOn(source, ID, { sandbox: true });
  expect([status, findings.map(({ signature }) => signature).sort()]).toEqual(["warn", ["$$", "%", "\\"]]);
});

inSandbox("escaping, quoting and cutting pass, and the control is caught", async () => {
  const source = notes('(text) => text.replaceAll("&", "&amp;")', "JSON.stringify", "(text) => text.slice(0, 20)");
  const { controls } = await runControls({ command: smallServer(source), sandbox: true, only: [ID] });
  expect(controls.map(({ verdict }) => verdict)).toEqual(["caught"]);
  expect((await checkOn(source, ID, { sandbox: true })).status).toBe("pass");
});
