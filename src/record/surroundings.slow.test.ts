import { utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed } from "../../fixtures/test-support/programs.js";
import { learn } from "../../fixtures/test-support/recording.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";

const hasSandbox = installed("bwrap", "bubblewrap");
const ANY_NUMBER = { $any: "number" };

async function learntFrom(command, more = {}) {
  const { byName, clockWasMoved } = await learn(
    { one: [{ call: "ask" }] },
    { command, sandbox: true, cwd: scratchFolder(), ...more },
  );
  return { held: byName.one.steps[0].expect, clockWasMoved };
}

test.skipIf(!hasSandbox)(
  "all that a Node server takes from the day, the machine or the checkout is seen to vary",
  async () => {
    const fixture = scratchFolder();
    writeFileSync(join(fixture, "old.txt"), "");
    utimesSync(join(fixture, "old.txt"), 1_600_000_000, 1_600_000_000);
    const command = smallServer(`import { statSync } from "node:fs"; import { cpus, userInfo } from "node:os";
    const ask = tool({}, () => {
      const [began, now, { ino, mtime }] = [performance.now(), new Date(), statSync("/scratch/old.txt")];
      return json({
        due: new Date(Date.now() + 7 * 864e5).toISOString().slice(0, 10), month: now.getUTCMonth(), isMorning: now.getUTCHours() < 12,
        offset: new Date(0).getTimezoneOffset(), took: Math.round(performance.now() - began), cores: cpus().length, pid: process.pid, ino, mtime,
        megabytes: Math.round(process.memoryUsage().arrayBuffers / 2 ** 20),
        user: userInfo().username, founded: "1999-04-01", price: (1234.5).toLocaleString(),
      });
    });
    serve({ tools: { ask } });`);
    expect(await learntFrom(command, { fixture })).toEqual({
      clockWasMoved: true,
      held: {
        ...Object.fromEntries(
          ["month", "offset", "took", "cores", "pid", "ino", "megabytes"].map((key) => [key, ANY_NUMBER]),
        ),
        due: { $like: "<time>" },
        mtime: { $like: "<time>" },
        isMorning: { $any: "boolean" },
        user: "crosscheck",
        founded: "1999-04-01",
        price: "1,234.5",
      },
    });
  },
);

test.skipIf(!hasSandbox || !installed("faketime", "faketime"))(
  "a program that a Node server starts gets the later date too",
  async () => {
    const command = smallServer(`import { execSync } from "node:child_process";
    serve({ tools: { ask: tool({}, () => text(execSync("date -u -d '+7 days' '+due in week %V'").toString().trim())) } });`);
    expect((await learntFrom(command)).held).toEqual({ $like: "due in week <number>" });
  },
);

test.skipIf(!hasSandbox)("a server that does not run on a later date is replayed on this one", async () => {
  const command = smallServer(`if (Date.now() > ${Date.now() + 30 * 86_400_000}) throw new Error("licence expired");
    serve({ tools: { ask: tool({}, () => json({ today: new Date().toISOString().slice(0, 10), size: 3 })) } });`);
  expect(await learntFrom(command)).toEqual({ clockWasMoved: false, held: { today: { $like: "<time>" }, size: 3 } });
});

test("outside the sandbox the date stays, and a duration is still seen to vary", async () => {
  const command = smallServer(`const ask = tool({}, () => {
      const began = Date.now();
      return json({ took: Date.now() - began, isLater: began > ${Date.now() + 86_400_000}, by: process.env.USER ?? "" });
    });
    serve({ tools: { ask } });`);
  expect(await learntFrom(command, { sandbox: false })).toEqual({
    clockWasMoved: false,
    held: { took: ANY_NUMBER, isLater: false, by: { $any: "string" } },
  });
});

const PYTHON = `import datetime, json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message: continue
    now = datetime.datetime.now(datetime.timezone.utc)
    began = time.perf_counter()
    took = round((time.perf_counter() - began) * 1000)
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "py", "version": "1"}},
        "tools/list": {"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": now.strftime(f"It is %B, week %V of the plan ({took} ms)")}]},
    }.get(message["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
`;

test.skipIf(!hasSandbox || !installed("faketime", "faketime") || !installed("python3", "python3"))(
  "libfaketime moves the clock of a server in another language",
  async () => {
    const path = join(scratchFolder(), "server.py");
    writeFileSync(path, PYTHON);
    expect(await learntFrom(["python3", path])).toEqual({
      clockWasMoved: true,
      held: { $like: "It is <any>, week <number> of the plan (<number> ms)" },
    });
  },
);

