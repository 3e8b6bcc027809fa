import type { ServerFacts } from "../../contracts/core/context.js";
import { excerpt } from "../../contracts/core/json.js";
import { caught, HandshakeRefused, NoHandshake, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { wasCutOff } from "../../contracts/core/process.js";
import {
  type Catalog,
  type Era,
  initializeParams,
  type Listing,
  type ListName,
  METHOD_NOT_FOUND,
} from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import { LATE, within } from "../../contracts/core/time.js";
import { isJsonRpc, messageOf } from "../../contracts/core/traffic.js";
import { NoReply } from "../driver/rpc.js";
import type { RpcSession } from "../driver/session.js";
import { hiddenFilesAdvice } from "../sandbox/hidden-advice.js";
import { StartFailure, UsageError } from "../usage-error.js";
import { Scope } from "./scope.js";
import type { SessionPool } from "./session-pool.js";

export interface Probe {
  facts: ServerFacts;
  /** Set if the server hung, died or passed a limit while listing. No other check is then worth its timeout. */
  catalogFault?: ServerFault;
  /** A list was refused or looped, so the catalog may lack entries. */
  isPartial: boolean;
  /** The methods of the lists that were refused after the sandbox had kept the server from the network. */
  listsNeedingNetwork: string[];
  scope: Scope;
}

/** What an earlier probe of the same server found, which saves the launches that tell it. */
type Known = Pick<ServerFacts, "eras" | "singleCopy">;

/** Finds out which eras the server speaks and what it lists. Its sessions stay in the pool, still fresh. */
export async function probe(settings: Settings, pool: SessionPool, known?: Known): Promise<Probe> {
  const scope = new Scope(pool);
  try {
    const started = performance.now();
    const session = await firstSession(known?.eras[0] ?? settings.era, settings, pool, scope);
    const bootMs = performance.now() - started;
    pool.bootMs = bootMs;
    const refused = new Set<ListName>();
    const listing = readCatalog(session, refused).catch(caught(ServerFault));
    const [catalog, { eras, singleCopy }] = await Promise.all([
      listing,
      known ?? erasAndCopies(session, listing, settings, pool, scope),
    ]);
    pool.launcher.singleCopy = singleCopy;
    const broken = catalog instanceof ServerFault;
    const { revision, greeting } = session;
    const listed = broken ? { tools: [], prompts: [] } : catalog;
    const facts = { eras, revision, greeting, catalog: listed, bootMs, singleCopy };
    const isPartial = session.listedPartly;
    const listsNeedingNetwork = broken ? [] : await needingNetwork(session, refused);
    return { facts, catalogFault: broken ? catalog : undefined, isPartial, listsNeedingNetwork, scope };
  } catch (error) {
    throw error instanceof Skip ? new UsageError(`the server cannot be probed: ${error.message}`) : error;
  } finally {
    scope.releaseAll();
  }
}

async function readCatalog(session: RpcSession, refused: Set<ListName>): Promise<Catalog> {
  const { tools, prompts } = await session.firstCatalog();
  if (session.listedPartly) refused.add("tools").add("prompts");
  const catalog: Catalog = { tools, prompts };
  for (const name of ["resources", "resourceTemplates"] as const) {
    // The tools can be judged without these lists, and the check that reads them again reports the fault.
    const listing = await session.list(name).catch(caught(ServerFault));
    if (listing instanceof ServerFault) break;
    if (listing && !listing.problem) catalog[name] = listing.items;
    else if (listing && hasFailed(listing)) refused.add(name);
  }
  return catalog;
}

function hasFailed({ problem }: Listing): boolean {
  return problem?.kind === "refused" && problem.reply.error?.code !== METHOD_NOT_FOUND;
}

/** Asks for these lists again while nothing else runs, since an error's words often hide that a connection failed. */
async function needingNetwork(session: RpcSession, names: Set<ListName>): Promise<string[]> {
  const sandbox = session.child?.sandbox;
  if (!sandbox) return [];
  const methods: string[] = [];
  for (const name of names) {
    await sandbox.networkAttempts();
    const listing = await session.list(name).catch(caught(ServerFault));
    if (listing instanceof ServerFault) break;
    if (listing && hasFailed(listing) && wasCutOff(await sandbox.networkAttempts())) methods.push(listing.method);
  }
  return methods;
}

async function erasAndCopies(
  { era }: RpcSession,
  listing: Promise<unknown>,
  settings: Settings,
  pool: SessionPool,
  scope: Scope,
): Promise<Known> {
  let modern = settings.era || era === "modern" ? undefined : await tryModern(pool, scope);
  await listing;
  const hadTwoCopies = modern === "speaks" || modern === "refuses";
  const singleCopy =
    !settings.url && (pool.ports.hasSingleServices || !(hadTwoCopies || (await secondCopyStarts(pool, scope, era))));
  if (singleCopy) {
    pool.launcher.singleCopy = true;
    scope.releaseAll();
    if (modern) modern = await tryModern(pool, scope);
  }
  return { eras: modern === "speaks" ? [era, "modern"] : [era], singleCopy };
}

async function openGreeted(pool: SessionPool, scope: Scope, era: Era): Promise<RpcSession> {
  const session = scope.hold(await pool.open({ era }, scope));
  await pool.adopt(session, { era });
  return session;
}

/** `initialize` goes first: nearly every server answers it, if only to refuse, while many ignore `server/discover`. */
async function firstSession(
  era: Era | undefined,
  settings: Settings,
  pool: SessionPool,
  scope: Scope,
): Promise<RpcSession> {
  let session: RpcSession | undefined;
  try {
    session = scope.hold(await pool.open({ era: era ?? "legacy" }, scope));
    await pool.adopt(session, { era: session.era });
    return session;
  } catch (fault) {
    if (!(fault instanceof ServerFault)) throw fault;
    if (!era && fault instanceof HandshakeRefused) {
      scope.releaseAll();
      await pool.closeIdle();
      const second = await openGreeted(pool, scope, "modern").catch(caught(ServerFault));
      if (!(second instanceof ServerFault)) return second;
    }
    throw noHandshake(fault, session, settings, scope);
  }
}

function noHandshake(
  fault: ServerFault,
  session: RpcSession | undefined,
  settings: Settings,
  scope: Scope,
): UsageError {
  const why = fault.cause instanceof NoReply ? fault.cause.silence.why : fault.message;
  if (session?.child && session.child.pid === undefined) return new UsageError(why);
  const url = settings.url ?? session?.http?.url;
  const message = url
    ? `no handshake with ${url}: ${why}`
    : `no handshake: ${why}. ${likelyCause(fault, session, settings)}`;
  return new StartFailure(message, scope.lastStderr(), hiddenFilesAdvice(scope.lastChild()));
}

function likelyCause(
  fault: ServerFault,
  session: RpcSession | undefined,
  { era, sandbox, launchedUrl }: Settings,
): string {
  if (era && fault instanceof HandshakeRefused) return `It may not speak the ${era} era; leave out --era`;
  if (launchedUrl) return "Check that the command listens where --url says";
  const noise = session?.heard.filter((heard) => !heard.request && !isJsonRpc(messageOf(heard))) ?? [];
  const stray = [...noise.map(({ line }) => line), session?.child?.unfinishedLine?.()].find((line) => line?.trim());
  const variables = "The server inherits only a few variables; pass what it needs with --env NAME";
  if (!stray && sandbox)
    return `${variables}. The sandbox has no network, so run npx or uvx once outside it, and list any hidden files in sandbox.paths`;
  if (!stray) return variables;
  const shown = JSON.stringify(excerpt(stray));
  return `Its stdout holds ${shown}, which is not JSON-RPC. Logs belong on stderr, and a child process must not share the server's stdin or stdout`;
}

async function tryModern(pool: SessionPool, scope: Scope): Promise<"speaks" | "refuses" | "unknown"> {
  // A second copy on a fixed port fails before there is a session.
  const opened = await pool.open({ era: "modern" }, scope).catch(caught(NoHandshake));
  if (opened instanceof NoHandshake) return "unknown";
  const session = scope.hold(opened);
  const patienceMs = Math.max(3000, pool.bootMs * 4);
  const greeted = pool.adopt(session, { era: "modern" }).catch(caught(ServerFault));
  let outcome = await within(patienceMs, greeted);
  if (outcome === LATE) outcome = await (session.http ? greeted : unlessOvertaken(session, greeted));
  // Only this era's list says which arguments of a tool travel as headers.
  if (outcome === undefined && session.http) await session.list("tools").catch(caught(ServerFault));
  if (outcome === undefined) return "speaks";
  // A server that does not know this era is not judged by its rules.
  pool.traffic.forget(session);
  const refused = outcome !== LATE && outcome instanceof HandshakeRefused;
  // The launch need not be wasted.
  if (refused && session.child) {
    session.fallBackToLegacy();
    await within(patienceMs, pool.adopt(session, { era: "legacy" }).catch(caught(ServerFault)));
  }
  session.release();
  return refused ? "refuses" : "unknown";
}

/** A slow boot is no refusal: the server ignores `server/discover` only if it answers something sent after it. */
async function unlessOvertaken<Result>(session: RpcSession, greeted: Promise<Result>): Promise<Result | typeof LATE> {
  session.offTheRecord();
  const later = session
    .begin({ ...session.compose("initialize"), params: initializeParams() })
    .reply.catch(caught(ServerFault));
  return Promise.race([greeted, later.then(() => within(250, greeted))]);
}

/** A server that locks a database or binds a port runs only once, which is no fault of it. */
async function secondCopyStarts(pool: SessionPool, scope: Scope, era: Era): Promise<boolean> {
  return !((await openGreeted(pool, scope, era).catch(caught(ServerFault))) instanceof NoHandshake);
}
