import type { MeteredTool } from "../../../contracts/core/call-share.js";
import { type Control, defineCheck, POLICY } from "../../../contracts/core/check.js";
import { firstDifference, type JsonObject, objectsIn } from "../../../contracts/core/json.js";
import { combined, judged, judgeEach, type Outcome, Skip, skipping } from "../../../contracts/core/outcome.js";
import type { CallTarget } from "../../../engine/explore/tool-access.js";
import { catalogChanges, countEntries } from "../../kit/catalog-changes.js";
import { rewriteResult, type Wire } from "../../kit/faults/on-the-wire.js";
import { answerOf, steadyDifference } from "./answers.js";
import { type Boot, boot, unanswered, untimedBoot } from "./boot.js";
import { triedEntries } from "./entries.js";

function callsOfEntries({ isReadOnly }: MeteredTool, { settings }: CallTarget): number {
  return isReadOnly ? settings.entries.length : 0;
}

export const entriesAgree = defineCheck({
  id: "startup.entries-agree",
  claim: "Every way of launching the server advertises the same catalog and gives the same answer.",
  source: POLICY,
  needs: ["launch"],
  counts: "catalogs and answers",
  shares: [
    {
      rank: "replays",
      observation: untimedBoot,
      calls: (tool, target) => Math.min(1, callsOfEntries(tool, target)),
      ofWorkingCall: true,
    },
    { rank: "replays", observation: triedEntries, calls: callsOfEntries, ofWorkingCall: true },
    { rank: "replays", calls: (tool, target) => Math.min(1, callsOfEntries(tool, target)), ofWorkingCall: true },
  ],
  async run(context) {
    const others = (await context.observe(triedEntries)).filter(({ isTarget }) => !isTarget);
    if (others.length === 0) throw new Skip("the only entry is the server's own command");
    const target = await context.observe(untimedBoot);
    // Only a difference is worth the launch that shows whether the target agrees with itself.
    let second: Promise<Boot> | undefined;
    const again = (): Promise<Boot> => (second ??= boot(context, { timed: false }));
    return judgeEach(
      others,
      ({ entry }) => entry.name,
      async ({ outcome }, name) => {
        if (outcome instanceof Error) throw outcome;
        const compared = { name, target, entry: outcome, again };
        return combined([await judgeCatalog(compared), await judgeAnswer(compared)]);
      },
    );
  },
  controls: [
    inAnotherEntry("stale-entry-lacks-a-tool", "tools/list", (result) => {
      const tools = objectsIn(result.tools);
      result.tools = tools.slice(0, -1);
      return tools.length > 0 && "tools/list";
    }),
    inAnotherEntry("entry-answers-differently", "tools/call", (result) => {
      result.content = [...objectsIn(result.content), { type: "text", text: "" }];
      return "answer";
    }),
  ],
});

interface Compared {
  name: string;
  target: Boot;
  entry: Boot;
  again(): Promise<Boot>;
}

async function judgeCatalog({ name, target, entry, again }: Compared): Promise<Outcome> {
  if (countEntries(target.catalog) + countEntries(entry.catalog) === 0) return judged(0);
  const changes = catalogChanges(target.catalog, entry.catalog, "when launched this way");
  if (changes.length === 0) return judged(1);
  const unsteady = catalogChanges(target.catalog, (await again()).catalog, "").map(({ subject }) => subject);
  const findings = changes
    .filter(({ subject }) => !unsteady.includes(subject))
    .map(({ list: _, subject, ...finding }) => ({ ...finding, subject: `${name} ${subject}` }));
  if (findings.length > 0) return judged(1, findings);
  const reason = "two launches of the server's own command differ in the same way";
  return skipping({ subject: `${name} catalog`, reason });
}

async function judgeAnswer({ name, target, entry, again }: Compared): Promise<Outcome> {
  if (!target.reply || target.noAnswer || !entry.reply) return skipping(...unanswered([target, entry]));
  const [expected, actual] = [answerOf(target.reply), answerOf(entry.reply)];
  if (!firstDifference(expected, actual)) return judged(1);
  const second = await again();
  if (!second.reply || second.noAnswer) return skipping(...unanswered([second]));
  const subject = `${name} answer`;
  const { pointer, ...values } = steadyDifference(expected, answerOf(second.reply), actual) ?? {};
  const reason = "the parts of the answer that differ between two launches of the server's own command";
  if (pointer === undefined) return { ...judged(1), skipped: [{ subject, reason }] };
  const message = `the first answer differs from that of the server's own command at ${pointer}`;
  return judged(1, {
    code: "answer-differs",
    subject,
    signature: pointer,
    message,
    ...values,
    exchange: entry.reply.exchange,
  });
}

function inAnotherEntry(name: string, method: string, change: (result: JsonObject) => string | false): Control {
  const isTarget = ({ child, settings: { command, env } }: Wire): boolean =>
    !firstDifference([command, env], [child?.launch.command, child?.launch.env]);
  return rewriteResult(name, method, (result, wire) => !isTarget(wire) && change(result));
}
