// Opening a file can take an analyser minutes, so the checks' questions about one file share one opening.
import { setTimeout as sleep } from "node:timers/promises";
import type { OpenFile } from "../../contracts/binary/binding.js";
import type { BinaryContext } from "../../contracts/binary/check.js";
import type { BoundServer } from "../../contracts/core/binding.js";
import { Declined } from "../../contracts/core/declined.js";
import { Skip } from "../../contracts/core/outcome.js";
import type { Session } from "../../contracts/core/session.js";
import type { OpenedInput } from "./inputs/inputs.js";

interface Turn {
  ask(server: BoundServer, file: OpenFile): Promise<unknown>;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** How long the file stays open for a next question. This changes only how often it is opened. */
const LINGER_MS = 300;

/** An observation: the questions that wait for each open file. */
async function waitingQuestions(): Promise<Map<OpenedInput, Turn[]>> {
  return new Map();
}

/** Asks in a launch that opens no other file, and that no other check gets afterwards. */
export async function askWithFileOpen<Answer>(
  context: BinaryContext,
  input: OpenedInput,
  ask: (server: BoundServer, file: OpenFile) => Promise<Answer>,
): Promise<Answer> {
  const waiting = await context.observe(waitingQuestions);
  return new Promise((resolve, reject) => {
    const turn = { ask, resolve, reject } as Turn;
    if (waiting.get(input)?.push(turn)) return;
    waiting.set(input, [turn]);
    void context.observe(function openFile(own) {
      return answerInTurn(own, waiting, input);
    });
  });
}

async function answerInTurn(
  context: BinaryContext,
  waiting: Map<OpenedInput, Turn[]>,
  input: OpenedInput,
): Promise<void> {
  const turns = waiting.get(input) ?? [];
  let session: Session | undefined;
  let file: OpenFile = {};
  for (let turn = turns.shift(); turn; turn = turns.shift()) {
    const { ask } = turn;
    try {
      session ??= await context.session({ fresh: true });
      session.retire();
      turn.resolve(await context.through(session, (server) => ask(server, file)));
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
  waiting.delete(input);
}
