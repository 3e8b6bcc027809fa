import type { BoundServer } from "../../../contracts/core/binding.js";
import { refusal } from "../../../contracts/core/declined.js";
import { combined, type Finding, judged, judgePart, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { ToolReply } from "../../../contracts/core/session.js";
import type { ReaContext } from "../../../contracts/rea/check.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import type { PagedRoute } from "../../../contracts/rea/types/paging.js";
import { aboutCapability } from "../../binary/ask/capability.js";
import { smallFile } from "../../binary/inputs/questions.js";
import { askOnce } from "../../kit/calls/ask.js";
import { clampsOffset, tamperedFile } from "../faults/in-the-records.js";
import { currentBundle, recordsAdded } from "../records/bundle.js";
import { pagedRoutes } from "./paged-routes.js";

const BAD_OFFSETS = [-1, -(2 ** 31), -Number.MAX_SAFE_INTEGER, 1.5];

export const offsetsRefused = defineReaCheck({
  id: "input.offsets-refused",
  claim:
    "On every paged route a negative or fractional offset is refused, records nothing and leaves the session usable.",
  source: upstream("src/domain/rust/rustBinaryQuery.ts", "src/application/analysisView/AnalysisViewService.ts"),
  needs: [],
  counts: "offsets",
  async run(context) {
    const outcomes: Outcome[] = [];
    for (const route of pagedRoutes(context.binding)) {
      const subject = `page of ${route.name}`;
      const outcome = await judgePart(subject, () =>
        askOnce(context, (server) => judgeRoute(context, server, route, subject)),
      );
      const capability = route.needs.at(-1);
      outcomes.push(capability ? aboutCapability(capability, outcome) : outcome);
    }
    return combined(outcomes);
  },
  controls: [clampsOffset, tamperedFile("bundle-gains-record", 2)],
});

async function judgeRoute(
  context: ReaContext,
  server: BoundServer,
  route: PagedRoute,
  subject: string,
): Promise<Outcome> {
  const { evidence, paging } = context.binding;
  // A file that is new to the session: what a refusal records for it cannot be there already.
  const atOffset = await route.prepare(server, smallFile(context));
  const { tool } = atOffset(0);
  const listedTool = context.settings.names.tool(tool);
  const before = evidence && (await currentBundle(server, evidence));
  const probes: { offset: number; reply: ToolReply }[] = [];
  for (const offset of BAD_OFFSETS) probes.push({ offset, reply: await server.call(tool, atOffset(offset).args) });
  const added = before ? recordsAdded(before, await currentBundle(server, evidence)) : 0;
  const twin = await server.call(tool, atOffset(0).args);

  const finding = (code: string, found: typeof probes, part: string, what: string): Finding | undefined =>
    found[0] && {
      code,
      subject: `${subject}${part}`,
      signature: found.map(({ offset }) => offset).join(),
      message: `offset ${found.map(({ offset }) => offset).join(", ")} ${what}`,
      exchange: found[0].reply.exchange,
    };
  const accepted = finding(
    "invalid-accepted",
    probes.filter(({ reply }) => !reply.isError),
    "",
    "was accepted",
  );
  if (accepted) return judged(probes.length, accepted);
  if (twin.isError) throw route.optional ? new Skip("this build refuses offset 0 too") : refusal(listedTool, twin);
  const isTyped = (reply: ToolReply): boolean =>
    !paging?.refusingTool || [tool, listedTool].includes(paging.refusingTool(reply) ?? "");
  const untyped = finding(
    "untyped-error",
    probes.filter(({ reply }) => !isTyped(reply)),
    " · error",
    "was refused, but not with the contract's typed error",
  );
  return judged(
    probes.length,
    added > 0 && {
      code: "bundle-grew",
      subject: `${subject} · records`,
      message: "a refused call left a record",
      expected: 0,
      actual: added,
    },
    untyped && { ...untyped, severity: "warn" },
  );
}
