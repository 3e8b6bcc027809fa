import type { BoundServer } from "../../contracts/core/binding.js";
import type { Context } from "../../contracts/core/context.js";
import { refusal } from "../../contracts/core/declined.js";
import { excerpt } from "../../contracts/core/json.js";
import { BindingError, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { Session, ToolReply } from "../../contracts/core/session.js";
import { LATE, within } from "../../contracts/core/time.js";
import { withExactIntegers } from "../../contracts/core/tool-reply.js";

const CALLS_OF_PATIENCE = 10;

/** Runs a function of a binding, and tells the server's faults from the binding's own. */
export async function throughBinding<Result>(
  { settings, ports, scratchPath }: Pick<Context, "settings" | "ports" | "scratchPath">,
  session: Pick<Session, "call">,
  use: (server: BoundServer) => Promise<Result>,
): Promise<Result> {
  let last: { tool: string; reply: ToolReply } | undefined;
  const server: BoundServer = {
    async call(name, args = {}) {
      const tool = settings.names.tool(name);
      last = { tool, reply: withExactIntegers(await session.call(tool, args, { byBinding: true })) };
      return last.reply;
    },
    scratchPath,
    async readFile(path) {
      const content = ports.files.read(path);
      if (!content)
        throw new ServerFault(last?.tool ?? "export", `the server wrote no file at ${path}`, last?.reply.exchange);
      return content.toString();
    },
  };
  let result: Result | typeof LATE;
  try {
    result = await within(settings.timeoutMs * CALLS_OF_PATIENCE, use(server));
  } catch (error) {
    if (error instanceof ServerFault || error instanceof Skip) throw error;
    if (last?.reply.isError) throw refusal(last.tool, last.reply);
    throw new BindingError(`the binding threw: ${error instanceof Error ? error.message : excerpt(error)}`, {
      cause: error,
    });
  }
  if (result === LATE) throw new BindingError("the binding did not finish");
  if (!last) throw new BindingError("the binding answered without calling the server");
  return result;
}
