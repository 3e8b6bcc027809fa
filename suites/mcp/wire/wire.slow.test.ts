import { expect, test } from "vitest";
import { idsWith, REFERENCE_COMMAND, row } from "../../../fixtures/test-support/gate.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { checkOn, gateOn } from "../../../fixtures/test-support/servers.js";
import { runGate } from "../../../src/index.js";

test("a server that a garbage line wedges only earns a warning", async () => {
  const result = await checkOn("serve({ methods: { garbage() { for (;;); } } });", "wire.garbage-line");
  expect(result.status).toBe("warn");
});

test("a server that speaks only the modern era is found out and judged by it", async () => {
  const report = await gateOn(
    `import { spawn } from "node:child_process"; import { createInterface } from "node:readline";
     const [program, ...args] = ${JSON.stringify(REFERENCE_COMMAND)};
     const real = spawn(program, args, { stdio: ["pipe", "inherit", "inherit"] });
     createInterface({ input: process.stdin }).on("close", () => real.stdin.end()).on("line", (line) =>
       line.includes('"initialize"') ? send({ id: JSON.parse(line).id, error: { code: -32601, message: "gone" } }) : real.stdin.write(line + "\\n"));`,
    ["wire.*", "catalog.lists-complete"],
    // The proxy parts a request from its cancellation.
    { skip: ["wire.cancellation"] },
  );
  expect([report.server.eras, idsWith(report, "warn", "fail", "error", "skip")]).toEqual([
    ["modern"],
    ["wire.ping", "wire.tasks"],
  ]);
});

test("--era pins one era, in which the reference server passes", async () => {
  const report = await runGate({
    era: "modern",
    only: ["input.*", "output.*", "elf.disassembly-bytes", "http.*", "lifecycle.exit-on-eof"],
  });
  expect([report.verdict, report.server.revision]).toEqual(["pass", "2026-07-28"]);
  expect(idsWith(report, "warn")).toEqual([]);
  expect(row(report, "http.session-id").reason).toBe("--era modern leaves out the legacy era");
});

// As in the official SDK, the replies go past the buffer that `print` writes to.
const PRINTS_IN_A_CALL = `
import json, os, sys
TOOL = {"name": "a", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
RESULTS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": [TOOL]},
    "tools/call": {"content": [{"type": "text", "text": "ok"}]},
    "ping": {},
}
for request in map(json.loads, sys.stdin):
    method = request["method"]
    if method == "tools/call": print("calling")
    reply = {"result": RESULTS[method]} if method in RESULTS else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request: os.write(1, (json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}) + "\\n").encode())
os._exit(0)`;

test.runIf(installed("python3", "python3"))("a stray print that Python would buffer is seen", async () => {
  const report = await runGate({
    command: ["python3", "-c", PRINTS_IN_A_CALL],
    only: ["wire.full-client", "wire.stdout-is-jsonrpc"],
  });
  expect(row(report, "wire.stdout-is-jsonrpc").findings).toMatchObject([{ signature: "calling", severity: "fail" }]);
});
