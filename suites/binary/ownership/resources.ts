import type { Resource } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import { Declined } from "../../../contracts/core/declined.js";
import { excerpt } from "../../../contracts/core/json.js";
import { combined, judgePart, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Session, SessionOptions, ToolReply } from "../../../contracts/core/session.js";
import { aboutCapability } from "../ask/capability.js";
import { requireSharedFiles } from "../inputs/questions.js";
import { requireProgram } from "../inputs/skip-reasons.js";

/** A resource that has been opened, and seen to work. */
export interface Opened {
  id: string;
  use(): Promise<ToolReply>;
  close(): Promise<ToolReply>;
}

/** One kind of resource, on one session. */
export interface Subject {
  name: string;
  resource: Resource;
  session: Session;
  /** By default on the system's `true`. */
  open(path?: string): Promise<Opened>;
}

/** Judges each resource of the binding in a session of its own, which is handed on only if all went well. */
export function judgeResources(
  context: BinaryContext<"resources">,
  judge: (subject: Subject) => Promise<Outcome>,
): Promise<Outcome> {
  return eachResource(context, (name) => judgePart(name, () => withResource(context, name, {}, judge)));
}

export async function eachResource(
  { binding }: BinaryContext<"resources">,
  judge: (name: string, resource: Resource) => Promise<Outcome>,
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const [name, resource] of Object.entries(binding.resources))
    outcomes.push(aboutCapability(name, await judge(name, resource)));
  return combined(outcomes);
}

export async function withResource(
  context: BinaryContext<"resources">,
  name: string,
  options: SessionOptions,
  judge: (subject: Subject) => Promise<Outcome>,
): Promise<Outcome> {
  const on = await prepared(context, name);
  const session = await context.session(options);
  let isClean = false;
  try {
    const outcome = await judge(on(session));
    isClean = outcome.findings.length === 0;
    return outcome;
  } finally {
    if (!isClean) session.retire();
    session.release();
  }
}

/** Throws a `Skip` where the resource cannot be opened here. The function that it returns binds it to a session. */
export async function prepared(
  context: BinaryContext<"resources">,
  name: string,
): Promise<(session: Session) => Subject> {
  requireProgram(context, name);
  requireSharedFiles(context);
  const resource = context.binding.resources[name] as Resource;
  const usual = systemProgram(context, "true");
  const lent = resource.needsTerminal && { terminal: (await context.terminal()).path };
  return (session) => ({
    name,
    resource,
    session,
    open: (path = usual) => open(context, session, resource, { path, ...lent }),
  });
}

export const NO_DEBUGGEE = "the debugger could not start a program; ptrace may be denied here";

/** The only programs that a debugger is asked to run. */
export function systemProgram({ ports }: BinaryContext, name: "true" | "sleep" | "yes"): string {
  const path = ports.files.which(name);
  if (!path) throw new Skip(`${name} is missing: install the coreutils package`, { missing: true });
  return path;
}

async function open(
  context: BinaryContext,
  session: Session,
  resource: Resource,
  subject: Parameters<Resource["open"]>[1],
): Promise<Opened> {
  const id = await context.through(session, async (server) => {
    const opened = await resource.open(server, subject);
    if (opened === undefined || opened === null) throw new Error('"open" returned no id');
    return opened;
  });
  const step = (name: "use" | "close") => async (): Promise<ToolReply> => {
    const reply = await context.through(session, (server) => resource[name](server, id));
    if (typeof reply?.isError === "boolean") return reply;
    throw new Error(`the binding's "${name}" must return the server's reply, and returned ${excerpt(reply)}`);
  };
  const opened = { id, use: step("use"), close: step("close") };
  requireSuccess("a use of what was just opened", await opened.use());
  return opened;
}

export function requireSuccess(what: string, reply: ToolReply): void {
  if (reply.isError) throw new Declined(what, `${what} was refused: ${excerpt(reply.text, 300)}`, reply.exchange);
}