test.skipIf(!hasSandbox)(
  "a first step comes after the work that a server does once it has listed its tools",
  async () => {
    const command = smallServer(`import { pbkdf2 } from "node:crypto";
  let isReady = false;
  pbkdf2("key", "salt", 200_000, 32, "sha512", () => (isReady = true));
  serve({ tools: { ask: tool({}, () => json({ isReady })) } });`);
    expect((await learntFrom(command)).held).toEqual({ isReady: true });
  },
);

test.skipIf(!hasSandbox)("an answer that changes soon after the start, by a timer, is seen to vary", async () => {
  const command = smallServer(`import { execFile } from "node:child_process";
  let isReady = false;
  process.stdin.once("data", () => execFile("sleep", ["0.22"], () => (isReady = true)));
  serve({ tools: { ask: tool({}, () => json({ isReady })) } });`);
  expect((await learntFrom(command)).held).not.toEqual({ isReady: false });
});

test.skipIf(!hasSandbox)("the size of the disk and its free space are seen to vary", async () => {
  const command = smallServer(`import { execSync } from "node:child_process";
  const column = (name) => parseInt(execSync("df -h --output=" + name + " /scratch").toString().split("\\n")[1]);
  serve({ tools: { ask: tool({}, () => json({ size: column("size"), free: column("avail"), used: column("pcent") })) } });`);
  expect((await learntFrom(command)).held).toEqual({ size: ANY_NUMBER, free: ANY_NUMBER, used: ANY_NUMBER });
});

test.skipIf(!hasSandbox)("the length and the hash of the project's path are seen to vary", async () => {
  const command = smallServer(`import { createHash } from "node:crypto"; import { resolve } from "node:path";
  const path = resolve("notes.db");
  const hash = createHash("sha256").update(path).digest("hex");
  serve({ tools: { ask: tool({}, () => json({ path, size: path.length, hash, rows: 3 })) } });`);
  expect((await learntFrom(command)).held).toEqual({
    path: "${project}/notes.db",
    size: ANY_NUMBER,
    hash: { $like: "<word>" },
    rows: 3,
  });
});

test.skipIf(!hasSandbox)("a name that is made of our own temporary folder is seen to vary", async () => {
  const command = smallServer(
    `serve({ tools: { ask: tool({}, ({ name }) => json({ size: name.length, rows: 3 })) } });`,
  );
  const steps = [{ call: "ask", args: { name: "${outside}/a" } }];
  const { byName } = await learn({ one: steps }, { command, sandbox: true, cwd: scratchFolder() });
  expect(byName.one.steps[0].expect).toEqual({ size: ANY_NUMBER, rows: 3 });
});

test.skipIf(!hasSandbox).each([
  ["exits", "process.exit(1)"],
  ["answers otherwise", "rows = 0"],
])("a server that %s away from its real path keeps its exact answers", async (_, elsewhere) => {
  const cwd = scratchFolder();
  const command = smallServer(`let [path, rows] = [${JSON.stringify(cwd)}, 3];
  if (process.cwd() !== path) ${elsewhere};
  serve({ tools: { ask: tool({}, () => json({ path, rows })) } });`);
  expect((await learntFrom(command, { cwd })).held).toEqual({ path: "${project}", rows: 3 });
});

test.skipIf(!hasSandbox)("a server that judges the other paths differently keeps its exact answers", async () => {
  const command = smallServer(
    `serve({ tools: { ask: tool({}, ({ path }) => json({ isTemporary: path.startsWith(${JSON.stringify(join(tmpdir(), "mcp-"))}) })) } });`,
  );
  const steps = [{ call: "ask", args: { path: "${outside}/a" } }];
  const { byName } = await learn({ one: steps }, { command, sandbox: true, cwd: scratchFolder() });
  expect(byName.one.steps[0].expect).toEqual({ isTemporary: true });
});

test.skipIf(!hasSandbox)("under the other paths, the machine's own users stay hidden", async () => {
  const cwd = scratchFolder();
  const command = smallServer(`import { readFileSync } from "node:fs";
  const size = (path) => readFileSync(path).length;
  const top = process.cwd().slice(0, -${cwd.length});
  serve({ tools: { ask: tool({}, () => json({ path: process.cwd(), gap: size(top + "/etc/passwd") - size("/etc/passwd") })) } });`);
  expect((await learntFrom(command, { cwd })).held).toEqual({ path: "${project}", gap: 0 });
});
