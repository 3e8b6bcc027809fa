import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Skip } from "../../../contracts/core/outcome.js";
import { binaryAnswers } from "../../../contracts/rea/binary/answers.js";
import { programQuestions } from "../../../fixtures/artifacts/index.js";
import { folderWith } from "../../../fixtures/test-support/files.js";
import { checkInMemory, refusal, text, tool } from "../../../fixtures/test-support/servers.js";
import { openElf } from "../../../oracles/elf/index.js";
import { openBinaries } from "../../../oracles/open.js";

const server = {
  tools: { ask: tool({ refuse: { type: "boolean" } }, ({ refuse }) => (refuse ? refusal("no") : text("ok"))) },
};
/** A binding's function that calls the server, and then answers for itself. */
const answering = (answer) => async (bound, question) => {
  const rows = answer(question);
  await bound.call("ask", { refuse: rows === "refuse" });
  return rows === "refuse" ? [] : rows;
};
const identities = ({ findings }) => findings.map(({ severity, code, subject }) => `${severity} ${code} ${subject}`);
function saved(name) {
  const { bytes } = programQuestions().find((question) => question.name === name);
  return join(folderWith({ [name]: bytes }), name);
}

test.each([
  ["elf.exports", "symbols", (binary) => binary.exports()],
  ["binary.imports", "imports", (binary) => binary.imports()],
])(
  "%s on a file with no section table: a refusal skips, no rows warn, and a wrong row fails",
  async (id, key, read) => {
    const check = (answer) => {
      const ask = ({ path }) =>
        (path.includes("no-section-table") ? answer : (rows) => rows)(read(openBinaries(readFileSync(path))[0]));
      return checkInMemory(server, id, { binding: { [key]: answering(ask) } });
    };
    const subject = `${key} · no-section-table.elf`;
    expect(await check(() => "refuse")).toMatchObject({ status: "pass", skipped: [{ subject }] });
    expect(identities(await check(() => []))).toEqual([`warn empty-without-sections ${subject}`]);
    expect(identities(await check((rows) => [...rows, { name: "ghost", address: 1, size: 1 }]))).toEqual([
      expect.stringMatching(/^fail invented-/),
    ]);
  },
);

test("a binding's throw names the file, and the other files are still judged", async () => {
  const check = (change) => {
    const sections = answering(({ path }) => {
      if (path.endsWith("32-bit.dll")) throw new Error("a typo");
      return change(openBinaries(path)[0].sections);
    });
    return checkInMemory(server, "binary.sections", { binding: { sections, containers: ["pe"] } });
  };
  const skipped = [{ subject: "sections · program-32-bit.dll", reason: "the binding threw: a typo" }];
  expect(await check((rows) => rows)).toMatchObject({
    status: "error",
    reason: "sections · program-32-bit.dll: the binding threw: a typo",
    compared: { count: 6 },
  });
  expect(await check((rows) => rows.slice(1))).toMatchObject({ status: "fail", skipped });
});

test("generated files are those of the declared containers, and a named file of another is a skipped part", async () => {
  const asked = [];
  const sections = answering(({ path, container }) => asked.push(container) && openBinaries(path)[0].sections);
  expect(
    await checkInMemory(server, "binary.sections", { binding: { sections, containers: ["pe", "wasm"] } }),
  ).toMatchObject({ status: "pass" });
  expect(asked).toEqual(["pe", "pe", "wasm"]);
  const result = await checkInMemory(server, "binary.sections", {
    binding: { sections },
    binary: [saved("program.dylib")],
  });
  expect(result).toMatchObject({
    status: "skip",
    reason: expect.stringMatching(/"containers" does not say .* Mach-O/),
  });
});

test("an extra that the server turns out to lack is a note, and no skipped part", async () => {
  const sections = answering(({ path, container }) => {
    if (container === "pe") throw new Skip("it reads no PE");
    return openBinaries(path)[0].sections;
  });
  const extras = { peSections: { question: "sections", containers: ["pe"] } };
  const result = await checkInMemory(server, "binary.sections", { binding: { sections, extras }, require: ["binary"] });
  expect(result).toMatchObject({ status: "pass", notes: ["it reads no PE"], measurements: { peSections: 0 } });
});

test.runIf(process.arch === "x64")("a disassembler may return rows, in any container", async () => {
  const lengths = [1, 3, 5, 2, 2, 5, 2, 1, 1];
  const rowsOf = (path) => {
    const [binary] = openBinaries(path);
    let { address } = binary.codeSymbols().find(({ name }) => name === "calling_function");
    const code = readFileSync(path)
      .toString("hex")
      .replace(/^.*?(?=554889e5)/, "");
    let digits = 0;
    return lengths.map((length) => {
      [address, digits] = [address + BigInt(length), digits + 2 * length];
      return {
        address: `0x${(address - BigInt(length)).toString(16)}`,
        bytes: code.slice(digits - 2 * length, digits),
      };
    });
  };
  const check = (id, name, change = (rows) => rows) => {
    const disassemblers = { own: answering(({ path }) => change(rowsOf(path))) };
    const binding = { disassemblers, containers: ["elf", "pe"] };
    return checkInMemory(server, id, { binding, binary: [saved(name)], symbols: ["calling_function"] });
  };
  const codes = async (...args) => (await check(...args)).findings.map(({ code }) => code).join();
  const nops = (rows) => rows.map((row) => ({ ...row, text: "nop" }));
  const { size } = openElf(saved("program.elf")).lookUp("calling_function").candidates[0];

  expect(await check("elf.disassembly-bytes", "program.elf")).toMatchObject({
    status: "pass",
    compared: { count: size },
  });
  expect(await codes("elf.disassembly-bytes", "program.elf", (rows) => rows.toSpliced(2, 1))).toBe("listing-gap");
  expect(await check("binary.instructions", "program.dll")).toMatchObject({ status: "pass", compared: { count: 9 } });
  expect(await codes("binary.instructions", "program.dll", nops)).toBe(Array(5).fill("wrong-flow").join());
  expect(await codes("binary.instructions", "program.dll", (rows) => rows.slice(1))).toBe("listing-misplaced");
  expect(await codes("binary.instructions", "program.dll", (rows) => rows.with(0, { ...rows[0], bytes: "54" }))).toBe(
    "listing-wrong-bytes",
  );
  expect(
    await check("binary.instructions", "program.elf", (rows) => rows.with(0, { address: 1, bytes: "xyz" })),
  ).toMatchObject({
    status: "error",
    reason: expect.stringContaining("must return text, or rows"),
  });
});

test("a REA build that reads only ELF is skipped for other containers, and fails for ELF", async () => {
  const body = JSON.stringify({ error: { code: "unsupported_target" } });
  const reply = { isError: true, text: body, result: { content: [{ type: "text", text: body }] }, exchange: {} };
  const older = { call: async () => reply };
  for (const ask of [binaryAnswers.symbols, binaryAnswers.inventory]) {
    await expect(ask(older, { path: "/a", container: "pe" })).rejects.toBeInstanceOf(Skip);
    await expect(ask(older, { path: "/a", container: "elf" })).rejects.toMatchObject({ code: "valid-call-refused" });
  }
});
