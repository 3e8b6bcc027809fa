// The forms in which servers give a table. Each must pass when it is right, and fail for one wrong address.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { factsOf, hex, libraryFile, reader } from "../../../fixtures/test-support/binary-servers.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { checkInMemory, gateInMemory, json, text } from "../../../fixtures/test-support/servers.js";
import { bytesAt } from "../../../oracles/binary.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const bare = (address) => address.toString(16).padStart(8, "0");
const lines = (rows, line, ...around) => text([around[0], ...rows.map(line), around[1]].filter(Boolean).join("\n"));

test.each([
  [
    "a map from address to name",
    (rows) => json(Object.fromEntries(rows.map(({ name, address }) => [hex(address), name]))),
  ],
  ["a list of lines", (rows) => json({ result: rows.map(({ name, address }) => `${name} at ${bare(address)}`) })],
  [
    "a block for each row",
    (rows) => ({
      content: rows.map(({ name, address }) => text(JSON.stringify({ name, ea: Number(address) })).content[0]),
    }),
  ],
  [
    "JSON in a fence",
    (rows) =>
      text(
        `Found:\n\`\`\`json\n${JSON.stringify(
          rows.map(({ name, address }) => ({ info: { name }, va: hex(address) })),
          null,
          2,
        )}\n\`\`\``,
      ),
  ],
  [
    "bullets",
    (rows) =>
      lines(
        rows,
        (row) => `- **${row.name}** (${hex(row.address)}, ${row.size ?? 0} bytes)`,
        `Found ${rows.length} functions:`,
      ),
  ],
  [
    "a numbered list",
    (rows) =>
      lines(rows, (row, index) => `${index + 1}. ${row.name} @ ${hex(row.address)}`, "", `Total: ${rows.length}`),
  ],
  [
    "labelled fields",
    (rows) => lines(rows, (row) => `name=${row.name} addr=${hex(row.address)} size=${row.size ?? 0}`),
  ],
  ["CSV", (rows) => lines(rows, (row) => `${row.address},${row.name}`, "address,name")],
  [
    "aligned columns with no rule",
    (rows) => lines(rows, (row) => `${bare(row.address)}  FUNC  ${row.name}`, "ADDRESS   TYPE  NAME", "(end of list)"),
  ],
  [
    "pages by number",
    (rows, { page }) =>
      lines(
        rows.slice((page - 1) * 8, page * 8),
        (row) => `${hex(row.address)} ${row.name}`,
        `Page ${page} of ${Math.ceil(rows.length / 8)}`,
      ),
    { page: integer },
  ],
  [
    "pages by a cursor in prose",
    (rows, { cursor = "c0" }) => {
      const from = Number(cursor.slice(1));
      return lines(
        rows.slice(from, from + 8),
        (row) => `${hex(row.address)} ${row.name}`,
        "",
        from + 8 < rows.length && `More: cursor="c${from + 8}"`,
      );
    },
    { cursor: string },
  ],
])("functions as %s", async (_, reply, more = {}) => {
  const check = (moved) => {
    const list = (args) =>
      reply(
        factsOf(args.path).functions.map((row) => (row.name === moved ? { ...row, address: row.address + 2n } : row)),
        args,
      );
    const tools = { list_functions: reader("Lists functions.", { path: string, ...more }, list, ["path"]) };
    return checkInMemory({ tools }, "binary.functions", { binary: [libraryFile()] });
  };
  expect(await check()).toMatchObject({ status: "pass", compared: { count: 30 } });
  expect((await check("routine_28")).findings).toMatchObject([{ severity: "fail", signature: "routine_28" }]);
});

test("instructions as rows, and bytes as a list or in base64", async () => {
  const range = { path: string, address: string, length: integer };
  const read = ({ path, address, length }) => bytesAt(factsOf(path).binary, BigInt(address), length);
  const server = (encode) => ({
    tools: {
      disassemble: reader("Disassembles.", range, ({ path, address, length }) => {
        const code = factsOf(path).code(BigInt(address), length);
        const rows = code.map(({ address, bytes, text }) => ({
          address: Number(address),
          bytes,
          mnemonic: text.split(" ")[0],
          op_str: text.split(" ")[1] ?? "",
        }));
        return json({ instructions: rows });
      }),
      read_memory: reader("Reads memory.", range, (args) => json({ address: args.address, data: encode(read(args)) })),
    },
  });
  for (const encode of [(bytes) => [...bytes], (bytes) => bytes.toString("base64")]) {
    const only = ["elf.disassembly-bytes", "binary.bytes", "binary.instructions"];
    const { checks } = await gateInMemory(server(encode), only, { binary: [libraryFile()] });
    expect(checks.map(({ status }) => status)).toEqual(["pass", "pass", "pass"]);
  }
});

test.runIf(installed("readelf", "binutils"))("the text of binutils, as it is", async () => {
  const running = (description, program, ...flags) =>
    reader(description, { path: string }, ({ path }) =>
      text(execFileSync(program, [...flags, path], { encoding: "utf8", stdio: "pipe" })),
    );
  const tools = {
    get_header: running("Shows the header.", "readelf", "-h"),
    get_sections: running("Lists sections.", "readelf", "-SW"),
    get_imports: running("Lists imports.", "nm", "-D", "--undefined-only"),
    get_exports: running("Lists exports.", "nm", "-D", "--defined-only"),
    get_strings: running("Lists strings.", "strings", "-tx"),
  };
  const only = ["elf.exports", "binary.file-info", "binary.sections", "binary.imports", "binary.strings"];
  const { checks, inferredBinding } = await gateInMemory({ tools }, only, { binary: ["/usr/bin/true"] });
  expect(checks.map(({ status, findings }) => [status, ...findings])).toEqual(Array(5).fill(["pass"]));
  expect(JSON.stringify(inferredBinding.sections)).toMatch(/{name}.*{address} {offset} {size}/);
});
