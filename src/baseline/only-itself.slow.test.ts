import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject, row } from "../../fixtures/test-support/gate.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { runGate } from "../index.js";

const CALLS = "output.valid-calls";
const server = (source) => ({ command: smallServer(source) });
const answering = (result, more = "{}") => server(`serve({ tools: { a: tool({}, () => (${result}), ${more}) } });`);
const SCHEMA = '{ outputSchema: { type: "object", required: ["id", "name"] } }';
const leaking = (...commands) =>
  server(`import { spawn } from "node:child_process";
    for (const [name, ...args] of ${JSON.stringify(commands)}) spawn(name, args, { stdio: "ignore" }).unref();
    serve();`);
const bounded = (onTooLarge) =>
  server(`serve({ tools: { a: tool({ n: { type: "integer", maximum: 5 } }, ({ n = 0 }) =>
    !Number.isInteger(n) ? refusal() : n > 5 ? ${onTooLarge} : text("ok")) } });`);
const misreading = (count) => async () => {
  const { default: example } = await import(inProject("docs/examples/binutils.config.mjs"));
  const symbols = async (...args) =>
    (await example.binding.symbols(...args)).map((symbol, index) =>
      index < count ? { ...symbol, size: symbol.size + 1 } : symbol,
    );
  return { command: [process.execPath, inProject("docs/examples/binutils-server.mjs")], binding: { symbols } };
};

test.each([
  [
    "a start-up banner and a print inside calls",
    [CALLS, "wire.stdout-is-jsonrpc"],
    () => server('console.log("Server ready"); serve();'),
    () =>
      server(
        'console.log("Server ready"); serve({ tools: { hello: tool({}, () => (console.log("debug"), text("ok"))) } });',
      ),
  ],
  [
    "one leaked process and another",
    ["lifecycle.no-leak-after-eof"],
    () => leaking(["sleep", "60"]),
    () => leaking(["sleep", "60"], ["tail", "-f", "/dev/null"]),
  ],
  [
    "one missing output field and a reply with none",
    [CALLS, "output.matches-schema"],
    () => answering("json({ name: 1 })", SCHEMA),
    () => answering("json({})", SCHEMA),
  ],
  [
    "a bad priority and content that is no list",
    [CALLS, "wire.message-shape"],
    () => answering('{ content: [{ type: "text", text: "", annotations: { priority: 7 } }] }'),
    () => answering('{ content: "garbage" }'),
  ],
  [
    "an accepted bound and a crash on it",
    ["input.invalid-refused"],
    () => bounded('text("ok")'),
    () => bounded("process.exit(1)"),
  ],
  ["one wrong export and another", ["elf.exports"], misreading(1), misreading(2)],
])("a baseline tells apart %s", async (_, only, known, worse) => {
  const options = { only, baseline: join(scratchFolder(), "baseline.json") };
  const statusOn = async (target, more) =>
    row(await runGate({ ...options, ...(await target()), ...more }, { graceMs: 300 }), only.at(-1)).status;
  expect(await statusOn(known, { updateBaseline: true })).toBe("known");
  expect(await statusOn(worse)).toBe("fail");
});
