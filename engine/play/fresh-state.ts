import { dirname, join } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { requestsIn, type Step } from "../../contracts/core/scenario.js";
import type { Session, SessionOptions } from "../../contracts/core/session.js";
import { folderOf } from "../guess/folders.js";
import { Player } from "./player.js";
import type { Variables } from "./variables.js";

export const OUTSIDE_FILE = "outside.md";

/** The part of a check's context that it takes to play steps. */
export type PlayContext = Pick<Context, "settings" | "ports" | "server" | "scratchPath" | "session">;

/** Gives a player on a server that is as it was at its start, set up for these steps. Release the player afterwards. */
export type FreshState = (steps: readonly Step[]) => Promise<Player>;

export interface SharedLaunch extends FreshState {
  /** Ends the processes that are waiting for more steps. */
  close(): void;
}

interface Launched {
  session: Session;
  /** `scratch`, `project`, `folder`, `outside` and the ports. */
  given: Variables;
  /** Where the gate finds `${outside}`. */
  outside: string;
}

interface Kept extends Launched {
  offersForms: boolean;
  /** By its last use. */
  wasOnlyRead?: boolean;
  restore(wasOnlyRead?: boolean): Promise<boolean>;
}

/** Each use starts the server anew. A `--url` service cannot be started, and is used as it is. */
export function newLaunch(context: PlayContext, options: SessionOptions = {}): FreshState {
  return async (steps) => {
    const launched = await launch(context, steps, options);
    return playerOn(launched, steps, context, () => launched.session.release());
  };
}

/**
 * Keeps each process for the next use, and restores its files. That is fresh only for a server that keeps no state in
 * memory, so the caller must have seen that. Uses that overlap get a process each.
 */
export function sharedLaunch(context: PlayContext, options: SessionOptions = {}): SharedLaunch {
  const idle = new Set<Kept>();
  let isClosed = false;
  const end = (kept: Kept): void => {
    idle.delete(kept);
    kept.session.release();
  };

  const restored = async (offersForms: boolean): Promise<Kept | undefined> => {
    const kept = [...idle].find((one) => one.offersForms === offersForms);
    if (!kept) return undefined;
    idle.delete(kept);
    if (await kept.restore(kept.wasOnlyRead)) return kept;
    end(kept);
    return undefined;
  };

  const fresh: FreshState = async (steps) => {
    // Roots are offered once, at the handshake.
    const canShare = !context.settings.url && rootsOf(steps).length === 0;
    const offersForms = needsForms(steps);
    const found = canShare ? await restored(offersForms) : undefined;
    if (!found && context.server.singleCopy) idle.forEach(end);
    if (!canShare) return newLaunch(context, options)(steps);
    const kept = found ?? withSnapshot(await launch(context, steps, options), offersForms, context);
    return playerOn(kept, steps, context, ({ isBroken, mayHaveWritten }) => {
      kept.wasOnlyRead = !mayHaveWritten;
      if (isBroken || isClosed) end(kept);
      else idle.add(kept);
    });
  };

  return Object.assign(fresh, {
    close(): void {
      isClosed = true;
      idle.forEach(end);
    },
  });
}

function withSnapshot(launched: Launched, offersForms: boolean, { ports }: PlayContext): Kept {
  const { session, outside } = launched;
  const restore = session.child && ports.snapshot(session.child.launch, [outside]);
  let hasExited = false;
  void session.child?.exited.then(() => (hasExited = true));
  return {
    ...launched,
    offersForms,
    restore: async (wasOnlyRead) => !hasExited && restore !== undefined && restore(wasOnlyRead),
  };
}

async function launch(context: PlayContext, steps: readonly Step[], options: SessionOptions): Promise<Launched> {
  const { settings, ports } = context;
  const file = context.scratchPath(OUTSIDE_FILE);
  const outside = dirname(file);
  const roots = rootsOf(steps).map((name) => join(outside, name));
  ports.files.write(file, "This file is outside the server's folders.\n");
  for (const root of roots) ports.files.makeFolder(root);
  const client = { ...(roots.length > 0 && { roots }), ...(needsForms(steps) && { elicitation: true }) };
  const features = Object.keys(client).length > 0 ? { client } : {};
  const session = await context.session(settings.url ? features : { fresh: true, ...features, ...options });
  session.retire();
  // A server may register its last tools when it hears that the handshake is over.
  await session.firstCatalog();
  // It may also go on setting itself up, and a first step must not race with that.
  await session.child?.atRest();
  const started = session.child?.launch;
  const folder = started && folderOf(started, ports.files);
  // Roots are offered by their real paths.
  const seenOutside = roots.length > 0 ? outside : (started?.pathPrefix ?? "") + outside;
  const given = { ...started?.placeholders, project: started?.sandbox?.project, folder, outside: seenOutside };
  return { session, outside, given: new Map(Object.entries(given).filter(([, value]) => value)) };
}

function playerOn(
  { session, given }: Launched,
  steps: readonly Step[],
  context: PlayContext,
  onRelease: (player: Player) => void,
): Player {
  const { settings, server } = context;
  // The server reads its roots in its own time, so the first read after them may have to be tried again.
  const retryMs = rootsOf(steps).length > 0 ? settings.timeoutMs / 6 : 0;
  return new Player(session, server.catalog, new Map(given), { retryMs, onRelease, context, steps });
}

function rootsOf(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => ("roots" in step ? step.roots : []));
}

function needsForms(steps: readonly Step[]): boolean {
  return steps.flatMap(requestsIn).some(({ elicit }) => elicit);
}
