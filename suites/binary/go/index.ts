import { type BinaryCheck, type BinaryContext, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { isObject } from "../../../contracts/core/json.js";
import { type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { goQuestions, programQuestions } from "../../../fixtures/artifacts/index.js";
import { OracleError } from "../../../oracles/error.js";
import { judgeAnswer, judgeFiles, wrongShape } from "../ask/asking.js";
import { judgeReadings } from "../compare/readings.js";
import { heldTo } from "../compare/strictness.js";
import * as faults from "../faults/in-the-answers.js";
import { type BinaryInput, namesFiles, realInputs } from "../inputs/inputs.js";
import { generated } from "../inputs/questions.js";
import { compareGoBuild } from "./build-truth.js";

function judgeBuilds(context: BinaryContext<"goModules">, inputs: BinaryInput[]): Promise<Outcome> {
  return judgeFiles(context, ["goModules", context.binding.goModules], inputs, (input, subject, source) =>
    judgeAnswer(context, { question: "goModules", input, source }, (answer, held) => {
      if (answer !== null && !(Array.isArray(answer?.dependencies) && answer.dependencies.every(isObject)))
        throw wrongShape("goModules", "{ goVersion, dependencies } or null", answer);
      try {
        return judgeReadings(subject, input.slices, ({ binary }) => heldTo(held, compareGoBuild(binary, answer)));
      } catch (error) {
        throw error instanceof OracleError ? new Skip(error.message) : error;
      }
    }),
  );
}

const modules = defineBinaryCheck({
  id: "go.modules",
  claim: "The Go version and every module that the server reports are those in the file's build info.",
  source: POLICY,
  needs: ["goModules"],
  counts: "versions and modules",
  run: (context) =>
    judgeBuilds(
      context,
      namesFiles(context.settings)
        ? realInputs(context.settings)
        : goQuestions().map((file) => generated(context, file)),
    ),
  controls: [faults.lostModule, faults.wrongGoVersion],
});

const noBuildInfo = defineBinaryCheck({
  id: "go.no-build-info",
  claim: "A file with no Go build info is reported as having none.",
  source: POLICY,
  needs: ["goModules"],
  counts: "files",
  run: (context) =>
    judgeBuilds(
      context,
      programQuestions()
        .map((file) => generated(context, file))
        .filter(({ container }) => container !== "wasm"),
    ),
  controls: [faults.inventedBuildInfo],
});

export const goChecks: BinaryCheck[] = [modules, noBuildInfo];
