import { type Allowance, type CallShare, type MeteredTool, SHARE_RANKS } from "../../contracts/core/call-share.js";
import type { Check, ControlTarget } from "../../contracts/core/check.js";
import type { Named } from "../../contracts/core/session.js";
import { isReadOnly, samplesOf } from "../../engine/explore/tool-access.js";
import { propertiesOf, requiredOf } from "../../engine/schema/shapes.js";

/** Whoever has declared no share. */
export const OTHERS = "others";
/** The checks that run after the overlapping ones take what is left, so some calls are held back for them. */
const LATER = "later";

export type Sharer = Pick<Check, "id" | "shares">;
type Claim = CallShare<ControlTarget> & { spender: string };

const RESERVES: Claim[] = [
  { spender: LATER, rank: "if-enough", calls: ({ isReadOnly }) => (isReadOnly ? 4 : 0), ofWorkingCall: true },
  { spender: OTHERS, rank: "spare", calls: () => 6 },
  { spender: LATER, rank: "spare", calls: ({ isReadOnly }) => (isReadOnly ? 8 : 0), ofWorkingCall: true },
];

/** Shares out one metered tool's `--max-calls`: by check id, or by the name of an observation. */
export function shareOut(listed: Named, checks: Sharer[], target: ControlTarget): Map<string, Allowance> {
  const tool = describe(listed, target);
  const declared = checks.flatMap(({ id, shares = [] }) =>
    shares.map((share) => ({ ...share, spender: share.observation?.name ?? id })),
  );
  const claims = [...declared, ...RESERVES].sort(
    (one, other) => SHARE_RANKS.indexOf(one.rank) - SHARE_RANKS.indexOf(other.rank),
  );
  const allowances = new Map<string, Allowance>();
  let [left, ofWorkingCall] = [target.settings.maxCalls, 0];
  for (const claim of claims) {
    const given = Math.min(claim.calls(tool, target), left);
    left -= given;
    if (claim.ofWorkingCall) ofWorkingCall += given;
    // Which tool gives the working call is not known yet, so whoever takes the rest has to wait and see.
    const keptForWorkingCall = claim.rank === "the-rest" ? ofWorkingCall : 0;
    const earlier = allowances.get(claim.spender)?.calls ?? 0;
    allowances.set(claim.spender, { calls: earlier + given + keptForWorkingCall, keptForWorkingCall });
  }
  return allowances;
}

function describe(listed: Named, target: ControlTarget): MeteredTool {
  const schema = Object(listed.inputSchema);
  return {
    listed,
    parameters: Object.keys(propertiesOf(schema)),
    required: requiredOf(schema),
    samples: samplesOf(target).filter(({ tool }) => tool === listed.name).length,
    isReadOnly: isReadOnly(listed.name, target),
  };
}
