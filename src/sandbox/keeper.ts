import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { LATE, seconds, within } from "../../contracts/core/time.js";
import { NoSandbox } from "../usage-error.js";

/** A step takes milliseconds, so one that takes this long is stuck, even on a busy machine. */
const STEP_MS = 15_000;
const CURES = [
  "It needs Linux 5.11 or later, bubblewrap 0.8 or later, and the right to make user namespaces.",
  `On Ubuntu 24.04 and later, GitHub's runners too, run "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0".`,
  'If AppArmor still denies it, unload bubblewrap\'s profile: "sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict".',
  'In Docker, add "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined".',
].join(" ");

export function cannotSetUp(cause: string): NoSandbox {
  // A file that cannot be copied, such as a fixture that is too large, is no fault of the machine's.
  return new NoSandbox(`the sandbox cannot be set up: ${cause}${cause.startsWith("cp:") ? "" : `. ${CURES}`}`);
}

/** A helper process that keeps namespaces alive, or works in them. */
export class Keeper {
  readonly process: ChildProcess;
  /** Rejects when the process ends, with what it said and the usual cures. */
  private readonly failed: Promise<never>;

  constructor([program = "", ...args]: string[], stdio: StdioOptions) {
    const env = { PATH: `${process.env.PATH}:/usr/bin:/bin` };
    this.process = spawn(program, args, { stdio, detached: true, cwd: "/", env });
    let said = "";
    this.process.stderr?.on("data", (text) => (said += text));
    this.process.stdin?.on("error", () => {});
    this.failed = new Promise((_, reject) => {
      const fail = (cause: string): void => reject(cannotSetUp(cause));
      this.process.on("error", ({ message }) => fail(message));
      this.process.on("close", (code, signal) =>
        fail(said.trim().split("\n")[0] || `${program} ended with ${signal ?? `code ${code}`}`),
      );
    });
    // Nobody waits for it once the keeper is ended on purpose.
    this.failed.catch(() => {});
  }

  /** Every wait of the set-up goes through here, so each has a deadline. `step` says what was being done. */
  async waitFor<Value>(step: string, done: Promise<Value>, ms = STEP_MS): Promise<Value> {
    const value = await within(ms, Promise.race([done, this.failed]));
    if (value !== LATE) return value;
    this.close();
    throw cannotSetUp(`${step} did not finish within ${seconds(ms)}`);
  }

  async firstLine(step: string, ms?: number): Promise<string> {
    return String(await this.waitFor(step, once(this.process.stdout as Readable, "data"), ms)).trim();
  }

  close(): void {
    this.process.kill("SIGKILL");
    // What it started may hold the pipes, which would keep the gate from ending.
    for (const stream of this.process.stdio) stream?.destroy();
  }
}
