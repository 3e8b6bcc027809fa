import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../../fixtures/test-support/files.js";
import { idsWith, REFERENCE_COMMAND, row } from "../../../fixtures/test-support/gate.js";
import { withHosts } from "../../../fixtures/test-support/hosts.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { codes, smallServer, subjects } from "../../../fixtures/test-support/servers.js";
import { CODEX_SCHEMA_BYTES, HOSTS_CUT_AT } from "../budget/limits.js";

const ESTIMATES = ["budget.replies-fit", "catalog.portable"];

async function gateThrough(hosts, source, config = {}, command = []) {
  const cwd = folderWith({
    "config.json": { command: smallServer(source), only: ["host.*", ...ESTIMATES], ...config },
  });
  const { exitCode, report } = await withHosts(hosts, [...command, "--config", "config.json"], cwd);
  return { exitCode, report, read: (name) => readFileSync(join(cwd, name), "utf8") };
}

/** Each finding as `code subject signature`, in order. */
const found = (report, id) =>
  row(report, id)
    .findings.map(({ code, subject, signature = "" }) => `${code} ${subject} ${signature}`.trim())
    .sort();

// Replies on both sides of the limits that the estimates use. Gemini CLI counts its own framing too.
const REPLIES = `
  under: tool({}, () => text("a".repeat(${HOSTS_CUT_AT.bytes - 100}))),
  over: tool({}, () => json({ rows: Array(${HOSTS_CUT_AT.bytes / 2}).fill(7) })),
  lines: tool({}, () => text("a\\n".repeat(${HOSTS_CUT_AT.lines + 1}))),
  apart: tool({}, () => ({ ...text("Beware, stale."), structuredContent: { id: 4711 } })),`;

