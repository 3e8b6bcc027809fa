import { type Asker, type OpenFile, type Question, type Source, sourcesOf } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import type { BoundServer } from "../../../contracts/core/binding.js";
import { Declined, refusal } from "../../../contracts/core/declined.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import {
  BindingError,
  caught,
  combined,
  judged,
  judgePart,
  type Outcome,
  Skip,
  skipping,
} from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import { guessCause } from "../../../engine/guess/cause.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { CONTAINER_NAMES } from "../../../oracles/byte-source.js";
import { AnswerTrace, askOnce } from "../../kit/calls/ask.js";
import { unlessGuessed } from "../compare/strictness.js";
import type { OpenedInput } from "../inputs/inputs.js";
import { skipIfDeclined, whyDeclineFile } from "../inputs/skip-reasons.js";
import { aboutCapability } from "./capability.js";
import { askInOwnLaunch } from "./open-file.js";
import { afterAnotherFile } from "./second-file.js";
import { questionFor, reads, supportFor } from "./support.js";

/** Judges each file that each source of the question reads. Of the others, only those that the user named count as skipped. */
export async function judgeFiles<Input extends OpenedInput, Ask>(
  { binding }: BinaryContext,
  [question, ask]: [Question, Ask],
  inputs: Input[],
  judge: (input: Input, subject: string, source: Source<Ask>) => Promise<Outcome>,
  label: string = question,
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  const comparedByExtra: Record<string, number> = {};
  const inferred = new Set<string>();
  const warned = new Set<string>();
  // These warnings speak of a tool, and would be the same for each file of a container.
  const isNew = (code: string, { tool }: Source, { container }: Input): boolean => {
    if (code !== "incomplete-answer" && code !== "guessed-field-wrong") return true;
    const key = `${code} ${tool} ${container}`;
    const isFirst = !warned.has(key);
    warned.add(key);
    return isFirst;
  };
  for (const input of inputs) {
    const sources = sourcesOf(ask).filter((source) => reads(binding, question, source, input));
    if (sources.length === 0 && input.isNamed) {
      const reason = `the binding's "containers" does not say that "${question}" reads ${CONTAINER_NAMES[input.container]} files`;
      outcomes.push(skipping({ subject: `${label} · ${input.name}`, reason }));
    }
    for (const source of sources) {
      const subject = `${source.tool ?? label} · ${input.name}`;
      const whole = await judgePart(subject, () => judge(input, subject, source));
      const outcome = { ...whole, findings: whole.findings.filter(({ code }) => isNew(code, source, input)) };
      if (source.isInferred) inferred.add(`${source.tool}`);
      const extra = source.containers ? undefined : supportFor(binding, question, input.container)?.extra;
      if (extra) comparedByExtra[extra] = (comparedByExtra[extra] ?? 0) + outcome.compared;
      // A server may lack an extra, so its skip must not count against --require.
      if (extra && input.container !== "elf" && !input.isNamed && isOnlySkipped(outcome)) {
        outcomes.push({ ...outcome, skipped: [], notes: outcome.skipped?.map(({ reason }) => reason) });
      } else outcomes.push(extra ? aboutCapability(extra, outcome) : outcome);
    }
  }
  if (inputs.length > 0 && outcomes.length === 0) {
    const containers = [...new Set(inputs.map(({ container }) => CONTAINER_NAMES[container]))].join(" or ");
    throw new Skip(`the binding has no "${question}" for ${containers} files on this server`);
  }
  const all = combined(outcomes);
  const note = inferred.size > 0 ? [`Inferred from the replies of ${[...inferred].join(", ")}.`] : [];
  return { ...all, notes: [...new Set(all.notes), ...note], measurements: comparedByExtra };
}

function isOnlySkipped({ skipped = [] }: Outcome): boolean {
  return skipped.length > 0 && !skipped.some(({ erred }) => erred);
}

interface Asking<Given, More, Answer> {
  question: Question;
  input: OpenedInput;
  source: Source<Asker<Given, More>>;
  /** What the question has beside the file. */
  more?: More;
  /** Puts the answer into the form that is judged. */
  read?(given: Given): Answer;
  /** Why a sound server may decline, beyond what holds for any question about this file. */
  mayDecline?: string;
  /** By default, one that is given back at once. */
  session?: Session;
}

/** Asks through the binding, and gives each finding the call that held the answer. */
export async function judgeAnswer<Given, More = unknown, Answer = Given>(
  context: BinaryContext,
  { question, input, source, more, read, mayDecline, session }: Asking<Given, More, Answer>,
  judge: (answer: Answer, source: Source) => Outcome,
): Promise<Outcome> {
  const { ports } = context;
  const trace = new AnswerTrace();
  let held: Source = source;
  const onCut = (): void => {
    held = { ...source, missing: "ignore" };
  };
  const use = (server: BoundServer, file?: OpenFile): Promise<Given> =>
    unlessRefused(trace.watching(server), (watched) =>
      source.ask(watched, questionFor(question, source, input, { ...(more as More), onCut, file })),
    );
  const answer = await skipIfDeclined(mayDecline ?? whyDeclineFile(input, ports.files), async () => {
    if (session) return context.through(session, use);
    if (!source.opens || context.settings.url) return askOnce(context, use);
    return askInOwnLaunch(context, (await needsLaunchOfItsOwn(context, input)) ? input : "any", use);
  }).catch(caught(Declined));
  if (answer instanceof Declined) {
    // Nobody has said that an inferred tool reads every such file, so it may refuse one on purpose.
    if (!source.isInferred || isLikely(guessCause(answer.message), "bug")) throw answer;
    return judged(0, {
      ...answer.toFinding(),
      subject: `${source.tool} · ${input.name}`,
      severity: "warn",
      fault: false,
    });
  }
  const truthful = read ? read(answer) : (answer as unknown as Answer);
  const planted = ports.answer ? (ports.answer(question, truthful, { ...input, source: held }) as Answer) : truthful;
  return trace.under(unlessGuessed(held, judge(planted, held)));
}

/** Small files take turns in one launch, unless the server remembers earlier files. `binary.second-file` reports that fault. */
async function needsLaunchOfItsOwn(context: BinaryContext, input: OpenedInput): Promise<boolean> {
  return !input.isGenerated || (await context.observe(afterAnotherFile)).findings.some(({ fault }) => !fault);
}

/** A binding that looks for rows in a refusal finds none. That is a refusal still. */
async function unlessRefused<Answer>(
  server: BoundServer,
  ask: (server: BoundServer) => Promise<Answer>,
): Promise<Answer> {
  let refused: Error | undefined;
  const call: BoundServer["call"] = async (tool, args) => {
    const reply = await server.call(tool, args);
    refused = reply.isError ? refusal(tool, reply) : undefined;
    return reply;
  };
  const answer = await ask({ ...server, call });
  if (refused && Array.isArray(answer) && answer.length === 0) throw refused;
  return answer;
}

export function wrongShape(question: string, shape: string, answer: unknown): Error {
  const shown = typeof answer === "string" ? JSON.stringify(answer) : answer;
  return new BindingError(`the binding's "${question}" must return ${shape}, and returned ${excerpt(shown)}`);
}

/** JSON has no `undefined`, so a size or an offset of null is one that is left out. */
export function requireRows<Row>(question: string, answer: Row[]): Row[] {
  if (!Array.isArray(answer) || !answer.every(isObject)) throw wrongShape(question, "a list of objects", answer);
  return answer.map((row) => ({ ...row, size: at(row, "size") ?? undefined, offset: at(row, "offset") ?? undefined }));
}
