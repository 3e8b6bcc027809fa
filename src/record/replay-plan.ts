import type { Context } from "../../contracts/core/context.js";
import { groupBy } from "../../contracts/core/lists.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { startsFresh } from "../../contracts/core/placeholders.js";
import { isMetered, listedTool } from "../../engine/explore/tool-access.js";
import { placeOf } from "../../engine/learn/expectations.js";
import { isRead } from "../../engine/play/player.js";
import { allEnded } from "../../engine/play/run-scenarios.js";
import type { Redact } from "../report/redact.js";
import { type Candidate, type Replay, requestsOf, withEach, withReplays } from "./candidate.js";
import { testHistory } from "./history.js";
import { DOES_NOT_REPEAT, type Expecting, withoutUnsteadySteps } from "./passes.js";
import {
  followsPrefix,
  placesThatUseLocalPaths,
  withDecoy,
  withoutProjectListings,
  withoutProjectSearches,
} from "./project.js";
import type { Replayer } from "./replayer.js";
import { EAST, pathPrefixFor, type Surroundings, WEST } from "./surroundings.js";

/** The first replay gets this share of the time that is left, because at least three more follow. */
const FIRST_REPLAY_SHARE = 0.2;
const MOST_ATTEMPTS_TO_SHARE = 3;
/** An attempt to share takes about this many times as long as its first three replays. */
const ROUNDS_OF_AN_ATTEMPT = 2.5;
/** More rounds of three replays, where something with few outcomes varies. One coin in 2,000 falls alike 12 times. */
const MORE_ROUNDS = { shared: 3, alone: 1 };
/** Replays that only add certainty may take this long, or as long as the others took. */
const OPTIONAL_MS = 10_000;

export interface ReplayPlanOptions {
  /** The file that will be written. */
  path: string;
  redact: Redact;
  /** By `performance.now()`. What has not had its replays by then is left out. */
  deadline: number;
  signal: AbortSignal;
  /** Exploring found that restoring the files does not undo a write. */
  writesNeedLaunch?: boolean;
  expect(candidates: Candidate[]): Expecting;
  onProgress(text: string): void;
}

/** Replays candidates until it is known what varies in them, and which can share a process. */
export class ReplayPlan {
  private readonly besideDecoy: Candidate[] = [];

  constructor(
    private readonly context: Context,
    private readonly replayer: Replayer,
    private readonly options: ReplayPlanOptions,
  ) {}

  /** The candidates with their replays. Those that there was no time for are missing. */
  async run(candidates: Candidate[]): Promise<Candidate[]> {
    const { settings } = this.context;
    const began = performance.now();
    const mayUndoWrites = startsFresh(settings) && !this.options.writesNeedLaunch;
    // A call to an API seldom leaves anything in the process.
    const asksApi = (one: Candidate): boolean => requestsOf(one).every(({ http }) => http);
    const mayShare = (one: Candidate): boolean =>
      !settings.url &&
      !one.steps.some((step) => "roots" in step) &&
      (mayUndoWrites || this.onlyReads(one) || asksApi(one));
    const sharing = candidates.filter(mayShare);
    const groups = sharing.length > 1 ? [...groupBy(sharing, (one) => String(this.isMetered(one))).values()] : [];
    const alone = candidates.filter((one) => groups.length === 0 || !mayShare(one));
    const done: Candidate[] = [];
    for (const group of groups) {
      const { shared, rest } = await this.share(group, 1);
      done.push(...shared);
      alone.push(...rest);
    }
    for (let waiting = alone; waiting.length > 0; ) {
      const { replayed, unreached } = await this.replayThrice(waiting, false);
      done.push(...replayed.map((one) => ({ ...one, shared: undefined })));
      waiting = unreached.length < waiting.length ? unreached : [];
    }
    const mostMs = Math.max(OPTIONAL_MS, performance.now() - began);
    return this.withMoreReplays(await this.withPrefixedReplay(done), mostMs);
  }

  /** Finds those of a group that give the same answers in one process, whatever was played before them. */
  private async share(group: Candidate[], attempt: number): Promise<{ shared: Candidate[]; rest: Candidate[] }> {
    if (group.length < 2 || attempt > MOST_ATTEMPTS_TO_SHARE) return { shared: [], rest: group };
    const started = performance.now();
    const { replayed, unreached } = await this.replayThrice(group, true);
    if (replayed.length === 0) return { shared: [], rest: group };
    this.options.onProgress("replaying in another order");
    const isMetered = group.some((one) => this.isMetered(one));
    const roundMs = performance.now() - started;
    const hasTimeFor = (rounds: number): boolean => performance.now() + rounds * roundMs < this.options.deadline;
    const spareRounds =
      isMetered || !hasTimeFor(ROUNDS_OF_AN_ATTEMPT) ? 0 : Math.max(1, Math.floor(OPTIONAL_MS / roundMs));
    const test = { ...this.options, replayer: this.replayer, catalog: this.context.server.catalog, spareRounds };
    const { candidates, dependent } = await testHistory(replayed, test);
    const sound = candidates.filter(({ name }) => !dependent.has(name)).map((one) => ({ ...one, shared: true }));
    if (dependent.size === 0) {
      const later = await this.share(unreached, attempt);
      return { shared: [...sound, ...later.shared], rest: later.rest };
    }
    // The calls that --max-calls allows have been made.
    if (isMetered)
      return { shared: [...sound, ...candidates.filter(({ name }) => dependent.has(name)).map(emptied)], rest: [] };
    const failing = group.filter(({ name }) => dependent.has(name));
    if (!hasTimeFor(2 * ROUNDS_OF_AN_ATTEMPT)) return { shared: sound, rest: [...failing, ...unreached] };
    const keepsStateInMemory =
      !group.every((one) => this.onlyReads(one)) &&
      (failing.some((one) => this.onlyReads(one)) || failing.length > group.length / 4);
    const rest = keepsStateInMemory ? group.filter((one) => !this.onlyReads(one)) : failing;
    const next = await this.share(
      group.filter((one) => !rest.includes(one)),
      attempt + 1,
    );
    return { shared: next.shared, rest: [...rest, ...next.rest] };
  }

