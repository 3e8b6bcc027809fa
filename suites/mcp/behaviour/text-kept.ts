import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { TrafficReader } from "../../../contracts/core/context.js";
import { excerpt } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import { foundIn } from "../../../contracts/core/traffic.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { MARKED_TEXT } from "../../../engine/explore/vocabulary.js";
import { interpretsText } from "../../../engine/guess/tool.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgedResults } from "../output/tool-results.js";

const START = "Costs ";
const SENT = JSON.stringify(MARKED_TEXT).slice(1, -1);

/**
 * What each mistake makes of the text, in a line of JSON. A server may rightly escape, quote or cut what it shows, so
 * any other change is let pass.
 */
const MISTAKES = [
  {
    signature: "$$",
    result: /^Costs \$5 or /,
    cause: "uses it as the replacement of String.replace, which reads $$ and $&",
  },
  { signature: "shell", result: /^Costs \d{2,8} or /, cause: "hands it to a shell, which reads $$ as its pid" },
  {
    signature: "\\",
    result: /^Costs \$\$5 .{1,40} C:ew|^Costs \$\$5 .{1,40} C:\\+new\\+u0001/,
    cause: "reads its backslashes as escapes",
  },
  { signature: "%", result: /^Costs \$\$5 .{1,60} 50% {3}#2/, cause: "decodes it as if it were part of a URL" },
];

const changedTexts: TrafficReader<Outcome> = (known) => {
  /** For each session, the tools that have accepted the text, and the mistakes that were reported. */
  const sessions = new WeakMap<object, { senders: Set<string>; reported: Set<string> }>();
  return (arrival) => {
    const { tool, request, line, answered, session } = arrival;
    if (tool === undefined || !answered) return undefined;
    const { senders, reported } = sessions.get(session) ?? { senders: new Set<string>(), reported: new Set<string>() };
    sessions.set(session, { senders, reported });
    if (request?.line.includes(SENT)) senders.add(tool);
    if (senders.size === 0 || !line.includes(START)) return undefined;
    if ([...senders].some((name) => interpretsText(listedTool(name, known) ?? { name }))) return undefined;
    const shown = line
      .split(START, 50)
      .slice(1)
      .map((rest) => START + rest.slice(0, 2 * SENT.length));
    const findings = MISTAKES.flatMap(({ signature, result, cause }) => {
      const changed = shown.find((text) => result.test(text));
      if (changed === undefined || reported.has(signature)) return [];
      reported.add(signature);
      return foundIn(arrival, {
        code: "text-changed",
        subject: tool,
        signature,
        message: `it shows "${excerpt(changed, 40)}" for the text "${excerpt(MARKED_TEXT, 40)}", which was sent to ${[...senders].join(" and ")}`,
        advice: `Look for code that ${cause}.`,
      });
    });
    return judged(1, findings);
  };
};

export const textKept = defineCheck({
  id: "behaviour.text-kept",
  claim: "A text with $$, $&, backslashes and % is read back as it was written.",
  source: POLICY,
  needs: ["sandbox"],
  counts: "replies that show the text",
  advisory: true,
  // Slow calls and a server's random ids steer which made-up calls are sent.
  dependsOnTiming: true,
  phase: "traffic",
  reads: [changedTexts],
  run: (context) => judgedResults(context, changedTexts),
  controls: [
    rewriteToolResult("text-used-as-replacement", (result, { tool }) => {
      const before = JSON.stringify(result);
      Object.assign(result, JSON.parse(before.replaceAll("Costs $$5", () => "Costs $5")));
      return before.includes("Costs $$5") && tool;
    }),
  ],
});
