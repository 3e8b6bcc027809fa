// A small MCP server over binutils, for the binding in binutils.config.mjs to describe.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { open } from "node:fs/promises";
import { promisify } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "binutils-example", version: "1.0.0" });
const file = z.string().startsWith("/");
const handles = new Map();

function tool(name, description, inputSchema, answer) {
  const annotations = { readOnlyHint: !["open_file", "close_file"].includes(name), openWorldHint: false };
  server.registerTool(name, { description, inputSchema, annotations }, async (args) => {
    const value = await answer(args);
    return { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }] };
  });
}

async function output(program, ...args) {
  const env = { ...process.env, LC_ALL: "C" };
  return (await promisify(execFile)(program, args, { env, maxBuffer: 2 ** 28 })).stdout;
}

/** The named groups of each match in a program's output. */
async function rows(pattern, program, ...args) {
  return Array.from((await output(program, ...args)).matchAll(pattern), ({ groups }) => groups);
}

async function symbols(file, ...flags) {
  const row = /^ *\d+: (?<at>\w+) +(?<bytes>\w+) (?<type>\w+) +\w+ +\w+ +(?<home>\w+) (?<name>[^@\s]+)/gm;
  const table = await rows(row, "readelf", "--wide", "--syms", ...flags, file);
  return table.map((symbol) => ({ ...symbol, at: `0x${symbol.at}`, bytes: Number(symbol.bytes) }));
}

async function peExports(file) {
  const text = await output("objdump", "-p", file);
  const [, named = ""] = text.split("[Ordinal/Name Pointer] Table");
  const names = new Map(Array.from(named.matchAll(/^\t\[ *(\d+)\].* (\S+)$/gm), ([, slot, name]) => [slot, name]));
  const slots = text.matchAll(/^\t\[ *(\d+)\] \+base\[.*?\] +(\w+) \w+ RVA/gm);
  return Array.from(slots, ([, slot, at]) => ({ name: names.get(slot) ?? null, at: `0x${at}` }));
}

function opened(handle) {
  if (!handles.has(handle)) throw new Error("no such handle");
  return handles.get(handle);
}

tool("show_code", "Disassembles one function.", { file, name: z.string() }, ({ file, name }) =>
  output("objdump", `--disassemble=${name}`, file),
);

tool("list_calls", "Lists a function's direct calls.", { file, name: z.string() }, async ({ file, name }) => {
  const row = /^ *(?<from>\w+):.*[\t ](?:call|bl)\s+(?<to>\w+) </gm;
  const calls = await rows(row, "objdump", `--disassemble=${name}`, file);
  return calls.map(({ from, to }) => ({ from: `0x${from}`, to: `0x${to}` }));
});

tool("list_exports", "Lists a file's exports.", { file, pe: z.boolean().optional() }, async ({ file, pe }) =>
  pe ? peExports(file) : (await symbols(file, "--use-dynamic")).filter(({ home }) => home !== "UND"),
);

tool("list_imports", "Lists the names that a file imports.", { file }, async ({ file }) =>
  (await symbols(file, "--use-dynamic")).filter(({ home }) => home === "UND").map(({ name }) => name),
);

tool("list_functions", "Lists a file's functions, the static ones too.", { file }, async ({ file }) =>
  (await symbols(file)).filter(({ type, home }) => type.endsWith("FUNC") && home !== "UND"),
);

tool("list_sections", "Lists a file's sections.", { file }, async ({ file }) => {
  const table = await rows(/^ *\d+ (?<name>\S+) +(?<bytes>\w+) +(?<at>\w+)/gm, "objdump", "-h", file);
  return table.map(({ name, bytes, at }) => ({ name, at: `0x${at}`, bytes: Number(`0x${bytes}`) }));
});

tool("list_strings", "Lists a file's strings, with their offsets.", { file }, ({ file }) =>
  rows(/^ *(?<offset>\d+) (?<text>.*)/gm, "strings", "-n", "8", "-t", "d", file),
);

const range = { file, at: z.string().regex(/^0x[0-9a-f]+$/), count: z.int().min(1).max(4096) };
tool("read_bytes", "Reads the bytes at an address, as hex.", range, async ({ file, at, count }) => {
  const limits = [`--start-address=${at}`, `--stop-address=${BigInt(at) + BigInt(count)}`];
  const lines = await rows(/^ \w+ (?<hex>.*) .{16}$/gm, "objdump", "-s", ...limits, file);
  return lines.map(({ hex }) => hex.replaceAll(" ", "")).join("");
});

tool("open_file", "Opens a file and returns its handle.", { file }, async ({ file }) => {
  const handle = randomUUID();
  handles.set(handle, await open(file));
  return handle;
});

tool("file_size", "Gives an open file's size.", { handle: z.string() }, async ({ handle }) =>
  String((await opened(handle).stat()).size),
);

tool("close_file", "Closes a handle.", { handle: z.string() }, async ({ handle }) => {
  const closing = opened(handle).close();
  handles.delete(handle);
  await closing;
  return "closed";
});

await server.connect(new StdioServerTransport());