  /** Here, in the east and in the west. In a shared process all three have the same order, so order is not what differs. */
  private async replayThrice(
    all: Candidate[],
    isShared: boolean,
  ): Promise<{ replayed: Candidate[]; unreached: Candidate[] }> {
    const { context, replayer } = this;
    const { path, redact, deadline, signal, onProgress } = this.options;
    const { catalog } = context.server;
    onProgress("replaying, to see what differs");
    const now = performance.now();
    const startsUntil = now + (deadline - now) * FIRST_REPLAY_SHARE;
    const here = await replayer.replay(all, { isShared, signal, startsUntil });
    const reached = withEach(all, [here]).map((one) =>
      withoutProjectListings(withoutUnsteadySteps(one, catalog), path, context),
    );
    const elsewhere = await withDecoy(reached, path, redact, () =>
      replayer.replayElsewhere(reached, { isShared, signal }),
    );
    const thrice = withEach(reached, elsewhere);
    const replayed = withoutProjectSearches(thrice, context, this.besideDecoy);
    this.besideDecoy.push(...thrice);
    return {
      replayed: replayed.map((one) => withoutUnsteadySteps(one, catalog)),
      unreached: all.filter((_, index) => !here[index]),
    };
  }

  /** A tool that handles a path of this machine may give its length, hash or slug, so it is replayed with other paths. */
  private async withPrefixedReplay(all: Candidate[]): Promise<Candidate[]> {
    const showing = placesThatUseLocalPaths(all);
    const wanted = all.filter(
      (one) => !this.isMetered(one) && requestsOf(one).some((step) => showing.has(placeOf(step))),
    );
    if (wanted.length === 0) return all;
    this.options.onProgress("replaying with other paths");
    const pathPrefix = pathPrefixFor(this.context);
    const replayPrefixed = (isShared: boolean): Promise<Map<string, Replay[]>> =>
      this.replayer
        .replayByName(withSharing(wanted, isShared), { isShared, pathPrefix, signal: this.options.signal })
        .catch(caught(ServerFault, Skip))
        .then((byName) => (byName instanceof Error ? new Map() : byName));
    const prefixed = await allEnded([replayPrefixed(true), replayPrefixed(false)]);
    return all.map((one) =>
      withReplays(one, ...replaysOf(one, prefixed).filter((replay) => followsPrefix(one, replay, pathPrefix))),
    );
  }

  /** Where a coin or a duration was seen, its tool's other steps are played until they cannot have agreed by chance. */
  private async withMoreReplays(all: Candidate[], mostMs: number): Promise<Candidate[]> {
    const { settings, server } = this.context;
    const { uncertain } = this.options.expect(all);
    const isWanted = (one: Candidate): boolean =>
      !this.isMetered(one) &&
      (startsFresh(settings) || this.onlyReads(one)) &&
      requestsOf(one).some((step) => uncertain.has(placeOf(step)));
    const wanted = all.filter(isWanted);
    if (wanted.length === 0) return all;
    this.options.onProgress("replaying what varies by chance");
    const signal = abortedAt(Math.min(this.options.deadline, performance.now() + mostMs));
    const replayMore = (isShared: boolean, surroundings?: Surroundings): Promise<Map<string, Replay[]>> => {
      const some = withSharing(wanted, isShared);
      const repeated = Array.from({ length: MORE_ROUNDS[isShared ? "shared" : "alone"] }, () => some).flat();
      return this.replayer.replayByName(repeated, { isShared, surroundings, signal });
    };
    const more = await allEnded(
      [true, false].flatMap((isShared) => [undefined, EAST, WEST].map((where) => replayMore(isShared, where))),
    );
    return all
      .map((one) => withReplays(one, ...replaysOf(one, more)))
      .map((one) => withoutUnsteadySteps(one, server.catalog));
  }

  private onlyReads({ steps }: Candidate): boolean {
    return steps.every((step) => isRead(step, this.context.server.catalog));
  }

  /** Whether `--max-calls` limits one of its tools. */
  private isMetered(candidate: Candidate): boolean {
    const target = { ...this.context, binding: {} };
    return requestsOf(candidate).some(
      ({ call }) => call !== undefined && isMetered(listedTool(call, target) ?? { name: call }, target),
    );
  }
}

/** A signal for a moment by `performance.now()`, which may be never. */
export function abortedAt(moment: number): AbortSignal {
  const ms = Math.ceil(moment - performance.now());
  if (ms <= 0) return AbortSignal.abort();
  return Number.isFinite(ms) ? AbortSignal.timeout(ms) : new AbortController().signal;
}

function withSharing(candidates: Candidate[], isShared: boolean): Candidate[] {
  return candidates.filter(({ shared = false }) => shared === isShared);
}

function replaysOf({ name }: Candidate, rounds: Map<string, Replay[]>[]): Replay[] {
  return rounds.flatMap((byName) => byName.get(name) ?? []);
}

function emptied(candidate: Candidate): Candidate {
  return {
    ...candidate,
    steps: [],
    leftOut: [{ subject: candidate.about ?? candidate.name, reason: DOES_NOT_REPEAT }],
  };
}
