import type { BinaryContext } from "../../../contracts/binary/check.js";
import { Skip } from "../../../contracts/core/outcome.js";
import { whyFilesAreNotShared } from "../../../engine/guess/relays.js";
import {
  inventoryQuestions,
  noSectionTableQuestion,
  programQuestions,
  type Question,
  smallPrograms,
  symbolQuestions,
} from "../../../fixtures/artifacts/index.js";
import {
  type BinaryInput,
  type ElfInput,
  type Input,
  isElf,
  LARGE_FUNCTION_BYTES,
  namesFiles,
  opened,
  type RustInput,
  realInputs,
  realRustInputs,
  withInventory,
} from "./inputs.js";
import { whyNotDisassembled } from "./skip-reasons.js";

/** Throws a `Skip` where a path of ours means nothing to the server. A file that the user names is on their word. */
export function requireSharedFiles({ settings }: Pick<BinaryContext, "settings">): void {
  const reason = whyFilesAreNotShared(settings);
  if (reason) throw new Skip(reason);
}

/** Writes a file of ours where the server can read it. */
export function written(context: BinaryContext, { name, bytes }: Pick<Question, "name" | "bytes">): Input {
  requireSharedFiles(context);
  const path = context.scratchPath(name);
  context.ports.files.write(path, bytes);
  return { name, path };
}

export function generated(context: BinaryContext, question: Question & { functions?: readonly string[] }): BinaryInput {
  return { ...opened(written(context, question)), isGenerated: true, symbols: [...(question.functions ?? [])] };
}

/** Our own files are asked about only where the user chose nothing. */
function defaults(context: BinaryContext, questions: () => Question[]): BinaryInput[] {
  const { settings } = context;
  return namesFiles(settings) || settings.symbols.length > 0 ? [] : questions().map((file) => generated(context, file));
}

/** An observation: the files that the user named, or else one of the system's. */
export async function realFiles(context: BinaryContext): Promise<BinaryInput[]> {
  if (!namesFiles(context.settings)) requireSharedFiles(context);
  return realInputs(context.settings);
}

/** An observation: ELF files that catch the usual mistakes with addresses and tables. */
export async function symbolFiles(context: BinaryContext): Promise<BinaryInput[]> {
  return defaults(context, () =>
    symbolQuestions().map((file) => (file.disassemblable ? file : { ...file, functions: [] })),
  );
}

/** An observation: the real ELF files, and then the `symbolFiles`. */
export async function elfInputs(context: BinaryContext): Promise<ElfInput[]> {
  return [...(await context.observe(realFiles)), ...(await context.observe(symbolFiles))].filter(isElf);
}

/** An observation: the real files, and then a small program in each container. */
export async function binaryInputs(context: BinaryContext): Promise<BinaryInput[]> {
  return [...(await context.observe(realFiles)), ...defaults(context, programQuestions)];
}

/** A small program in each container that has tables, whatever the user named. None if the server cannot see our files. */
export function generatedPrograms(context: BinaryContext): BinaryInput[] {
  return whyFilesAreNotShared(context.settings) ? [] : smallPrograms().map((file) => generated(context, file));
}

export function withoutSectionTable(context: BinaryContext): ElfInput[] {
  return defaults(context, () => [noSectionTableQuestion()]).filter(isElf);
}

/** An observation, like `elfInputs`. */
export async function rustInputs(context: BinaryContext): Promise<RustInput[]> {
  const files = context.settings.rust.length > 0 ? [] : inventoryQuestions();
  return [...realRustInputs(context.settings), ...files.map((file) => withInventory(written(context, file)))];
}

/** For a check that needs some listing and not its truth: one file, with functions of a size that any server sends. */
export async function ordinaryElf(context: BinaryContext): Promise<ElfInput & { symbols: [string, ...string[]] }> {
  for (const input of await context.observe(elfInputs)) {
    const isOrdinary = (name: string): boolean =>
      input.elf.lookUp(name).candidates.every(({ size }) => size <= LARGE_FUNCTION_BYTES);
    const [first, ...others] = input.symbols.filter(isOrdinary);
    if (first && !whyNotDisassembled(input.elf)) return { ...input, symbols: [first, ...others] };
  }
  throw new Skip("no input has a function of ordinary size for this machine's disassemblers");
}

/** A small file with an export and an inventory, at a path that the server has not seen. */
export function smallFile(context: BinaryContext): RustInput {
  return withInventory(written(context, inventoryQuestions()[0] as Question));
}
