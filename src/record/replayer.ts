import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import type { Context } from "../../contracts/core/context.js";
import { sum } from "../../contracts/core/lists.js";
import { caught, ServerFault } from "../../contracts/core/outcome.js";
import { pause } from "../../contracts/core/time.js";
import { type FreshState, newLaunch, sharedLaunch } from "../../engine/play/fresh-state.js";
import { play } from "../../engine/play/play.js";
import { isRead, type Played, type Player } from "../../engine/play/player.js";
import { allEnded, canOverlap } from "../../engine/play/run-scenarios.js";
import { type Candidate, type Replay, replayOf, requestsOf } from "./candidate.js";
import { type Clock, clocksFor, EAST, type Surroundings, variablesFor, WEST } from "./surroundings.js";

export const ROOTS_WAIT_MS = 1000;
const MOST_AT_ONCE = 6;
const MOST_PAUSES = 2;

export interface ReplayOptions {
  /** They are played in order in one process. Otherwise each gets a launch. */
  isShared: boolean;
  surroundings?: Surroundings;
  /** As in `Launch`. */
  pathPrefix?: string;
  signal?: AbortSignal;
  /** By `performance.now()`. After it, none is started but the first. */
  startsUntil?: number;
}

/** Plays scenarios here and in other surroundings, whatever the answers are. */
export class Replayer {
  /** Known after the first step. The first is in use, and goes if the server does not work with it. */
  private clocks?: Clock[];
  private pauses = 0;
  private readonly waitedFor = new WeakSet<Player["session"]>();
  /** Aborted when the server crashes or hangs under another clock. */
  private fault?: AbortController;
  private readonly inTurn: LimitFunction;

  constructor(private readonly context: Context) {
    // More than there are cores, as in a gate. Some races and durations show only under load.
    this.inTurn = pLimit(canOverlap(context) ? Math.min(2 * availableParallelism(), MOST_AT_ONCE) : 1);
  }

  /** The clock that the server gets elsewhere, unless that is the real one. */
  get clock(): Clock | undefined {
    return this.clocks?.[0];
  }

  /** A replay for each candidate. It is undefined for those that there was no time for. */
  async replay(
    candidates: Candidate[],
    { isShared, surroundings, pathPrefix, signal, startsUntil = Infinity }: ReplayOptions,
  ): Promise<(Replay | undefined)[]> {
    const { context } = this;
    const env = surroundings && variablesFor(surroundings, this.clock, context);
    const options = { recorded: false, env, idOffset: surroundings?.idOffset, pathPrefix };
    const inTime = async (one: Candidate, fresh: FreshState): Promise<Replay | undefined> =>
      one === candidates[0] || performance.now() < startsUntil
        ? this.play(one, fresh, surroundings, signal)
        : undefined;
    if (!isShared) {
      const alone = newLaunch(context, options);
      return allEnded(candidates.map((one) => this.inTurn(inTime, one, alone)));
    }
    return this.inTurn(async () => {
      const shared = sharedLaunch(context, options);
      const replays: (Replay | undefined)[] = [];
      try {
        for (const one of candidates) replays.push(await inTime(one, shared));
        return replays;
      } finally {
        shared.close();
      }
    });
  }

  /** The replays by the candidate's name. A candidate may be given several times. */
  async replayByName(candidates: Candidate[], options: ReplayOptions): Promise<Map<string, Replay[]>> {
    const byName = new Map(candidates.map(({ name }): [string, Replay[]] => [name, []]));
    for (const [index, replay] of (await this.replay(candidates, options)).entries())
      if (replay) byName.get(candidates[index]?.name ?? "")?.push(replay);
    return byName;
  }

  /**
   * A replay in the east and one in the west for each candidate, all of which have had one here. If the server
   * does not work under another clock, the next one is tried, and at last the real one.
   */
  async replayElsewhere(candidates: Candidate[], pass: ReplayOptions): Promise<(Replay | undefined)[][]> {
    const both = (signal?: AbortSignal): Promise<(Replay | undefined)[][]> =>
      allEnded([EAST, WEST].map((surroundings) => this.replay(candidates, { ...pass, surroundings, signal })));
    if (!this.clock) return both(pass.signal);
    // On real data no call may be made more often, so only a failure to start counts there.
    const mayRepeat = this.context.settings.sandbox !== undefined;
    const fault = new AbortController();
    this.fault = mayRepeat ? fault : undefined;
    const signal = AbortSignal.any([fault.signal, ...(pass.signal ? [pass.signal] : [])]);
    const passes = await both(signal).catch(caught(ServerFault));
    const hasFaulted = passes instanceof ServerFault || fault.signal.aborted;
    this.fault = undefined;
    if (!hasFaulted && passes.every((replays) => !mayRepeat || keepsWorking(candidates, replays))) return passes;
    this.clocks?.shift();
    return this.replayElsewhere(candidates, pass);
  }

  private async play(
    candidate: Candidate,
    fresh: FreshState,
    surroundings: Surroundings | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Replay | undefined> {
    const { server } = this.context;
    const writes = requestsOf(candidate).filter((step) => !isRead(step, server.catalog));
    const isReadBack = ({ index, step, answer }: Played): boolean => {
      const next = candidate.steps[index + 1];
      return next !== undefined && !answer?.refused && isRead(next, server.catalog) && !isRead(step, server.catalog);
    };
    const afterStep = async ([played]: Played[], player: Player): Promise<void> => {
      if (played) this.clocks ??= clocksFor(player.session.child, this.context);
      if (player.isBroken) this.fault?.abort();
      if (!played && player.session.capabilities.roots) await pause(ROOTS_WAIT_MS);
      if (surroundings?.pauseMs && played && isReadBack(played)) await pause(surroundings.pauseMs);
      // A list that is sorted by whole seconds shows that only if one passes between two writes.
      const isFirstOfSeveral = played && writes.length > 1 && played.step === writes[0] && !played.answer?.refused;
      const gainsSeconds = this.clock?.preload?.runtime === "node" && this.clock.movesDate;
      if (isFirstOfSeveral && surroundings === WEST && !gainsSeconds && this.pauses++ < MOST_PAUSES) await pause(1000);
    };
    const late: FreshState = async (steps) => {
      const player = await fresh(steps);
      if (surroundings?.firstPauseMs && !this.waitedFor.has(player.session)) await pause(surroundings.firstPauseMs);
      this.waitedFor.add(player.session);
      return player;
    };
    const run = await play(candidate.steps, late, { afterStep, signal });
    return signal?.aborted ? undefined : replayOf(run);
  }
}

/** A licence or a certificate may have expired by that date, and then most calls are refused. */
function keepsWorking(candidates: Candidate[], replays: (Replay | undefined)[]): boolean {
  const successes = (replay?: Replay): number =>
    [...(replay?.played.values() ?? [])].filter(({ answer }) => answer && !answer.refused).length;
  const surplus = candidates.map(({ replays: [here] }, index) =>
    replays[index] ? 2 * successes(replays[index]) - successes(here) : 0,
  );
  return sum(surplus) >= 0;
}