describe.runIf(process.platform === "linux" && installed("bwrap", "bubblewrap"))("a real host", () => {
  test("Codex drops a tuple, strips bounds, cuts, prefers structure, and ends a server with SIGTERM alone", async () => {
    const { exitCode, report, read } = await gateThrough(
      ["codex"],
      `import { spawn } from "node:child_process";
       const helpers = [["sleep", ["600"], true], ["tail", ["-f", "/dev/null"], false]]
         .map(([program, args, detached]) => spawn(program, args, { stdio: "ignore", detached }));
       process.stdin.on("end", () => helpers.forEach((helper) => helper.kill()));
       const described = (length) => tool({ a: { type: "string", description: "d".repeat(length) } });
       serve({ callLog: "calls.log", tools: { ${REPLIES}
         tuple: tool({ at: { type: "object", properties: { pair: { type: "array", items: [{}, {}] } } } }),
         bounded: tool({ n: { type: "integer", minimum: 1 } }),
         fits: described(${CODEX_SCHEMA_BYTES - 200}),
         large: described(${CODEX_SCHEMA_BYTES}),
         "a.b": tool(), "a-b": tool(),
         wipe: tool({}, undefined, { annotations: {} }),
         make: tool({}, () => text("a".repeat(13_000)), { annotations: {} }),
         denied: tool(),
         task: tool({}, undefined, { execution: { taskSupport: "required" } }),
       } });`,
      { denyTools: ["denied"], scenarios: { once: [{ call: "make" }] } },
    );
    expect(exitCode).toBe(1);
    expect(row(report, "host.starts").measurements.hosts).toMatchObject([
      { host: "codex", version: "0.177.3", mode: "every schema", isolated: true },
      { host: "codex", mode: "code mode" },
    ]);
    expect(found(report, "host.tools-arrive")).toEqual([
      "call-refused codex task",
      "tool-dropped codex tuple /inputSchema/properties/at/properties/pair/items",
    ]);
    const [stripped] = row(report, "host.schemas-kept").findings;
    expect(stripped).toMatchObject({ severity: "warn", signature: "description minimum" });
    expect(stripped.message).toMatch(/\(every schema\) strips [^.]* most from bounded \(1\), large \(1\)\./);
    expect(found(report, "host.replies-arrive")).toEqual([
      "reply-cut codex make every schema",
      "reply-cut codex over code mode",
      "reply-cut codex over every schema",
      "reply-cut codex under every schema",
      "text-dropped codex apart every schema",
    ]);
    const cuts = row(report, "host.replies-arrive").findings.filter(({ subject }) => subject === "codex over");
    for (const { message } of cuts) expect(message).toContain("invalid JSON");
    expect(found(report, "host.leaves-nothing")).toEqual(["process-leaked codex sleep"]);
    expect(row(report, "host.leaves-nothing").findings[0].message).toContain("ended the server with SIGTERM");
    expect(subjects(row(report, "budget.replies-fit")).sort()).toEqual(["warn lines", "warn over"]);
    expect(subjects(row(report, "catalog.portable"))).toEqual(["warn a list of schemas as items"]);
    expect(read("calls.log")).not.toMatch(/wipe|denied/);
    expect(read("calls.log").match(/make/g)).toHaveLength(1);
  });

  test("Gemini CLI and opencode cut where the estimate says, prefer text, and opencode merges two names", async () => {
    const { report } = await gateThrough(
      ["gemini", "opencode"],
      `serve({ tools: { ${REPLIES} "a.b": tool(), a_b: tool(), write_file: tool({ n: { type: "integer", minimum: 1 } }) } });`,
    );
    expect(found(report, "host.tools-arrive")).toEqual(["tool-dropped opencode a.b /name"]);
    expect(subjects(row(report, "catalog.portable"))).toEqual(["warn names that differ only in punctuation"]);
    expect(codes(row(report, "host.replies-arrive")).sort()).toEqual([
      "warn reply-cut gemini over",
      "warn reply-cut opencode lines",
      "warn structured-dropped gemini apart",
      "warn structured-dropped opencode apart",
    ]);
    expect(idsWith(report, "pass")).toEqual(["host.starts", "host.schemas-kept", "host.leaves-nothing"]);
  });

  test("Gemini CLI and opencode lose every tool for one property schema of true", async () => {
    const { exitCode, report } = await gateThrough(
      ["gemini", "opencode"],
      "serve({ tools: { sound: tool(), any: tool({ value: true }) } });",
    );
    expect([exitCode, found(report, "host.tools-arrive")]).toEqual([
      1,
      [
        "tool-dropped gemini any /inputSchema/properties/value",
        "tool-dropped opencode any /inputSchema/properties/value",
      ],
    ]);
    expect(subjects(row(report, "catalog.portable"))).toEqual(["fail true or false as a property's schema"]);
  });

  test("a server that starts too slowly for a host fails there, and the other checks skip", async () => {
    const source = `const initialize = async ({ clientInfo, protocolVersion }) => {
        if (clientInfo.name !== "mcp-crosscheck") await new Promise((done) => setTimeout(done, 45_000));
        return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "slow", version: "1" } };
      };
      serve({ methods: { initialize } });`;
    const { exitCode, report } = await gateThrough(["opencode"], source, { only: ["host.*"] });
    expect([exitCode, found(report, "host.starts")]).toEqual([1, ["no-start opencode"]]);
    expect(row(report, "host.starts").findings[0].message).toContain("no handshake within its limit");
    expect(idsWith(report, "pass", "warn", "error")).toEqual([]);
  });

  test("every fault of the host checks is caught under Codex, in the sandbox", async () => {
    const source = `serve({ tools: { ask: tool({}, undefined, { inputSchema: { type: "object", properties: { a: { type: "string" } }, required: ["a"] } }) } });`;
    const { report } = await gateThrough(
      ["codex"],
      source,
      { only: ["host.*"], skip: ["host.summary-arrives"], sandbox: true },
      ["controls"],
    );
    expect(report.controls.filter(({ verdict }) => verdict !== "caught")).toMatchObject([
      { fault: "true-as-a-schema", verdict: "not-applicable" },
    ]);
  });

  test("the reference server's summaries arrive where its complete records do not, and each fault in that is caught", async () => {
    const flags = ["controls", "--only", "host.summary-arrives", "--config", "config.json"];
    const { report } = await withHosts(
      ["codex"],
      flags,
      folderWith({ "config.json": { command: REFERENCE_COMMAND, without: ["gdb", "objdump"] } }),
    );
    expect(report.controls.map(({ verdict }) => verdict)).toEqual(["caught", "caught"]);
  });
});
