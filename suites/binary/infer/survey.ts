import type { Description } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { Skip } from "../../../contracts/core/outcome.js";
import { mayListPackages } from "../../../engine/guess/binary-tools.js";
import {
  goQuestions,
  inventoryQuestions,
  otherInventoryQuestions,
  type Question,
} from "../../../fixtures/artifacts/index.js";
import { generated, generatedPrograms, realFiles } from "../inputs/questions.js";
import type { Signature } from "./arguments.js";
import type { Attempt, Inferred } from "./attempt.js";
import { describeAll, inferFromTool, inferPackagesFromTool } from "./describe.js";
import { loadAddressOf } from "./load-address.js";
import { Surveyor } from "./surveyor.js";

export interface Survey {
  attempts: Attempt[];
  description: Description;
}

/** An observation. It throws a `Skip` for a server that has no tool which may be given a binary. */
export async function surveyTools(context: BinaryContext): Promise<Survey> {
  const surveyor = new Surveyor(context);
  const { askers } = surveyor;
  const real = (await context.observe(realFiles)).filter(({ container }) => container !== "wasm");
  if (askers.length === 0)
    throw new Skip("no tool may be given a binary: outside the sandbox, only a read-only one gets a real file");

  // Small files first, since some tools take minutes on a large one.
  const small = surveyor.takesFiles ? generatedPrograms(context) : [];
  for (const input of small) await surveyor.ask(askers, input);
  const firstOfEach = [...groupBy(real, ({ container }) => container).values()].flatMap((same) => same.slice(0, 1));
  for (const input of surveyor.takesFiles ? firstOfEach : real.filter(({ isFirstNamed }) => isFirstNamed))
    await surveyor.ask(
      askers.filter((signature) => surveyor.isWorthRealFile(signature, input)),
      input,
    );
  const ofFixedFile = surveyor.attempts.filter(({ input }) => input.isGenerated && input.elf);
  const loadAddress = loadAddressOf(surveyor.attempts, byTool(ofFixedFile).flatMap(inferFromTool));
  // Moved addresses would hide what the columns mean.
  const asTheyAre = surveyor.attempts.filter(({ input }) => !loadAddress || input.elf?.type !== "shared");
  const inferred = byTool(asTheyAre).flatMap(inferFromTool);
  const attempts = [...surveyor.attempts];
  const packages = small.length > 0 ? await surveyPackages(context, surveyor) : [];
  const questions = describeAll([...inferred, ...packages]);
  return {
    attempts,
    description:
      Object.keys(questions).length > 0
        ? { ...surveyor.opening, ...(loadAddress && { loadAddress }), ...questions }
        : {},
  };
}

/** The other containers are tried only with the tools that answer for ELF. */
async function surveyPackages(context: BinaryContext, surveyor: Surveyor): Promise<Inferred[]> {
  const askAll = async (tools: Signature[], files: Question[]): Promise<Inferred[]> => {
    const before = surveyor.attempts.length;
    for (const file of tools.length > 0 ? files : []) await surveyor.ask(tools, generated(context, file));
    return byTool(surveyor.attempts.slice(before)).flatMap(inferPackagesFromTool);
  };
  const tools = surveyor.askers.filter(({ tool, isRanged }) => !isRanged && mayListPackages(tool));
  const [goElf, , ...goOthers] = goQuestions();
  const inElf = await askAll(tools, [...inventoryQuestions().slice(0, 2), goElf as Question]);
  const answering = (question: string): Signature[] =>
    tools.filter(({ tool }) => inElf.some((one) => one.question === question && one.described.tool === tool.name));
  return [
    ...inElf,
    ...(await askAll(answering("inventory"), otherInventoryQuestions())),
    ...(await askAll(answering("goModules"), goOthers)),
  ];
}

function byTool(attempts: Attempt[]): Attempt[][] {
  return [...groupBy(attempts, ({ call }) => call.tool).values()];
}
