import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import { sum } from "../../../contracts/core/lists.js";
import { caught, judged, judgeEach, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { generatedTools, isMetered } from "../../../engine/explore/tool-access.js";
import { givesFairReason } from "../../../engine/guess/cause.js";
import { guessReadStyle } from "../../../engine/guess/tool.js";
import { fullestAnswers, type Summary, summaryOf } from "../../kit/calls/attempt.js";
import type { Caller } from "../../kit/calls/caller.js";
import { withPreparedSession } from "../../kit/calls/prepared-session.js";
import { refusing } from "./faults.js";
import { endsAndKindsOf, type Link, linksOf, listedItems } from "./links.js";

const MOST_ITEMS = { free: 24, metered: 4 };

async function ask(caller: Caller, call: ToolCall): Promise<Summary> {
  return summaryOf(await caller.ask(call), call);
}

async function judgeLink(
  link: Link,
  listing: ToolCall,
  caller: Caller,
  context: Context,
  subject: string,
): Promise<Outcome> {
  const all = await listedItems(link, listing, caller, context);
  const items = endsAndKindsOf(all, MOST_ITEMS[isMetered(link.getter, context) ? "metered" : "free"], ({ row }) => row);
  const tried: ((typeof items)[number] & { reply: Summary })[] = [];
  for (const item of items) {
    const reply = await ask(caller, item.call).catch(caught(Skip));
    if (reply instanceof Skip && tried.length === 0) throw reply;
    if (!(reply instanceof Skip)) tried.push({ ...item, reply });
  }
  const refused = tried.find(({ reply }) => reply.saysNo);
  if (!refused) return judged(tried.length);
  // Somebody may have removed it meanwhile.
  const isListed = (await listedItems(link, listing, caller, context)).some(({ id }) => id === refused.id);
  if (!isListed || !(await ask(caller, refused.call)).saysNo) return judged(tried.length - 1);
  // The names only suggest that the tools belong together. We know it once the getter accepts a row of the same kind.
  const kindOf = (row: unknown): unknown => (isObject(row) ? (at(row, "type") ?? at(row, "kind")) : undefined);
  const isTrusted = tried.some(({ reply, row }) => !reply.saysNo && kindOf(row) === kindOf(refused.row));
  return judged(tried.length, {
    code: "listed-but-refused",
    subject,
    message: `${link.list.name} gives ${excerpt(refused.id, 60)}, which ${link.getter.name} refuses: "${excerpt(refused.reply.text, 80)}"`,
    advice: "Make the two tools agree on which things exist, and on how one is named.",
    severity: isTrusted && !givesFairReason(refused.reply.text) ? undefined : "warn",
    exchange: refused.reply.exchange,
  });
}

export const listedIsGettable = defineCheck({
  id: "behaviour.listed-is-gettable",
  claim: "What a tool lists, the tool that gets one such thing accepts.",
  source: POLICY,
  needs: [],
  counts: "listed items",
  shares: [
    {
      rank: "laws",
      calls({ listed, required, isReadOnly }, target) {
        if (!isReadOnly || generatedTools(target).length < 2) return 0;
        const { value: style } = guessReadStyle(listed.name);
        return style === "list" ? 2 : style === "get" && required.length > 0 ? 5 : 0;
      },
    },
  ],
  async run(context) {
    const links = linksOf(context);
    if (links.length === 0) throw new Skip("no two safe tools are named as a list and its getter");
    return withPreparedSession(context, ({ caller, answered }) =>
      judgeEach(
        links,
        ({ list, getter }) => `${getter.name} after ${list.name}`,
        (link, subject) => {
          const [listing] = fullestAnswers([link.list], answered);
          return listing
            ? judgeLink(link, { tool: link.list.name, args: listing.args }, caller, context, subject)
            : judged(0);
        },
      ),
    );
  },
  controls: [
    refusing("getter-misses-some-rows", "not found", ({ tool, args }, wire) => {
      const isGetter = linksOf(wire).some(({ getter }) => getter.name === tool);
      return isGetter && sum([...Buffer.from(JSON.stringify(args))]) % 2 === 0;
    }),
  ],
});
