// A server that opens files has a state, so its questions are asked in launches that no other check gets afterwards.
// Opening a real file can take an analyser minutes, so the questions about one share one opening.
import { setTimeout as sleep } from "node:timers/promises";
import type { OpenFile } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import type { BoundServer } from "../../../contracts/core/binding.js";
import { Declined } from "../../../contracts/core/declined.js";
import { Skip } from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import type { OpenedInput } from "../inputs/inputs.js";

/** The file that a launch keeps open. "any" is the launch that opens and closes small files in turn. */
type Subject = OpenedInput | "any";
type Waiting = Map<Subject, Turn[]>;

interface Turn {
  ask(server: BoundServer, file?: OpenFile): Promise<unknown>;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** How long the file stays open for a next question. This changes only how often it is opened. */
const LINGER_MS = 300;

/** An observation: the questions that wait for each open file. */
async function waitingQuestions(): Promise<Waiting> {
  return new Map();
}

export async function askInOwnLaunch<Answer>(
  context: BinaryContext,
  subject: Subject,
  ask: (server: BoundServer, file?: OpenFile) => Promise<Answer>,
): Promise<Answer> {
  const waiting = await context.observe(waitingQuestions);
  return new Promise((resolve, reject) => {
    const turn = { ask, resolve, reject } as Turn;
    if (waiting.get(subject)?.push(turn)) return;
    waiting.set(subject, [turn]);
    void context.observe(function openFile(own) {
      return answerInTurn(own, waiting, subject);
    });
  });
}

async function answerInTurn(context: BinaryContext, waiting: Waiting, subject: Subject): Promise<void> {
  const turns = waiting.get(subject) ?? [];
  let session: Session | undefined;
  let file: OpenFile = {};
  for (let turn = turns.shift(); turn; turn = turns.shift()) {
    const { ask } = turn;
    try {
      session ??= await context.session({ fresh: true });
      session.retire();
      turn.resolve(await context.through(session, (server) => ask(server, subject === "any" ? undefined : file)));
    } catch (error) {
      turn.reject(error);
      // A crash or a hang costs only the question that met it.
      if (!(error instanceof Declined || error instanceof Skip)) {
        session?.release();
        [session, file] = [undefined, {}];
      }
    }
    if (turns.length === 0) await sleep(LINGER_MS);
  }
  waiting.delete(subject);
}
