import type { Asker } from "../../../contracts/binary/binding.js";
import { type BinaryContext, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { Declined } from "../../../contracts/core/declined.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { caught, type Finding, judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { isAboutBinaries, NOT_ABOUT_BINARIES } from "../../../engine/explore/binary-access.js";
import { isForOtherFiles, speaksOfBinaries } from "../../../engine/guess/binary-tools.js";
import { guessCause } from "../../../engine/guess/cause.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { isTimeout } from "../../kit/calls/caller.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgeAnswer, judgeFiles } from "../ask/asking.js";
import type { Attempt } from "../infer/attempt.js";
import { generatedPrograms } from "../inputs/questions.js";

const PLAIN_QUESTIONS = ["fileInfo", "sections", "symbols", "imports"] as const;

function findingOf(attempts: Attempt[]): Finding | [] {
  const subject = attempts[0]?.call.tool ?? "";
  const ending = attempts.find(({ fault }) => fault && !(fault instanceof Declined));
  if (ending?.fault) {
    const finding = {
      ...ending.fault.toFinding(),
      subject,
      message: `on ${ending.input.name}: ${ending.fault.message}`,
    };
    // To analyse a real file may rightly take longer than a request is given.
    const maySimplyBeSlow = isTimeout(ending.fault) && !ending.input.isGenerated;
    return maySimplyBeSlow ? { ...finding, fault: false, severity: "warn", advice: "Raise --timeout." } : finding;
  }
  // Where a tool is asked about one file in several ways, only the right way has to work.
  const refused = [...groupBy(attempts, ({ input }) => input.path).values()]
    .flatMap((ways) => (ways.every(({ fault }) => fault) ? ways.slice(0, 1) : []))
    .filter(({ signature, input }) => !isForOtherFiles(signature.tool, input.container));
  const wordsOf = ({ fault }: Attempt): string => fault?.message.replace(/^.*? refused a valid call: /, "") ?? "";
  const thrown = refused.filter((attempt) => isLikely(guessCause(wordsOf(attempt)), "bug"));
  const lacksOwnFile = (attempt: Attempt): boolean =>
    isLikely(guessCause(wordsOf(attempt)), "missing-file") && !wordsOf(attempt).includes(attempt.input.name);
  const [first] = thrown.length > 0 ? thrown : attempts.every(({ fault }) => fault) ? refused.filter(lacksOwnFile) : [];
  if (!first) return [];
  const { exchange } = first.fault ?? {};
  const said = excerpt(wordsOf(first), 200);
  if (thrown.length === 0)
    return {
      code: "lacks-own-file",
      subject,
      message: `it answers about no binary, for want of another file: ${said}`,
      severity: "warn",
      exchange,
    };
  const message = `it throws on ${thrown.map(({ input }) => input.name).join(", ")}: ${said}`;
  return { code: "throws-on-binary", subject, message, exchange };
}

/** Where we may make up no call with a file in it, a written binding still makes its own. */
function askBinding(context: BinaryContext): Promise<Outcome> {
  const binding = context.binding as Partial<Record<(typeof PLAIN_QUESTIONS)[number], Asker<unknown>>>;
  const question = PLAIN_QUESTIONS.find((one) => binding[one]);
  const ask = question && binding[question];
  if (!question || !ask)
    throw new Skip("no tool was given a binary: outside the sandbox, only a read-only one gets a real file");
  return judgeFiles(context, [question, ask], generatedPrograms(context), async (input, _subject, source) => {
    const outcome = await judgeAnswer(context, { question, input, source }, () => judged(1)).catch(caught(Declined));
    if (!(outcome instanceof Declined)) return outcome;
    // Any other refusal is for the question's own check to report.
    if (!isLikely(guessCause(outcome.message), "bug")) return judged(0);
    const { subject, exchange } = outcome.toFinding();
    return judged(1, { code: "throws-on-binary", subject, message: `on ${input.name}: ${outcome.message}`, exchange });
  });
}

export const noThrow = defineBinaryCheck({
  id: "binary.no-throw",
  claim: "No tool throws, hangs or ends the server when it is asked about a sound binary.",
  source: POLICY,
  needs: [],
  counts: "calls",
  async run(context) {
    if (!isAboutBinaries(context)) throw new Skip(NOT_ABOUT_BINARIES);
    const { surveyTools } = await import("../infer/survey.js");
    const survey = await context.observe(surveyTools).catch(caught(Skip));
    if (survey instanceof Skip || survey.attempts.length === 0) return askBinding(context);
    // If no reply was about the file, a tool that says nothing of binaries may be for something else.
    const isSeenToRead = Object.keys(survey.description).length > 0;
    const attempts = survey.attempts.filter(({ signature }) => isSeenToRead || speaksOfBinaries([signature.tool]));
    const findings = [...groupBy(attempts, ({ call }) => call.tool).values()].flatMap(findingOf);
    return judged(attempts.filter(({ fault }) => !fault).length, findings);
  },
  controls: [
    rewriteToolResult("throws-on-elf", (result, { tool, args }) => {
      if (result.isError || !JSON.stringify(args).includes(".elf")) return false;
      const content = [{ type: "text", text: "'Header' object has no attribute 'machine'" }];
      Object.assign(result, { isError: true, content, structuredContent: undefined });
      return tool;
    }),
  ],
});
