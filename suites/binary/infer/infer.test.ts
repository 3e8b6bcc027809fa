import { describe, expect, test } from "vitest";
import {
  factsOf,
  hex,
  jsonServer,
  libraryFile,
  proseServer,
  reader,
} from "../../../fixtures/test-support/binary-servers.js";
import { idsWith, row } from "../../../fixtures/test-support/gate.js";
import { gateInMemory, json, refusal, text } from "../../../fixtures/test-support/servers.js";
import { readGoBuildInfo } from "../../../oracles/go/build-info.js";
import { openBinaries } from "../../../oracles/open.js";
import { inventoryIn } from "../../../oracles/rust/index.js";

const gate = (server, only = ["binary", "elf"], more = {}) =>
  gateInMemory(server, only, { binary: [libraryFile()], ...more });
const findings = ({ checks }) => [
  ...new Set(checks.flatMap(({ id, findings }) => findings.map(({ severity, code }) => `${severity} ${id} ${code}`))),
];
const path = { path: { type: "string" } };

describe("a server that answers in JSON", () => {
  test("each tool and field is found, and what is written from that is judged alike", async () => {
    const report = await gate(jsonServer());
    expect(findings(report)).toEqual([]);
    expect(report.inferredBinding.sections).toEqual({
      tool: "get_sections",
      args: { path: "{path}" },
      rows: "/result/*",
      fields: { name: "name", address: "virtual_address", size: "size", offset: "offset" },
      containers: ["elf", "pe", "macho"],
    });
    const judged = ["file-info", "sections", "imports", "functions", "strings", "second-file", "no-throw"];
    expect(idsWith(report, "pass")).toEqual(judged.map((claim) => `binary.${claim}`));

    const written = await gate(jsonServer(), ["binary"], { binding: report.inferredBinding });
    expect(written.inferredBinding).toBeUndefined();
    const counts = ({ checks }) =>
      checks.filter(({ id }) => id.startsWith("binary")).map(({ compared }) => compared?.count);
    expect(counts(written)).toEqual(counts(report));
  });

  const moving = (isIt) => (rows) =>
    rows.map((one) => (isIt(one) ? { ...one, address: hex(BigInt(one.address) + 3n) } : one));
  test.each([
    [
      "one wrong address fails",
      { get_functions: moving(({ name }) => name === "routine_7") },
      "fail binary.functions wrong-function",
    ],
    ["every address wrong warns", { get_functions: moving(Boolean) }, "warn binary.functions guessed-field-wrong"],
    [
      "an invented row fails",
      { get_imports: (rows) => [...rows, { name: "ghost" }] },
      "fail binary.imports invented-import",
    ],
    [
      "a lost row fails",
      { get_imports: (rows) => rows.filter(({ name }) => name !== "other_routine_3") },
      "fail binary.imports missing-import",
    ],
    [
      "a list that is cut in silence warns",
      { get_imports: (rows) => rows.slice(0, 10) },
      "warn binary.imports incomplete-answer",
    ],
    [
      "no rows for ELF warn",
      { get_imports: (rows, { binary }) => (binary.container === "elf" ? [] : rows) },
      "warn binary.imports incomplete-answer",
    ],
    [
      "a wrong size fails",
      { get_info: (info) => ({ ...info, file_size: Math.min(info.file_size, 4000) }) },
      "fail binary.file-info wrong-file-info",
    ],
    [
      "a digest that is never right warns",
      { get_info: (info) => ({ ...info, sha256: "ab".repeat(32) }) },
      "warn binary.file-info guessed-field-wrong",
    ],
  ])("%s", async (_, change, finding) => {
    expect(findings(await gate(jsonServer(change), [finding.split(" ")[1]]))).toEqual([finding]);
  });

  test("a list that may be cut is not failed for what it lacks, and warns if it claims to be whole", async () => {
    const listing = (more) => ({
      tools: {
        list_imports: reader(
          "Lists the imports of a binary.",
          { ...path, filter: { type: "string" } },
          (args) => json({ imports: factsOf(args.path).imports.slice(0, 20), ...more }),
          ["path"],
        ),
      },
    });
    const results = [{}, { truncated: true }, { truncated: false }].map((more) =>
      gate(listing(more), ["binary.imports"]),
    );
    expect((await Promise.all(results)).map(({ checks }) => checks[0].status)).toEqual(["pass", "pass", "warn"]);
  });

  test("tools with no telling names are found by their rows, and a list of strings is taken for nothing else", async () => {
    const { get_sections, get_strings } = jsonServer().tools;
    const tools = { a: { ...get_sections, description: "" }, b: { ...get_strings, description: "" } };
    const { inferredBinding } = await gate({ tools }, ["binary.sections"]);
    expect(inferredBinding).toEqual({
      sections: expect.objectContaining({ tool: "a" }),
      strings: expect.objectContaining({ tool: "b" }),
    });
  });

  test("a written question wins, `without` drops one, and the others are still inferred", async () => {
    const sections = {
      tool: "get_sections",
      args: { path: "{path}" },
      rows: "/result/*",
      fields: { name: "name", size: "align" },
    };
    const report = await gate(jsonServer(), ["binary"], { binding: { sections }, without: ["strings"] });
    expect(findings(report)).toEqual(["fail binary.sections wrong-section"]);
    expect(Object.keys(report.inferredBinding).sort()).toEqual(["fileInfo", "functions", "imports"]);
  });

  test("a tool that throws on a sound file fails, and one that refuses another format does not", async () => {
    const throwing = (description, words) => reader(description, path, () => refusal(words));
    const tools = {
      ...jsonServer().tools,
      check_security: throwing("Checks a binary.", "'Header' object has no attribute 'machine'"),
      list_classes: throwing("Lists the classes of a DEX file.", "'Binary' object has no attribute 'classes'"),
      get_overlay: throwing("Reads the overlay.", "that file has none"),
    };
    const { findings } = row(await gate({ tools }, ["binary.no-throw"]), "binary.no-throw");
    expect(findings).toMatchObject([{ code: "throws-on-binary", subject: "check_security" }]);
  });

  test("a Rust inventory and Go's modules are found", async () => {
    const server = (change) => ({
      tools: {
        list_crates: reader("Lists the crates of a Rust binary.", path, (args) => {
          const { inventory } = inventoryIn(openBinaries(args.path)[0]);
          return inventory
            ? json(change(inventory.packages.map(({ name, version, kind }) => ({ name, version, kind }))))
            : refusal("it has none");
        }),
        go_build_info: reader("Reads Go's build info.", path, (args) => {
          const info = readGoBuildInfo(openBinaries(args.path)[0]);
          const lines = change(info?.dependencies ?? []).map(({ path, version }) => `dep ${path} ${version}`);
          return info ? text([`Go version: ${info.goVersion}`, ...lines].join("\n")) : refusal("not a Go binary");
        }),
      },
    });
    const only = ["rust.inventory", "rust.no-inventory", "go"];
    const run = (change) => gate(server(change), only, { binary: [] });
    expect(idsWith(await run((rows) => rows), "pass")).toEqual([
      "rust.inventory",
      "rust.no-inventory",
      "go.modules",
      "go.no-build-info",
    ]);
    const wrong = await run((rows) => rows.map((one, index) => (index === 1 ? { ...one, version: "9.9.9" } : one)));
    expect(idsWith(wrong, "fail")).toEqual(["rust.inventory", "go.modules"]);
  });
});

