import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { generatedTools } from "../explore/tool-access.js";
import { endsTheServer } from "../guess/tool.js";
import { DistinctArguments } from "./arguments.js";
import { ApiCaller, type ApiContext } from "./caller.js";

const MOST_TOOLS = 12;
/** What is left of a value without its scheme or its JSON around it. */
const CORE = /[\w-]{8,}/g;

/** Whether a call of one of the first tools sends one of these values to a remote API. */
export async function someRequestHolds(context: ApiContext, values: string[]): Promise<boolean> {
  const cores = values.flatMap((value) => value.match(CORE)?.filter((part) => part.includes("000")) ?? []);
  const distinct = new DistinctArguments(context.settings.seed);
  const caller = new ApiCaller(context, { session: {} });
  try {
    for (const tool of generatedTools(context)
      .filter((one) => !endsTheServer(one))
      .slice(0, MOST_TOOLS)) {
      const args = distinct.make(tool, { optional: [], choice: 0 }) ?? {};
      // Clients seldom retry this status.
      const { exchanges } = await caller.send({ tool: tool.name, args }, () => ({ status: 400, body: {} }));
      const sent = JSON.stringify([exchanges, [...caller.unprompted]]);
      if (cores.some((core) => sent.includes(core))) return true;
    }
    return false;
  } catch (error) {
    return !caught(Skip, ServerFault)(error);
  } finally {
    await caller.close();
  }
}
