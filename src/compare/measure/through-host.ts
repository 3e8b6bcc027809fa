import type { Served } from "../../../contracts/core/host.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import { inHost, labelOf } from "../../../engine/host-turns.js";
import type { Measure } from "../../../engine/tokens.js";
import type { Figures } from "../metrics.js";
import type { Plan } from "../receipts/format.js";
import type { Replied } from "./transcript.js";
import { prepareLaunch, type TrialSetup } from "./trial.js";

export interface HostCost {
  figures: Pick<Figures, "hostTokens" | "hostRequests" | "hostCompactions">;
  notes: string[];
}

/**
 * What a trial's calls cost in a real host, which sends its model the whole history with each request. The host lists a
 * new launch of the server, and gets the trial's own replies: those were judged, and no write is made twice.
 */
export function costInHost(
  setup: TrialSetup,
  { host, toolOutputTokens }: Pick<Plan, "toolOutputTokens"> & { host: NonNullable<Plan["host"]> },
  calls: Replied[],
  measure: Measure,
): Promise<HostCost | ServerFault | Skip> {
  const { ports, limits } = setup.side;
  const figures = { hostTokens: 0, hostRequests: 0, hostCompactions: 0 };
  const onModelRequest = ({ body, isCompaction }: { body: string; isCompaction: boolean }): void => {
    figures.hostTokens += measure(body).tokens;
    figures.hostRequests++;
    if (isCompaction) figures.hostCompactions++;
  };
  const serve = async (): Promise<Served> => {
    const child = ports.start(await prepareLaunch(setup));
    return { child, connection: ports.connect({ child }) };
  };
  const request = {
    host,
    model: "generic",
    outputTokens: toolOutputTokens ?? undefined,
    compacts: true,
    onModelRequest,
  } as const;
  return inHost({ ports, serve, permit: (tool) => limits.permit(tool) }, request, async (session) => {
    const label = labelOf(host, session);
    if (session.refusal)
      throw new ServerFault(host, `${label} gave up: ${excerpt(session.refusal, 300)}`, undefined, "no-start");
    const notes = new Set([`ran through ${label}`]);
    for (const { params, result, error } of calls) {
      const [tool, args] = [String(at(params, "name")), at(params, "arguments")];
      const { resultType: _, ...answer } = result ?? {
        content: [{ type: "text", text: String(error?.message) }],
        isError: true,
      };
      const { cut } = await session.call({ tool, args: isObject(args) ? args : {} }, answer);
      if (cut)
        notes.add(
          `had a reply of ${tool} cut by the host, so its host tokens are those of a part (--tool-output-tokens)`,
        );
    }
    return { figures, notes: [...notes] };
  }).catch(caught(ServerFault, Skip));
}
