import type { BoundServer } from "../../../contracts/core/binding.js";
import { judged, judgeEach, Skip } from "../../../contracts/core/outcome.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import type { PagedRoute } from "../../../contracts/rea/types/paging.js";
import type { Profile } from "../../../contracts/rea/types/profiles.js";
import { smallFile } from "../../binary/inputs/questions.js";
import { askOnce } from "../../kit/calls/ask.js";
import { onlyInCompact } from "../faults/in-a-profile.js";
import { clampsOffset } from "../faults/in-the-records.js";
import { pagedRoutes } from "../input/paged-routes.js";
import { inProfile, nameOf, twoProfiles } from "./profiles.js";

const VALID = "offset 0";

/** A compact schema drops bounds and nested types, so those are where a server that validates by it goes wrong. */
const PROBES: Record<string, (atOffset: (offset: number) => ToolCall) => ToolCall["args"]> = {
  [VALID]: (atOffset) => atOffset(0).args,
  "offset -1": (atOffset) => atOffset(-1).args,
  "offset 1.5": (atOffset) => atOffset(1.5).args,
  "a null offset": (atOffset) => atOffset(Number.NaN).args,
  "an unknown key": (atOffset) => ({ ...atOffset(0).args, unknown_key: 1 }),
};

export const sameRefusals = defineReaCheck({
  id: "profile.same-refusals",
  claim: "Two profiles refuse the same inputs.",
  source: upstream("src/server/DeferredEvidenceMcpServer.ts"),
  needs: ["profiles", "launch"],
  counts: "inputs",
  async run(context) {
    const [compact, other] = await twoProfiles(context);
    const { path } = smallFile(context);
    return judgeEach(
      pagedRoutes(context.binding),
      ({ name }) => `page of ${name}`,
      async (route, subject) => {
        const refusedIn = async (profile: Profile): Promise<string[]> =>
          askOnce(context, (server) => refused(server, route, path), await inProfile(context, profile));
        const [expected, actual] = [await refusedIn(other), await refusedIn(compact)];
        if (expected.includes(VALID) && actual.includes(VALID)) throw new Skip(`both profiles refuse ${VALID}`);
        const differing = Object.keys(PROBES).find((probe) => expected.includes(probe) !== actual.includes(probe));
        const [stricter, laxer] = expected.includes(differing ?? "") ? [other, compact] : [compact, other];
        const message = `${differing} is refused with "${await nameOf(context, stricter)}", and accepted with "${await nameOf(context, laxer)}"`;
        return judged(
          Object.keys(PROBES).length,
          differing !== undefined && {
            code: "refusals-differ",
            subject,
            signature: differing,
            message,
            expected,
            actual,
          },
        );
      },
    );
  },
  controls: [onlyInCompact(clampsOffset)],
});

async function refused(server: BoundServer, route: PagedRoute, path: string): Promise<string[]> {
  const atOffset = await route.prepare(server, { path });
  const names: string[] = [];
  for (const [name, argsOf] of Object.entries(PROBES)) {
    if ((await server.call(atOffset(0).tool, argsOf(atOffset))).isError) names.push(name);
  }
  return names;
}
