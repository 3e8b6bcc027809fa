import { defineCheck, spec } from "../../../contracts/core/check.js";
import { excerpt } from "../../../contracts/core/json.js";
import { combined, type Finding, judged } from "../../../contracts/core/outcome.js";
import { NEGATIVE } from "../../../engine/schema/breaks.js";
import { acceptsWhen } from "../../kit/faults/in-the-validator.js";
import { type Prober, type Refused, UNKNOWN_KEY } from "./prober.js";
import { acceptance, probeTools } from "./probing.js";

/** From here on a model should see why its arguments were refused, which only `isError` lets it. */
const FIRST_REVISION_WITH_TOOL_ERRORS = "2025-11-25";
const MOST_SEPARATE = 4;
const ONLY_AN_UNKNOWN_KEY = {
  code: "unknown-key-accepted",
  severity: "warn",
  advice: "Refuse unknown keys (in zod, strictObject), or take additionalProperties: false out of the schema.",
} as const;

function acceptances({ plan: { tool }, accepted, refused }: Prober): Finding[] {
  const invalid = accepted.filter(({ probe }) => probe.kind === "invalid");
  const serious = invalid.find(({ probe }) => probe.constraint !== UNKNOWN_KEY);
  if (serious && invalid.length > 1 && refused.every(({ isAccident }) => isAccident)) {
    const first = acceptance(serious);
    const message = `it validates nothing that we could test: ${invalid.length} invalid calls passed. First, ${first.message}`;
    return [{ ...first, code: "validates-nothing", subject: tool, message }];
  }
  const findings = invalid.map((one) =>
    one.probe.constraint === UNKNOWN_KEY ? { ...acceptance(one), ...ONLY_AN_UNKNOWN_KEY } : acceptance(one),
  );
  const lax = accepted.find(({ probe }) => probe.kind === "lax");
  if (!lax) return findings;
  const message = `the server converts a wrong type, or fills in a required value: ${tool} accepted ${excerpt(lax.args)}`;
  return [
    ...findings,
    { code: "lax-parsing", subject: `${tool} lax parsing`, message, severity: "warn", exchange: lax.exchange },
  ];
}

/** Many accepted calls have one cause. Each stays a finding for the baseline, and one message makes them one in a report. */
function withOneCause(all: Finding[]): Finding[] {
  const lax = all.find(({ code }) => code === "lax-parsing");
  const findings = all.map((finding) => (finding.code === lax?.code ? { ...finding, message: lax.message } : finding));
  const accepted = findings.filter(({ severity, fault }) => !severity && !fault);
  const places = new Set(accepted.map(({ subject }) => subject)).size;
  const example = accepted.find(({ code }) => code === "invalid-accepted") ?? accepted[0];
  if (!example || places <= MOST_SEPARATE) return findings;
  const message = `the server checks little against its schemas. For example, in ${example.subject}: ${example.message}`;
  return findings.map((finding) => (accepted.includes(finding) ? { ...finding, message } : finding));
}

export const invalidRefused = defineCheck({
  id: "input.invalid-refused",
  claim: "A call that breaks one constraint of its tool's schema is refused, and the same call mended succeeds.",
  source: spec("2025-11-25", "server/tools#security-considerations"),
  needs: [],
  counts: "probes",
  preload: () => import("fast-check"),
  shares: [
    { rank: "input", calls: ({ parameters }) => Math.min(8, 4 * parameters.length + 1) },
    { rank: "more-input", calls: ({ parameters }) => Math.min(6, 3 * Math.max(0, parameters.length - 2)) },
    { rank: "spare", calls: ({ parameters }) => 4 * parameters.length },
    { rank: "the-rest", calls: () => Infinity },
  ],
  async run(context) {
    const refusals: Refused[] = [];
    const probed = await probeTools(context, {
      wanted: ({ constraint }) => constraint !== NEGATIVE,
      findingsOf(one) {
        refusals.push(...one.refused);
        return acceptances(one);
      },
    });
    const [asProtocolError, inProse] = ["protocol error", "prose"].map((wanted) =>
      refusals.find(({ channel }) => channel === wanted),
    );
    // `behaviour.errors-flagged` speaks of a success that is plainly an error.
    const unflagged = inProse && {
      code: "refused-as-success",
      subject: "channel of refusals",
      message: `the invalid call for ${inProse.probe.subject} is refused in words, but the reply is a success`,
      advice: "Return a result with isError: true.",
      severity: "warn" as const,
      exchange: inProse.exchange,
    };
    const wrongChannel = context.server.revision >= FIRST_REVISION_WITH_TOOL_ERRORS &&
      asProtocolError && {
        code: "refused-as-protocol-error",
        subject: "channel of refusals",
        message: "invalid arguments get a JSON-RPC error, which hosts hide from the model",
        advice: "Return a result with isError: true.",
        severity: "warn" as const,
        exchange: asProtocolError.exchange,
      };
    return combined([{ ...probed, findings: withOneCause(probed.findings) }, judged(0, wrongChannel, unflagged)]);
  },
  controls: [
    acceptsWhen("bound-off-by-one", ({ keyword, value }) => /imum$/.test(keyword) && value !== -1),
    acceptsWhen("enum-not-enforced", ({ keyword, value }) => keyword === "enum" && typeof value === "string"),
    acceptsWhen("type-not-enforced", ({ keyword, value }) => keyword === "type" && typeof value === "object"),
  ],
});