describe("a server that opens a file, and answers in prose", () => {
  test("its handle, pages, tables, bare hex, dump and load address are found", async () => {
    const report = await gate(() => proseServer({ loadAddress: 0x100000n }));
    expect(findings(report)).toEqual([]);
    expect(report.inferredBinding).toMatchObject({
      open: { tool: "open_binary" },
      loadAddress: "0x100000",
      functions: { args: { session_id: "{handle}", offset: "{skip}", limit: 7 }, hex: ["address"] },
    });
    const compared = (claim) => row(report, `binary.${claim}`).compared?.count;
    expect(["functions", "imports", "sections"].map(compared)).toEqual([30, 30, 11]);
    expect(["instructions", "bytes"].map(compared)).not.toContain(undefined);
    expect(row(report, "elf.disassembly-bytes")).toMatchObject({
      status: "skip",
      reason: expect.stringContaining("no bytes"),
    });
  });

  test.each([
    [
      "a wrong row on the last page",
      { line: (text) => text.replace(/^routine_29 at 0/, "routine_29 at 1") },
      "fail binary.functions wrong-function",
    ],
    [
      "a wrong target in a listing with no bytes",
      { line: (text) => text.replace(/(call|bl) 0x/, "$&1") },
      "fail binary.instructions wrong-target",
    ],
    ["zero-filled memory that reads as ff", { gapByte: 0xff }, "fail binary.bytes wrong-bytes"],
  ])("%s", async (_, options, finding) => {
    expect(
      findings(await gate(() => proseServer(options), [finding.split(" ")[1]], { symbols: ["routine_9"] })),
    ).toEqual([finding]);
  });

  test("zero-filled memory may be refused", async () => {
    const [check] = (await gate(() => proseServer({ gapByte: null }), ["binary.bytes"])).checks;
    expect([check.status, check.skipped]).toEqual(["pass", undefined]);
  });

  test("answers about the former file are one finding", async () => {
    expect(findings(await gate(() => proseServer({ remembers: true })))).toEqual([
      "fail binary.second-file answer-about-former-file",
    ]);
  });
});

