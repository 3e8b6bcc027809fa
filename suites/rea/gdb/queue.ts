import { type Finding, judged, judgePart, type Outcome, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import { eventually } from "../../../contracts/core/time.js";
import { defineReaCheck, type ReaContext, upstream } from "../../../contracts/rea/check.js";
import type { Answer } from "../../../contracts/rea/types/records.js";
import { aboutCapability } from "../../binary/ask/capability.js";
import { onTheWire, rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { withPendingCalls } from "../cancelling.js";
import { ignoresCancellation, refusesAfterCancellation } from "../faults/in-cancellation.js";
import { onStandIns } from "../stand-in-server.js";
import { NOTES_COMMAND, REACHED, speakingMi, WAITS } from "../stand-ins.js";

const QUEUE_SOURCE = upstream("src/application/binary/BinarySession.ts", "src/gdb/GdbSessionManager.ts");

/** Each is the word of one command, and what the stand-in prints for it. The first blocks while the others arrive. */
const WORDS = ["alfa", "bravo", "charlie", "delta"];
const CANCELLED = "charlie";
const SCRIPT = speakingMi(
  Object.fromEntries(
    WORDS.map((word, index) => [
      word,
      `${NOTES_COMMAND}; echo '~"${word}"'${index === 0 ? `; ${REACHED}; ${WAITS}` : ""}`,
    ]),
  ),
);

/** The words in the order in which GDB got them, and for each answered command the words in its record. */
interface Queued {
  findings: Finding[];
  heard: string[];
  printed: Map<string, string[]>;
}

export const commandsInOrder = defineReaCheck({
  id: "gdb.commands-in-order",
  claim: "Commands that arrive while GDB is busy run in their order, and each record holds only its own output.",
  source: QUEUE_SOURCE,
  needs: ["records", "launch"],
  counts: "commands",
  run: (context) =>
    aboutGdb(context, async () => {
      const { heard, printed } = await queueUp(context, false);
      if (heard.join() !== WORDS.join()) {
        const message = "GDB did not get each command once, in the order in which they were sent";
        return judged(WORDS.length, { code: "out-of-order", subject: "gdb", message, expected: WORDS, actual: heard });
      }
      return judged(WORDS.length, mixedUp(printed));
    }),
  controls: [
    onTheWire("commands-swapped", ({ fired }) => ({
      request(message) {
        const params = JSON.stringify(message.params ?? null);
        const swapped = params.replace(
          /echo (bravo|delta)/,
          (_, word) => `echo ${word === "bravo" ? "delta" : "bravo"}`,
        );
        if (swapped === params) return;
        fired("out-of-order");
        message.params = JSON.parse(swapped);
      },
    })),
    rewriteToolResult("output-of-another-command", (result) => {
      const json = JSON.stringify(result);
      Object.assign(result, JSON.parse(json.replaceAll("bravo", "alfa")));
      return json.includes("bravo") && "wrong-output";
    }),
  ],
});

export const cancelledWhileWaiting = defineReaCheck({
  id: "gdb.cancelled-while-waiting",
  claim: "A command that is cancelled while it waits never reaches GDB, and those behind it are answered.",
  source: QUEUE_SOURCE,
  needs: ["records", "launch"],
  counts: "cancellations",
  run: (context) =>
    aboutGdb(context, async () => {
      const { heard } = await queueUp(context, true);
      const message = "a command that was cancelled while it waited still reached GDB";
      return judged(
        1,
        heard.includes(CANCELLED) && { code: "cancelled-call-ran", subject: "gdb", message, actual: heard },
      );
    }),
  controls: [ignoresCancellation, refusesAfterCancellation],
});

export async function aboutGdb({ binding }: ReaContext, judge: () => Promise<Outcome>): Promise<Outcome> {
  if (!binding.disassemblers?.gdb) throw new Skip("the server has no gdb");
  return aboutCapability("gdb", await judgePart("gdb", judge));
}

function mixedUp(printed: Queued["printed"]): Finding | undefined {
  const [word, actual] = [...printed].find(([own, words]) => words.join() !== own) ?? [];
  const message = `the record of "echo ${word}" does not hold just that command's output`;
  return actual && { code: "wrong-output", subject: "gdb", message, expected: [word], actual };
}

function queueUp(context: ReaContext<"records">, cancels: boolean): Promise<Queued> {
  const { records } = context.binding;
  const wordsIn = (text: string): string[] => text.match(new RegExp(WORDS.join("|"), "g")) ?? [];
  return onStandIns(context, async ({ session, script }) => {
    const gdb = script("gdb", SCRIPT);
    const watched = withPendingCalls(session);
    const printed: Queued["printed"] = new Map();
    const sending = context.through(watched.session, (server) =>
      records.gdb(server, async (console) => {
        const answers = new Map<string, Promise<Answer>>();
        try {
          for (const word of WORDS) {
            const answer = console(`echo ${word}`);
            let isOver = false;
            void answer.catch(() => undefined).then(() => (isOver = true));
            answers.set(word, answer);
            await eventually(context.settings.timeoutMs, () => isOver || gdb.reached());
            if (!gdb.reached()) await answer.then(neverRan);
            // The server has then read this call, and the next cannot overtake it.
            await session.roundTrip();
            if (!cancels || word !== CANCELLED) continue;
            watched.calls.at(-1)?.cancel();
            answers.delete(word);
          }
        } finally {
          gdb.release();
        }
        for (const [word, answer] of answers)
          printed.set(word, wordsIn(records.outputIn("gdb", (await answer).record)));
      }),
    );
    await sending.finally(gdb.requireLaunch);
    return { findings: [], heard: wordsIn(gdb.heard().join()), printed };
  });
}

function neverRan({ reply }: Answer): never {
  throw new ServerFault("gdb", "a command was answered, and never reached GDB", reply.exchange, "answered-early");
}
