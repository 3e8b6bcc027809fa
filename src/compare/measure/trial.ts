import { LIMITS, MIB } from "../../../contracts/core/limits.js";
import { caught, ServerFault } from "../../../contracts/core/outcome.js";
import type { Launch } from "../../../contracts/core/process.js";
import { LATE, seconds, within } from "../../../contracts/core/time.js";
import { relayIn, relayOf } from "../../../engine/guess/relays.js";
import type { Scratch } from "../../driver/files.js";
import { HAS_PROC } from "../../driver/proc.js";
import { withFilledSamples } from "../../target/filled-samples.js";
import type { ProbedSide } from "../probe.js";
import type { Plan } from "../receipts/format.js";
import { type Conversation, conversationWith } from "./conversation.js";
import { pinnedTo } from "./cores.js";
import { trialFolder, trialVariables } from "./environment.js";
import { Meter } from "./meter.js";
import { TimedClient } from "./timed-client.js";
import { Transcript } from "./transcript.js";

/** As long as the SDKs' own transports wait before they send SIGTERM. */
const EOF_PATIENCE_MS = 2000;

export interface TrialSetup {
  side: ProbedSide;
  /** Set on top of the config's, to select a profile. */
  variables?: Record<string, string>;
  /** Without one, the compile cache is off. */
  cacheFolder?: string;
  caps: Pick<Plan, "maxSeconds" | "maxMemoryMib">;
  /** Those that the server is pinned to. */
  cores: number[] | null;
  scratch: Scratch;
  /** How long the server gets to exit once its input is closed. */
  patienceMs?: number;
}

export type Work<Result> = (conversation: Conversation) => Promise<Result>;

export interface Measured<Result> {
  /** Why the trial did not finish. */
  unfinished?: string;
  result?: Result;
  transcript: Transcript;
  client: TimedClient;
  launchedAt: number;
  wallMs: number;
  cpuMs: number | null;
  peakMemoryBytes: number | null;
  stderr: string[];
  notes: string[];
}

/** Launches the server, lists its catalog, does the work if there is any, and closes it. Nothing outlives the call. */
export async function measureTrial<Result>(setup: TrialSetup, work?: Work<Result>): Promise<Measured<Result>> {
  const { side, scratch, caps, patienceMs = EOF_PATIENCE_MS } = setup;
  const launch = await prepareLaunch(setup);
  const meter = HAS_PROC ? await Meter.ready() : undefined;

  const launchedAt = performance.now();
  const child = side.ports.start(launch);
  let stoppedFor: string | undefined;
  const stopFor = (cap: string): void => {
    stoppedFor ??= cap;
    for (const member of child.processTree()) child.signal("SIGKILL", member);
    void child.stop();
  };
  const timer = setTimeout(stopFor, caps.maxSeconds * 1000, `its time cap of ${caps.maxSeconds} s (--max-seconds)`);
  try {
    const overMemory = (): void => stopFor(`its memory cap of ${caps.maxMemoryMib} MiB (--max-memory)`);
    if (child.pid)
      meter?.watch({ root: child.pid, mark: scratch.root, memoryCapBytes: caps.maxMemoryMib * MIB }, overMemory);
    const transcript = new Transcript(
      withFilledSamples(side.ports.connect({ child }), side.settings, launch.placeholders),
      () => stopFor(`${LIMITS.listBytes / MIB} MiB of output`),
    );
    const client = new TimedClient(child, transcript, side);
    const conversation = conversationWith({ child, transcript, client }, side, trialFolder(scratch));
    const done = await (work ? work(conversation) : client.open(side.era).then(() => undefined)).catch(
      caught(ServerFault),
    );
    const outcome = done instanceof ServerFault ? { unfinished: done.message } : { result: done as Result | undefined };

    const relay = relayIn(side.launch.command) ?? relayOf(child);
    child.endInput();
    const lingered = !outcome.unfinished && (await within(patienceMs, child.exited)) === LATE;
    const wallMs = performance.now() - launchedAt;
    clearTimeout(timer);
    const usage = child.pid ? await meter?.read(() => child.stop()) : undefined;
    const notes = [
      lingered && `did not exit when its input closed, so wall time includes a wait of ${seconds(patienceMs)}`,
      relay && `runs behind ${relay}, so its CPU and memory are not measured`,
      !HAS_PROC && "runs without /proc, so its CPU and memory are not measured",
    ];
    return {
      ...{ ...outcome, transcript, client, launchedAt, wallMs },
      ...(stoppedFor && { unfinished: `the trial was stopped, with all its processes, for passing ${stoppedFor}` }),
      ...(usage && !relay ? usage : { cpuMs: null, peakMemoryBytes: null }),
      stderr: child.lastStderr(),
      notes: notes.filter((note) => typeof note === "string"),
    };
  } finally {
    clearTimeout(timer);
    await child.stop();
    await meter?.close();
  }
}

export async function prepareLaunch({ side: { launch, settings, ports }, ...setup }: TrialSetup): Promise<Launch> {
  const env = trialVariables(
    { ...settings, env: { ...launch.env, ...setup.variables } },
    setup.scratch,
    setup.cacheFolder,
  );
  // The sandbox goes by the server's own program in what it shows, so taskset comes after.
  return { ...(await ports.prepare({ ...launch, env })), command: pinnedTo(setup.cores, launch.command) };
}
