import { basename } from "node:path";
import type { BinaryContext } from "../../../../contracts/binary/check.js";
import { defineBinaryCheck } from "../../../../contracts/binary/check.js";
import { excerpt } from "../../../../contracts/core/json.js";
import { type Finding, judged, judgeEach, type Outcome, Skip } from "../../../../contracts/core/outcome.js";
import type { Ports } from "../../../../contracts/core/ports.js";
import type { Owner, OwnerSource } from "../../../../contracts/core/settings.js";
import { scheduleOf } from "./events.js";
import { explore } from "./explore.js";
import { withMergedShutdowns } from "./merged-shutdowns.js";
import type { Breach } from "./model.js";
import { MUTANTS } from "./mutants.js";
import { catchingStrays } from "./stray-rejections.js";

export const ownerContract = defineBinaryCheck({
  id: "ownership.owner-contract",
  claim:
    "Under any schedule, the owner refuses a publish after its seal, closes each server once, retries only failed closes and, if it promises to, shares one attempt.",
  source: "REA, src/main/OwnedMcpServers.ts",
  needs: [],
  counts: "schedules",
  // The owner shares our event loop, and another check that blocks it would look like a hang.
  phase: "alone",
  run(context) {
    const { owners } = context.settings;
    if (owners.length === 0) throw new Skip('the config names no "owner"');
    return judgeEach(
      owners,
      (source) => nameOf(source, owners),
      (source, name) => judgeOwner(source, name, context),
    );
  },
  controls: MUTANTS,
});

/** Findings with one subject are merged, so two owners never share a name. */
function nameOf(source: OwnerSource, all: OwnerSource[]): string {
  const plain = ({ name, module }: OwnerSource): string => name ?? basename(module);
  const shared = all.filter((other) => plain(other) === plain(source)).length > 1;
  return shared ? `${plain(source)} #${all.indexOf(source) + 1}` : plain(source);
}

async function judgeOwner(source: OwnerSource, name: string, { ports, settings }: BinaryContext): Promise<Outcome> {
  const { seed, timeoutMs } = settings;
  const newOwner = await ownerFactory(source, name, ports);
  const search = { seed, patienceMs: Math.min(settings.graceMs, timeoutMs), timeLimitMs: timeoutMs };
  const [{ schedules, breaches }, strays] = await catchingStrays(() => explore(newOwner, search));
  const stray: Finding | false = strays.length > 0 && {
    code: "unhandled-rejection",
    subject: `${name} unhandled-rejection`,
    message: `the owner left a rejection unhandled, which ends a Node process by default: ${firstLine(strays[0])}`,
    severity: "warn",
  };
  const shortest = Object.fromEntries(breaches.map(({ rule, events }) => [rule, scheduleOf(events)]));
  return {
    ...judged(
      schedules,
      breaches.map((breach) => toFinding(breach, name, seed)),
      stray,
    ),
    measurements: { [name]: { schedules, shortest } },
  };
}

function toFinding({ rule, message, events }: Breach, name: string, seed: number): Finding {
  const steps = scheduleOf(events).map((step, index) => `(${index + 1}) ${step}`);
  return {
    code: "owner-rule-broken",
    subject: `${name} ${rule}`,
    message: `${message}. Shortest schedule, seed ${seed}: ${steps.join(" ")}`,
  };
}

/** A module or an adapter that does not work is a fault of the config, so it errs and does not fail. */
async function ownerFactory(source: OwnerSource, name: string, ports: Ports): Promise<() => Owner> {
  if (ports.files.size(source.module) === undefined)
    throw new Error(`owner ${name}: ${source.module} does not exist; is it built?`);
  const exports = await ports.load(source.module).catch((error: unknown) => {
    throw new Error(`owner ${name}: ${source.module} does not load: ${firstLine(error)}`);
  });
  return () => {
    let owner: Owner | undefined;
    try {
      owner = ports.newOwner(source, exports);
    } catch (error) {
      throw new Error(`owner ${name}: adapt threw: ${firstLine(error)}`);
    }
    if (typeof owner?.publish === "function" && typeof owner.closeAll === "function")
      return source.sharesAttempt ? owner : withMergedShutdowns(owner);
    throw new Error(`owner ${name}: adapt must return { publish, closeAll }, and not a promise of them`);
  };
}

function firstLine(error: unknown): string {
  return excerpt(String(error instanceof Error ? error.message : error).split("\n")[0], 300);
}
