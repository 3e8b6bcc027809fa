import type { Context } from "../contracts/core/context.js";
import type { Delivery, HostName, HostRequest, HostSession } from "../contracts/core/host.js";
import { excerpt } from "../contracts/core/json.js";
import { ServerFault } from "../contracts/core/outcome.js";
import type { ToolCall, ToolReply } from "../contracts/core/session.js";
import { toToolReply } from "../contracts/core/tool-reply.js";

export type HostChoice = Pick<HostRequest, "host" | "model">;

const HOST_TITLES: Record<HostName, string> = { codex: "Codex", gemini: "Gemini CLI", opencode: "opencode" };

/** Only Codex treats its own models otherwise than the rest. */
export function hostChoices({ settings }: Pick<Context, "settings">): HostChoice[] {
  return settings.hosts.flatMap((host): HostChoice[] => [
    { host, model: "generic" },
    ...(host === "codex" ? [{ host, model: "bundled" as const }] : []),
  ]);
}

/** Such as `Codex 0.177.3 (code mode)`. */
export function labelOf(host: HostName, { version, mode }: Pick<HostSession, "version" | "mode">): string {
  return `${HOST_TITLES[host]} ${version} (${mode})`;
}

/** Runs one turn of a host on the server, or on what `serve` gives, and leaves nothing of it running. */
export async function inHost<Result>(
  context: Pick<Context, "ports" | "serve" | "permit">,
  choice: HostChoice & Partial<HostRequest>,
  use: (session: HostSession) => Promise<Result>,
): Promise<Result> {
  const session = await context.ports.host({ serve: context.serve, permit: context.permit, ...choice });
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

/** The server's reply to a call by the model, beside what the model got. A call that the host refuses counts as refused. */
export async function callThrough(
  session: HostSession,
  call: ToolCall,
): Promise<{ reply: ToolReply; delivery: Delivery }> {
  const delivery = await session.call(call);
  const { routed, reply = { error: { message: delivery.text }, exchange: {} } } = delivery;
  if (routed && !delivery.reply)
    throw new ServerFault(
      call.tool,
      `the host got no reply from ${call.tool}: ${excerpt(delivery.text)}`,
      undefined,
      "no-reply",
    );
  return { reply: toToolReply(reply), delivery };
}
