import { type BinaryCheck, type BinaryContext, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { isObject } from "../../../contracts/core/json.js";
import { caught, combined, judged, judgeEach, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { canDecode } from "../../../oracles/instructions/decode.js";
import { judgeAnswer, judgeFiles, requireRows, wrongShape } from "../ask/asking.js";
import { judgeDisassemblers, judgeListingOf } from "../ask/listings.js";
import { judgeLists } from "../ask/lists.js";
import { afterAnotherFile } from "../ask/second-file.js";
import { judgeBytes } from "../compare/bytes.js";
import { compareCalls } from "../compare/calls.js";
import { compareFileInfo } from "../compare/file-info.js";
import { judgeListedInstructions } from "../compare/instructions.js";
import { judgeReadings } from "../compare/readings.js";
import { findingsOf } from "../compare/rows.js";
import { heldTo, withGuessedFields } from "../compare/strictness.js";
import * as faults from "../faults/in-the-answers.js";
import { type BinaryInput, withFunctions } from "../inputs/inputs.js";
import { functionPlace, placeOf, rangesToRead } from "../inputs/places.js";
import { binaryInputs, symbolFiles, withoutSectionTable } from "../inputs/questions.js";
import { NO_FUNCTION_NAMES, whyDeclineCode, whyNotDisassembled, whyNotSelectable } from "../inputs/skip-reasons.js";
import { noThrow } from "./no-throw.js";

/** Only the custom sections of a wasm file are read. */
function withTables(inputs: BinaryInput[]): BinaryInput[] {
  return inputs.filter(({ container }) => container !== "wasm");
}

/** Judges each function of a file whose code can be decoded. */
function judgeFunctions(
  label: string,
  input: BinaryInput,
  judge: (symbol: string, subject: string) => Promise<Outcome>,
): Promise<Outcome> {
  const machines = input.slices.map(({ machine }) => machine);
  if (!machines.some(canDecode))
    throw new Skip(`its code is for ${machines.join(" and ")}, which the gate does not decode`);
  if (input.symbols.length === 0) throw new Skip("it has no function that can be selected by name");
  return judgeEach(input.symbols, (symbol) => `${label} · ${symbol} · ${input.name}`, judge);
}

async function inputsWithCode(context: BinaryContext): Promise<BinaryInput[]> {
  return withFunctions(withTables(await context.observe(binaryInputs)), context.settings);
}

const sections = defineBinaryCheck({
  id: "binary.sections",
  claim: "The server lists a file's sections, each with its address and size.",
  source: POLICY,
  needs: ["sections"],
  counts: "sections",
  async run(context) {
    const inputs = [...(await context.observe(binaryInputs)), ...(await context.observe(symbolFiles))];
    return judgeLists(context, ["sections", context.binding.sections], inputs);
  },
  controls: [faults.movedSection, faults.lostSection],
});

const imports = defineBinaryCheck({
  id: "binary.imports",
  claim: "The server lists what a file imports, each from its own library.",
  source: POLICY,
  needs: ["imports"],
  counts: "imports",
  async run(context) {
    const inputs = [...withTables(await context.observe(binaryInputs)), ...withoutSectionTable(context)];
    return judgeLists(context, ["imports", context.binding.imports], inputs);
  },
  controls: [faults.lostImport, faults.inventedImport],
});

const exports = defineBinaryCheck({
  id: "binary.exports",
  claim: "The server lists what a PE or Mach-O file exports, each with its address.",
  source: POLICY,
  needs: ["symbols"],
  counts: "exports",
  async run(context) {
    const inputs = withTables(await context.observe(binaryInputs)).filter(({ elf }) => !elf);
    const outcome = await judgeLists(context, ["symbols", context.binding.symbols], inputs);
    if (outcome.compared + outcome.findings.length + (outcome.skipped?.length ?? 0) > 0) return outcome;
    throw new Skip(outcome.notes?.[0] ?? "no PE or Mach-O file with exports was asked about");
  },
  controls: [faults.movedExport, faults.lostExport],
});

const functions = defineBinaryCheck({
  id: "binary.functions",
  claim: "Every function that the server lists is where it says, and none with a sized symbol is left out.",
  source: POLICY,
  needs: ["functions"],
  counts: "functions",
  async run(context) {
    const inputs = [...withTables(await context.observe(binaryInputs)), ...(await context.observe(symbolFiles))];
    return judgeLists(context, ["functions", context.binding.functions], inputs);
  },
  controls: [faults.movedFunction, faults.lostFunction],
});

const strings = defineBinaryCheck({
  id: "binary.strings",
  claim: "Every string that the server lists is in the file, at the offset or address that it gives.",
  source: POLICY,
  needs: ["strings"],
  counts: "strings",
  run: async (context) =>
    judgeLists(context, ["strings", context.binding.strings], await context.observe(binaryInputs)),
  controls: [faults.stringsOffByOne, faults.inventedString],
});

const bytes = defineBinaryCheck({
  id: "binary.bytes",
  claim:
    "The bytes that the server reads at an address are the file's. Zero-filled memory reads as zeros, or is refused.",
  source: POLICY,
  needs: ["readBytes"],
  counts: "bytes",
  async run(context) {
    const inputs = withTables(await context.observe(binaryInputs));
    return judgeFiles(context, ["readBytes", context.binding.readBytes], inputs, async (input, subject, source) => {
      const [binary] = input.slices;
      const isByOffset = source.takes?.some((name) => name === "offset" || name === "sectionOffset");
      const ranges = binary.relocatable
        ? []
        : rangesToRead(input).filter(({ name }) => name !== "zeros" || !isByOffset);
      if (ranges.length === 0) throw new Skip("it has no bytes at an address to ask for");
      const outcomes: Outcome[] = [];
      for (const range of ranges) {
        const mayDecline = range.name === "zeros" ? "the file has no bytes there" : undefined;
        const asking = { question: "readBytes", input, source, more: placeOf(binary, range), mayDecline } as const;
        const judging = judgeAnswer(context, asking, (answer) => {
          if (typeof answer !== "string") throw wrongShape("readBytes", "hex text", answer);
          return judgeBytes(subject, input.slices, range, answer);
        });
        // For zero-filled memory a refusal is a right answer, and no part that was left out.
        const outcome = mayDecline ? await judging.catch(caught(Skip)) : await judging;
        if (!(outcome instanceof Skip)) outcomes.push(outcome);
      }
      return combined(outcomes);
    });
  },
  controls: [faults.bytesOffByOne, faults.zerosReadAsFf],
});

const calls = defineBinaryCheck({
  id: "binary.calls",
  claim: "The server lists the direct calls that a function makes, each with its target.",
  source: POLICY,
  needs: ["calls"],
  counts: "calls",
  run: async (context) =>
    judgeFiles(context, ["calls", context.binding.calls], await inputsWithCode(context), (input, _, source) => {
      const { elf, slices } = input;
      if (slices[0].relocatable) throw new Skip("the calls of an object file have no targets yet");
      return judgeFunctions(source.tool ?? "calls", input, (symbol, subject) => {
        const [more, mayDecline] = [functionPlace(input, symbol), whyDeclineCode(input, symbol, source)];
        return judgeAnswer(context, { question: "calls", input, source, more, mayDecline }, (answer, held) => {
          const rows = requireRows("calls", answer);
          const doubt = elf ? (whyNotDisassembled(elf) ?? whyNotSelectable(elf, symbol)) : NO_FUNCTION_NAMES;
          if (doubt && rows.length === 0) throw new Skip(`the server lists no call, and ${doubt}`);
          const name = elf?.lookUp(symbol).candidates[0]?.name ?? symbol;
          return judgeReadings(subject, slices, (reading) => heldTo(held, compareCalls(reading, name, rows)));
        });
      });
    }),
  controls: [faults.wrongCallTarget, faults.lostCall],
});

const fileInfo = defineBinaryCheck({
  id: "binary.file-info",
  claim: "A file's digest, size, format, architecture and entry point are right wherever a reply states them.",
  source: POLICY,
  needs: ["fileInfo"],
  counts: "facts",
  async run(context) {
    const inputs = [...(await context.observe(binaryInputs)), ...(await context.observe(symbolFiles))];
    return judgeFiles(context, ["fileInfo", context.binding.fileInfo], inputs, (input, subject, source) =>
      judgeAnswer(context, { question: "fileInfo", input, source }, (answer) => {
        if (!isObject(answer)) throw wrongShape("fileInfo", "an object", answer);
        const { compared, mistakes } = withGuessedFields(source, [answer], ([facts = {}]) =>
          compareFileInfo(input.slices, facts),
        );
        return judged(compared, findingsOf(subject, mistakes));
      }),
    );
  },
  controls: [faults.wrongFileInfo],
});

const secondFile = defineBinaryCheck({
  id: "binary.second-file",
  claim: "After one file is closed and another opened, the answers are about the second.",
  source: POLICY,
  needs: [],
  counts: "answers",
  async run(context) {
    const outcome = await context.observe(afterAnotherFile);
    if (outcome.compared + outcome.findings.length + (outcome.skipped?.length ?? 0) > 0) return outcome;
    throw new Skip("no tool is known to answer a question about a binary");
  },
  controls: [faults.remembersFormerFile],
});

const instructions = defineBinaryCheck({
  id: "binary.instructions",
  claim: "A listing's instruction boundaries, its calls, jumps and returns, and their targets agree with the bytes.",
  source: POLICY,
  needs: ["disassemblers"],
  counts: "instructions",
  async run(context) {
    const { binding, settings } = context;
    const inputs = await inputsWithCode(context);
    return judgeDisassemblers(context, Object.entries(binding.disassemblers), inputs, (name, source, input) => {
      const variable = binding.programVariables?.[name as "gdb"];
      const foreign = input.elf && whyNotDisassembled(input.elf);
      // This machine's own GDB takes any code for this machine's, which is no fault of the server's.
      if (foreign && variable && !settings.env[settings.names.variable(variable)]) throw new Skip(foreign);
      return judgeFunctions(name, input, (symbol, subject) =>
        judgeListingOf(context, source, input, symbol, (listing, held) =>
          judgeListedInstructions(subject, input, symbol, listing, held),
        ),
      );
    });
  },
  controls: [faults.wrongArchitecture, faults.onlyNops, faults.wrongListedTarget],
});

export const factChecks: BinaryCheck[] = [
  fileInfo,
  sections,
  imports,
  exports,
  functions,
  strings,
  bytes,
  calls,
  instructions,
  secondFile,
  noThrow,
];