test("a disassembler may take an offset, and count from it", async () => {
  const server = (change) => ({
    tools: {
      disassemble_raw: reader(
        "Disassembles part of a binary.",
        { ...path, offset: { type: "integer" }, size: { type: "integer" } },
        (args) => {
          const { binary, code } = factsOf(args.path);
          const mapping = binary.mappings.find(
            ({ offset, size }) => args.offset >= offset && args.offset < offset + size,
          );
          const rows = code(mapping.address + BigInt(args.offset - mapping.offset), args.size, BigInt(args.offset));
          return text(
            change(rows)
              .map(({ address, bytes, text }) => `${hex(address)}:\t${bytes}\t${text}`)
              .join("\n"),
          );
        },
      ),
    },
  });
  const run = (change) =>
    gate(server(change), ["elf.disassembly-bytes", "binary.instructions"], { symbols: ["routine_9"] });
  expect(idsWith(await run((rows) => rows), "pass")).toHaveLength(2);
  expect(findings(await run((rows) => rows.toSpliced(1, 1)))).toEqual(["fail elf.disassembly-bytes listing-gap"]);
});

describe("who gets a binary", () => {
  function watched(tools) {
    const given = new Map();
    const watching = Object.entries(tools).map(([name, tool]) => {
      const run = (args) => given.set(name, [...(given.get(name) ?? []), ...Object.values(args)]) && tool.call(args);
      return [name, { ...tool, call: run }];
    });
    return { server: { tools: Object.fromEntries(watching) }, given };
  }

  test("outside the sandbox only a read-only tool that does not run it, and it gets names and addresses of the file", async () => {
    const done = () => text("done");
    const { server, given } = watched({
      ...jsonServer().tools,
      function_at: reader("Finds the function at an address.", { ...path, address: { type: "string" } }, done),
      patch_binary: { ...reader("Patches a binary.", path, done), annotations: {} },
      show_output: reader("Runs the program and shows what it prints.", path, done),
    });
    const file = libraryFile();
    const report = await gateInMemory(server, ["binary", "output.valid-calls"], { binary: [file], allowTools: ["*"] });
    expect([...given.keys()].sort()).toEqual(["function_at", ...Object.keys(jsonServer().tools)].sort());
    expect(report.coverage.answered).toBe(6);
    expect(given.get("function_at")).toContain(file);
    const starts = factsOf(file).functions.map(({ address }) => hex(address));
    expect(given.get("function_at").some((value) => starts.includes(value))).toBe(true);
  });

  test("a server for source code gets none", async () => {
    const { server, given } = watched({
      list_imports: reader("Lists the imports of a module.", path, () => json([])),
      read_file: reader("Reads a file as text, or as binary data.", path, () => text("")),
    });
    const report = await gateInMemory(server, ["binary", "output.valid-calls"]);
    expect([given.size, row(report, "binary.imports").reason]).toEqual([
      0,
      expect.stringContaining("no tool speaks of binaries"),
    ]);
  });

  test("the tool that opens a file is called first, and a refusal in prose for want of one is no acceptance", async () => {
    const { server, given } = watched(proseServer().tools);
    const report = await gateInMemory(server, ["output.valid-calls"]);
    expect([[...given.keys()][0], report.coverage.answered]).toEqual(["open_binary", 5]);
    const closed = reader("Lists sections.", { limit: { type: "integer", minimum: 1, maximum: 9 } }, () =>
      text("No file is currently open."),
    );
    const binding = { tools: { sections: ["list_sections"] }, sections: (bound) => bound.call("list_sections") };
    const probed = await gateInMemory({ tools: { list_sections: closed } }, ["input.invalid-refused"], { binding });
    expect(findings(probed)).toEqual([]);
  });
});

test.each([
  [{ sections: { tool: "t", args: { a: "{file}" } } }, /binding.sections.args: unknown \{file\}/],
  [{ sections: { tool: "t", fields: { adress: "a" } } }, /did you mean "address"/],
  [{ sections: [{ tool: "t", missing: "skip" }] }, /binding.sections.0.missing: unknown value/],
  [{ sections: "list_sections" }, /expected a function, or \{ tool/],
])("a mistake in a description is named: %j", async (binding, message) => {
  await expect(gateInMemory({}, ["binary"], { binding })).rejects.toThrow(message);
});
