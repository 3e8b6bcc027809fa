import type { Context } from "../../../contracts/core/context.js";
import { at, type JsonObject, objectsIn } from "../../../contracts/core/json.js";
import { Skip } from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { generatedTools, isMetered, isReadOnly } from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { isLocator } from "../../../engine/guess/field.js";
import { workingCall } from "./working-call.js";

export interface Request {
  method: string;
  params: JsonObject;
}

export function toRequest({ tool, args }: ToolCall): Request {
  return { method: "tools/call", params: { name: tool, arguments: args } };
}

/** Each kind of request that makes a lazy server load its handlers. One that this server cannot get throws a `Skip`. */
export const LOADING_REQUESTS = {
  "a valid call": async (context) => toRequest(await context.observe(workingCall)),
  "a refused call": refusedCall,
  "prompts/get": promptRequest,
  "a completion": completionRequest,
} satisfies Record<string, (context: Context) => Promise<Request>>;

export async function refusedCall(context: Context, suits: (tool: Named) => boolean = () => true): Promise<Request> {
  const bound = context.binding.cheapCalls?.refused;
  if (bound) return toRequest(bound);
  // A server that validates nothing would carry the call out.
  const risk = (tool: Named): number => Number(isMetered(tool, context)) + Number(!isReadOnly(tool.name, context));
  for (const tool of generatedTools(context)
    .filter(suits)
    .sort((first, second) => risk(first) - risk(second))) {
    const probes = await planFor(tool, context)
      .then((plan) => plan.probes())
      .catch(() => []);
    const probe = probes.find(({ kind }) => kind === "invalid");
    if (probe) return toRequest({ tool: tool.name, args: probe.args });
  }
  throw new Skip("no safe tool has a constraint to break");
}

async function promptRequest({ server }: Context): Promise<Request> {
  const [prompt] = server.catalog.prompts;
  if (!prompt) throw new Skip("the server has no prompt");
  // A refusal loads the handlers as well, so a path is left out rather than made up.
  const needed = objectsIn(prompt.arguments).filter(
    (argument) => argument.required && !isLocator(String(argument.name), argument),
  );
  return {
    method: "prompts/get",
    params: { name: prompt.name, arguments: Object.fromEntries(needed.map(({ name }) => [name, "test"])) },
  };
}

async function completionRequest({ server }: Context): Promise<Request> {
  const prompt = server.catalog.prompts.find((candidate) => objectsIn(candidate.arguments).length > 0);
  if (!prompt || !at(server.greeting, "capabilities", "completions")) throw new Skip("the server offers no completion");
  const argument = { name: at(prompt, "arguments", 0, "name"), value: "" };
  return { method: "completion/complete", params: { ref: { type: "ref/prompt", name: prompt.name }, argument } };
}
