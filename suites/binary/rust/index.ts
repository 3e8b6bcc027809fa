import { type InventoryReader, type Source, sourcesOf } from "../../../contracts/binary/binding.js";
import { type BinaryCheck, type BinaryContext, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { isObject } from "../../../contracts/core/json.js";
import { combined, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import { sha256Of } from "../../../contracts/core/sha256.js";
import {
  noInventoryQuestion,
  otherInventoryQuestions,
  programQuestions,
  type Question,
  sameLengthQuestions,
} from "../../../fixtures/artifacts/index.js";
import { judgeAnswer, judgeFiles, wrongShape } from "../ask/asking.js";
import { reads } from "../ask/support.js";
import { cachesByPath } from "../faults/caches-by-path.js";
import * as faults from "../faults/in-the-answers.js";
import { type RustInput, withInventory } from "../inputs/inputs.js";
import { rustInputs, written } from "../inputs/questions.js";
import { whyDeclineInventory } from "../inputs/skip-reasons.js";
import { judgeInventory } from "./inventory-truth.js";

/** Asks for a file's inventory, and judges the answer by what the file holds now. */
function judgeFile(
  context: BinaryContext<"inventory">,
  input: RustInput,
  subject: string,
  source: Source<InventoryReader>,
  session?: Session,
): Promise<Outcome> {
  const { files } = context.ports;
  const mayDecline = whyDeclineInventory(input, files);
  return judgeAnswer(context, { question: "inventory", input, source, session, mayDecline }, (reported, held) => {
    // A described tool's refusal is read as "none".
    if (reported === null && source.tool && mayDecline && input.inventory)
      throw new Skip(`the server reports none, and ${mayDecline}`);
    if (reported !== null && !(Array.isArray(reported?.packages) && reported.packages.every(isObject)))
      throw wrongShape("inventory", "{ packages } or null", reported);
    const sha256 = sha256Of(input.path, files);
    // The answer may be about any slice of a universal file.
    const outcomes = input.inventories.map((inventory) =>
      judgeInventory(subject, { inventory, sha256 }, reported, held),
    );
    return outcomes.reduce((best, outcome) => (outcome.findings.length < best.findings.length ? outcome : best));
  });
}

function judgeInventories(context: BinaryContext<"inventory">, inputs: RustInput[]): Promise<Outcome> {
  return judgeFiles(context, ["inventory", context.binding.inventory], inputs, (input, subject, source) =>
    judgeFile(context, input, subject, source),
  );
}

function generated(context: BinaryContext, questions: Question[]): RustInput[] {
  return questions.map((file) => withInventory(written(context, file)));
}

const inventory = defineBinaryCheck({
  id: "rust.inventory",
  claim: "Every package, field and edge that the server reports is the file's, and an unrecorded kind stays null.",
  source: POLICY,
  needs: ["inventory"],
  counts: "packages and edges",
  async run(context) {
    const others = context.settings.rust.length > 0 ? [] : generated(context, otherInventoryQuestions());
    const inputs = [...(await context.observe(rustInputs)), ...others];
    return judgeInventories(context, inputs);
  },
  controls: [faults.droppedEdge, faults.guessedKind, faults.droppedPackage],
});

const noInventory = defineBinaryCheck({
  id: "rust.no-inventory",
  claim: "A file with no inventory is reported as having none.",
  source: POLICY,
  needs: ["inventory"],
  counts: "files",
  run(context) {
    const others = programQuestions().filter(({ name }) => !name.endsWith(".elf"));
    const inputs = generated(context, [noInventoryQuestion(), ...others]);
    return judgeInventories(context, inputs);
  },
  controls: [faults.inventedInventory],
});

const fileReplaced = defineBinaryCheck({
  id: "rust.file-replaced",
  claim: "Files A, B and A again, of one length and written to one path, each get their own answer.",
  source: POLICY,
  needs: ["inventory"],
  counts: "packages and edges",
  async run(context) {
    const [a, b] = sameLengthQuestions();
    const file = written(context, { name: "replaced.elf", bytes: a.bytes });
    const source = sourcesOf(context.binding.inventory).find((one) =>
      reads(context.binding, "inventory", one, withInventory(file)),
    );
    if (!source) throw new Skip("the binding reads no inventory from ELF files");
    const session = await context.session();
    const outcomes: Outcome[] = [];
    for (const [step, { bytes }] of Object.entries({ A: a, "B after A": b, "A again": a })) {
      context.ports.files.write(file.path, bytes);
      outcomes.push(await judgeFile(context, withInventory(file), `inventory · ${step}`, source, session));
      if (outcomes.at(-1)?.findings.length) break;
    }
    return combined(outcomes);
  },
  controls: [cachesByPath],
});

export const rustChecks: BinaryCheck[] = [inventory, noInventory, fileReplaced];
