import type { BinaryBinding, Container, Question } from "../../contracts/binary/binding.js";
import type { BinaryContext } from "../../contracts/binary/check.js";
import type { BoundServer } from "../../contracts/core/binding.js";
import { refusal } from "../../contracts/core/declined.js";
import { at, excerpt, isObject } from "../../contracts/core/json.js";
import { BindingError, combined, judgePart, type Outcome, Skip, skipping } from "../../contracts/core/outcome.js";
import type { Session } from "../../contracts/core/session.js";
import { CONTAINER_NAMES } from "../../oracles/byte-source.js";
import { AnswerTrace, askOnce } from "../kit/calls/ask.js";
import { aboutCapability } from "./capability.js";
import type { OpenedInput } from "./inputs/inputs.js";
import { skipIfDeclined, whyDeclineFile } from "./inputs/skip-reasons.js";

/** Undefined where the binding does not take this question about this container. */
export function supportFor(
  { containers, extras = {} }: BinaryBinding,
  question: Question,
  container: Container,
): { extra?: string } | undefined {
  const own = (Array.isArray(containers) ? containers : containers?.[question]) ?? ["elf"];
  if (own.includes(container)) return {};
  const found = Object.entries(extras).find(
    ([, extra]) => extra.question === question && extra.containers.includes(container),
  );
  return found && { extra: found[0] };
}

/** Judges each file that the binding reads. Of the others, only those that the user named count as skipped. */
export async function judgeFiles<Input extends OpenedInput>(
  { binding }: BinaryContext,
  question: Question,
  inputs: Input[],
  judge: (input: Input, subject: string) => Promise<Outcome>,
  label: string = question,
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  const comparedByExtra: Record<string, number> = {};
  for (const input of inputs) {
    const subject = `${label} · ${input.name}`;
    const support = supportFor(binding, question, input.container);
    if (!support) {
      const reason = `the binding's "containers" does not say that "${question}" reads ${CONTAINER_NAMES[input.container]} files`;
      if (input.isNamed) outcomes.push(skipping({ subject, reason }));
      continue;
    }
    const outcome = await judgePart(subject, () => judge(input, subject));
    const { extra } = support;
    if (extra) comparedByExtra[extra] = (comparedByExtra[extra] ?? 0) + outcome.compared;
    // A server may lack an extra, so its skip must not count against --require.
    if (extra && input.container !== "elf" && !input.isNamed && isOnlySkipped(outcome)) {
      outcomes.push({ ...outcome, skipped: [], notes: outcome.skipped?.map(({ reason }) => reason) });
    } else outcomes.push(extra ? aboutCapability(extra, outcome) : outcome);
  }
  if (inputs.length > 0 && outcomes.length === 0) {
    const containers = [...new Set(inputs.map(({ container }) => CONTAINER_NAMES[container]))].join(" or ");
    throw new Skip(`the binding has no "${question}" for ${containers} files on this server`);
  }
  const all = combined(outcomes);
  return { ...all, notes: [...new Set(all.notes)], measurements: comparedByExtra };
}

function isOnlySkipped({ skipped = [] }: Outcome): boolean {
  return skipped.length > 0 && !skipped.some(({ erred }) => erred);
}

interface Asking<Answer> {
  question: Question;
  input: OpenedInput;
  ask(server: BoundServer, file: { path: string; container: Container }): Promise<Answer>;
  /** Why a sound server may decline, beyond what holds for any question about this file. */
  mayDecline?: string;
  /** By default, one that is given back at once. */
  session?: Session;
}

/** Asks through the binding, and gives each finding the call that held the answer. */
export async function judgeAnswer<Answer>(
  context: BinaryContext,
  { question, input, ask, mayDecline, session }: Asking<Answer>,
  judge: (answer: Answer) => Outcome,
): Promise<Outcome> {
  const { ports } = context;
  const trace = new AnswerTrace();
  const use = (server: BoundServer): Promise<Answer> =>
    unlessRefused(trace.watching(server), (watched) => ask(watched, { path: input.path, container: input.container }));
  const answer = await skipIfDeclined(mayDecline ?? whyDeclineFile(input, ports.files), () =>
    session ? context.through(session, use) : askOnce(context, use),
  );
  return trace.under(judge(ports.answer ? (ports.answer(question, answer, input) as Answer) : answer));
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
