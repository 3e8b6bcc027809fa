import { type Asker, type Question, type Source, sourcesOf } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import type { BoundServer } from "../../../contracts/core/binding.js";
import { Declined } from "../../../contracts/core/declined.js";
import { excerpt } from "../../../contracts/core/json.js";
import { caught, combined, judged, judgePart, type Outcome } from "../../../contracts/core/outcome.js";
import { FORMER, successiveQuestions } from "../../../fixtures/artifacts/index.js";
import { AnswerTrace, askOnce } from "../../kit/calls/ask.js";
import { LIST_QUESTIONS } from "../compare/lists.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { functionPlace } from "../inputs/places.js";
import { generated } from "../inputs/questions.js";
import { requireProgram } from "../inputs/skip-reasons.js";
import { aboutCapability } from "./capability.js";
import { askInOwnLaunch } from "./open-file.js";
import { questionFor, reads } from "./support.js";

const CONTAINERS = ["elf", "pe", "macho"] as const;

interface Asked {
  question: Question;
  label: string;
  source: Source<Asker<unknown>>;
}

/** An observation: each question is asked about one file and then about another, in one session. */
export async function afterAnotherFile(context: BinaryContext): Promise<Outcome> {
  const { binding } = context;
  const singles = ([...LIST_QUESTIONS, "readBytes", "calls", "fileInfo"] as const).map(
    (key) => [key, key, binding[key]] as const,
  );
  const listers = Object.entries(binding.disassemblers ?? {}).map(
    ([name, ask]) => ["disassemblers", name, ask] as const,
  );
  const all = [...singles, ...listers].flatMap(([question, label, ask]): Asked[] =>
    ask ? sourcesOf(ask as Asker<unknown>).map((source) => ({ question, label, source })) : [],
  );
  const outcomes: Outcome[] = [];
  // A tool that reads several containers has a source for each.
  const isFirstOfTool = ({ question, source }: Asked, index: number): boolean =>
    !source.tool || all.findIndex((one) => one.question === question && one.source.tool === source.tool) === index;
  for (const asked of all.filter(isFirstOfTool)) {
    const subject = asked.source.tool ?? asked.label;
    const outcome = await judgePart(subject, () => judgeSecondAnswer(context, asked, subject));
    outcomes.push(aboutCapability(asked.label, outcome));
  }
  return combined(outcomes);
}

async function judgeSecondAnswer(
  context: BinaryContext,
  { question, label, source }: Asked,
  subject: string,
): Promise<Outcome> {
  requireProgram(context, label);
  const [first, second] =
    CONTAINERS.map((container) => successiveQuestions(container).map((file) => generated(context, file))).find(
      ([file]) => file && reads(context.binding, question, source, file),
    ) ?? [];
  if (!first || !second) return judged(0);
  const trace = new AnswerTrace();
  const answerAbout = async (server: BoundServer, input: BinaryInput): Promise<string> => {
    const answer = await source.ask(
      server,
      questionFor(question, source, input, functionPlace(input, input.symbols[0] ?? "")),
    );
    return excerpt(
      context.ports.answer?.("second-file", answer, { ...input, source }) ?? answer,
      Number.POSITIVE_INFINITY,
    );
  };
  const askInTurn = async (server: BoundServer): Promise<string[]> => [
    await answerAbout(server, first),
    await answerAbout(trace.watching(server), second),
  ];
  const asking =
    source.opens && !context.settings.url ? askInOwnLaunch(context, "any", askInTurn) : askOnce(context, askInTurn);
  // A refusal is for the question's own check to report.
  const answers = await asking.catch(caught(Declined));
  if (answers instanceof Declined) return judged(0);
  const [before = "", after = ""] = answers;
  // A list holds the file's names. Any other answer is simply different for each file.
  const isList = (LIST_QUESTIONS as readonly string[]).includes(question);
  const tellsThemApart = isList ? `${before}${after}`.includes(FORMER) : holdsWhatDiffers(question, before);
  const isStale = isList ? after.includes(FORMER) : tellsThemApart && after === before;
  const message = `after ${first.name} and then ${second.name}, the answer is still about ${first.name}: ${excerpt(after, 120)}`;
  const advice = "Drop all that was worked out for a file when it is closed, or when another is opened.";
  return trace.under(
    judged(Number(tellsThemApart), isStale && { code: "answer-about-former-file", subject, message, advice }),
  );
}

/** The two files have the same format, machine and entry point, and an answer that is empty tells nothing. */
function holdsWhatDiffers(question: Question, answer: string): boolean {
  if (question === "fileInfo") return /"(sha256|sha1|md5|size)":/.test(answer);
  return question === "disassemblers" ? /call|\bbl\b/i.test(answer) : /[\da-f]{2}/i.test(answer);
}
