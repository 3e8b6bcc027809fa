import { expect, test } from "vitest";
import { toToolReply } from "../../contracts/core/tool-reply.js";
import { compileBinding } from "./compile.js";

const open = { tool: "open", args: { path: "{path}" } };
const close = { tool: "close", args: { id: "{handle}" } };
const imports = { tool: "imports", args: { id: "{handle}" }, rows: "/*", fields: { name: "name" } };

/** `calls` gets each call that is made. */
function serverWith(replies) {
  const calls = [];
  const call = async (tool, args) => {
    calls.push([tool, args]);
    const text = JSON.stringify(replies[tool] ?? { session_id: "s1" });
    return toToolReply({ result: { content: [{ type: "text", text }] }, exchange: {} });
  };
  return { call, calls };
}

test.each([
  ["elf", "puts"],
  ["pe", "puts@4"],
])("a question about an %s file opens it, asks by its handle and closes it", async (container, name) => {
  const server = serverWith({ imports: [{ name: "sym.imp.puts@4" }] });
  const binding = compileBinding({ open, close, imports }, []);
  expect(await binding.imports(server, { path: "/a", container })).toEqual([{ name }]);
  expect(server.calls).toEqual([
    ["open", { path: "/a" }],
    ["imports", { id: "s1" }],
    ["close", { id: "s1" }],
  ]);
});

test.each([
  [{ open, close, imports }, true, true],
  [{ open, imports }, false, true],
  [{ close, imports }, false, false],
  [{ open, close, imports: { ...imports, args: { id: "{handle}", path: "{path}" } } }, false, true],
])("with %j a file is a resource: %s, and is opened: %s", (written, isResource, opens) => {
  const { resources, imports: ask } = compileBinding(written, []);
  expect([resources !== undefined, ask.sources[0].opens]).toEqual([isResource, opens]);
});

test("no more is asked for than the schema allows, and a list of numbers is bytes", async () => {
  const server = serverWith({ read: { data: [1, 255] } });
  const readBytes = { tool: "read", args: { count: "{length}" }, fields: { bytes: "data" } };
  const tool = { name: "read", inputSchema: { properties: { count: { type: "integer", maximum: 2 } } } };
  expect(await compileBinding({ readBytes }, [tool]).readBytes(server, { path: "/a", length: 9 })).toBe("01 ff");
  expect(server.calls).toEqual([["read", { count: 2 }]]);
});

test("an instruction has its operands where they stand apart", async () => {
  const server = serverWith({ list: [{ op: "push", rest: "rbp" }, { op: "ret" }] });
  const disassemblers = { own: { tool: "list", rows: "/*", fields: { text: "op", operands: "rest" } } };
  expect(await compileBinding({ disassemblers }, []).disassemblers.own(server, { path: "/a" })).toBe("push rbp\nret");
});
