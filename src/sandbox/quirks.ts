import type { Finding, Outcome } from "../../contracts/core/outcome.js";
import { guessCause } from "../../engine/guess/cause.js";
import { isLikely } from "../../engine/guess/guess.js";

/** What the sandbox refuses and a real folder allows, known by the system's error in the server's reply. */
const QUIRKS: [RegExp, string][] = [
  [
    /\bEXDEV\b|cross-device link/i,
    "the sandbox cannot rename a folder that was there before, or move a file between two shown folders",
  ],
  [/\bEOVERFLOW\b|value too large for defined data type/i, "the sandbox cannot change a file of another user"],
];

/** The findings that say only that a valid call was refused. A malformed reply is wrong whatever error it tells of. */
const REFUSALS = new Set([
  "always-refuses",
  "call-refused",
  "concurrent-call-refused",
  "listed-but-refused",
  "listed-refused",
  "sample-refused",
  "step-refused",
  "valid-call-refused",
]);

/** Nobody has said that these must succeed here, as a sample or a scenario does. */
const MAY_NEED_NETWORK = new Set(["list-refused", "listed-but-refused", "listed-refused", "valid-call-refused"]);

const NEEDS_NETWORK = 'it needs a back end, and the sandbox has no network; give it one under "services"';

interface Withheld {
  /** With services the server has its back end, so failing to reach it is the server's fault. */
  hasServices: boolean;
  /** The methods of the lists that were seen to try the network, and were then refused. */
  lists: string[];
}

function whyUnjudged({ code, subject, exchange }: Finding, { hasServices, lists }: Withheld): string | undefined {
  const { sent = "", received = "" } = exchange ?? {};
  const quirk = REFUSALS.has(code) && QUIRKS.find(([error]) => error.test(received) && !error.test(sent))?.[1];
  if (quirk) return `${quirk}; give the server its data as a "fixture"`;
  if (hasServices || !MAY_NEED_NETWORK.has(code)) return undefined;
  const blamesNetwork = (text: string): boolean => isLikely(guessCause(text), "network");
  return lists.includes(subject) || (blamesNetwork(received) && !blamesNetwork(sent)) ? NEEDS_NETWORK : undefined;
}

/** Turns the refusals that the sandbox has caused into skipped parts. */
export function withoutSandboxQuirks(outcome: Outcome, withheld: Withheld): Outcome {
  const caused = outcome.findings.flatMap((finding) => {
    const reason = whyUnjudged(finding, withheld);
    return reason ? { subject: finding.subject, reason, withheld: true } : [];
  });
  const findings = outcome.findings.filter((finding) => !whyUnjudged(finding, withheld));
  // A list that was refused has counted no page.
  const counted = outcome.findings.filter((finding) => !findings.includes(finding) && finding.code !== "list-refused");
  const compared = Math.max(0, outcome.compared - counted.length);
  return { ...outcome, compared, findings, skipped: [...(outcome.skipped ?? []), ...caused] };
}
