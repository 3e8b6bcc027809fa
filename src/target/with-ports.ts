import { placeholdersIn, wordsOf } from "../../contracts/core/placeholders.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Service, Settings } from "../../contracts/core/settings.js";
import type { StandIn } from "../api/stand-in.js";
import type { Scratch } from "../driver/files.js";
import { type Machine, thisMachine } from "../driver/machine.js";
import { HAS_PROC } from "../driver/proc.js";
import { whyNoSandbox } from "../sandbox/refusals.js";
import { NoSandbox, StartFailure, UsageError } from "../usage-error.js";
import { realPorts } from "./real-ports.js";

/** Gives `work` the ports of a run: in the sandbox if the settings ask for it, and with their services running. */
export async function withPorts<Result>(
  settings: Settings,
  scratch: Scratch,
  work: (ports: Ports) => Promise<Result>,
): Promise<Result> {
  requireUsablePlaceholders(settings);
  if (!settings.sandbox) return withServices(settings, scratch, thisMachine(settings, scratch), work);
  const refusal = whyNoSandbox(settings);
  if (refusal) throw HAS_PROC ? new StartFailure(refusal) : new NoSandbox(refusal);
  const sandbox = new (await import("../sandbox/sandbox.js")).Sandbox(settings, scratch.root);
  let standIn: StandIn | undefined;
  try {
    const [, standIns] = await Promise.all([sandbox.ready(), settings.api && import("../api/stand-in.js")]);
    standIn = await standIns?.StandIn.open(settings, scratch, sandbox);
    return await withServices(settings, scratch, sandbox, (ports) => work(standIn?.around(ports) ?? ports), standIn);
  } catch (error) {
    if (error instanceof StartFailure) error.advice.push(...(standIn?.startUpAdvice() ?? []));
    throw error;
  } finally {
    standIn?.close();
    sandbox.close();
  }
}

async function withServices<Result>(
  settings: Settings,
  scratch: Scratch,
  machine: Machine,
  work: (ports: Ports) => Promise<Result>,
  standIn?: StandIn,
): Promise<Result> {
  const givenPorts = new Set<string>();
  const ports = realPorts(settings, scratch, machine, givenPorts);
  if (Object.keys(settings.services).length === 0) return work(ports);
  const services = new (await import("./services.js")).Services(
    settings,
    machine,
    ports,
    givenPorts,
    standIn?.tap.bind(standIn),
  );
  try {
    await services.open();
    const result = await work(services.around());
    await services.requireSound();
    return result;
  } finally {
    await services.close();
  }
}

function requireUsablePlaceholders(settings: Settings): void {
  const { services, url, launchedUrl = "", headers, samples, entries } = settings;
  const inLaunch = placeholdersIn([...wordsOf(settings), launchedUrl]);
  const inRequests = placeholdersIn([url ?? "", ...Object.values(headers), JSON.stringify(samples)]);
  const inOthers = placeholdersIn([
    ...[...entries, ...Object.values(services)].flatMap(wordsOf),
    ...Object.values(services).flatMap(({ reset = [] }) => reset),
  ]);
  for (const name of [...inLaunch, ...inRequests, ...inOthers]) {
    if (name.startsWith("port:") && !Object.hasOwn(services, name.slice("port:".length)))
      throw new UsageError(`\${${name}} names no service; list it under "services"`);
  }
  const [unfilled] = url ? inRequests : [];
  if (unfilled)
    throw new UsageError(`\${${unfilled}} needs a command to launch, and --url alone names a running service`);
  if (inRequests.includes("port") && !inLaunch.includes("port"))
    throw new UsageError(`\${port} is the port of a launch, so its command, env or url must use it too`);
  const [untold] = Object.entries(services).find(([name, service]) => !isToldItsPort(name, service)) ?? [];
  if (untold)
    throw new UsageError(`the service ${untold} needs \${port} in its command or env, to know where to listen`);
}

function isToldItsPort(name: string, service: Service): boolean {
  return placeholdersIn(wordsOf(service)).some((used) => used === "port" || used === `port:${name}`);
}
