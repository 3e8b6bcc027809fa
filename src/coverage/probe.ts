import { closeSync, copyFileSync, existsSync, lstatSync, openSync, writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { delimiter, dirname, join } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { LIMITS } from "../../contracts/core/limits.js";
import type { Child } from "../../contracts/core/process.js";
import type { SessionOptions } from "../../contracts/core/session.js";
import { LATE, within } from "../../contracts/core/time.js";
import { builtScript } from "../driver/built-script.js";
import { readLines } from "../driver/lines.js";
import type { Plan } from "./probes/plan.js";

const PROBES = {
  javascript: ["node-probe.cjs", "node-hooks.mjs"].map((name) => builtScript(`src/coverage/probes/${name}`)),
  python: ["sitecustomize.py", "outline.py"].map((name) => builtScript(`../src/coverage/probes/${name}`)),
};
export type Language = keyof typeof PROBES;

/** The probe has ended with its server, or could not answer. */
export class ProbeError extends Error {}

/** The folder from which one launch loads its probe. Launches see the gate's scratch folder, also in the sandbox. */
export class ProbeFolder {
  private readonly path: string;
  /** For a session on a new launch that loads the probe. */
  readonly options: SessionOptions;

  constructor(
    private readonly context: Pick<Context, "scratchPath" | "settings">,
    languages: Language[],
    plan: Omit<Plan, "nodeOption">,
    options: SessionOptions = {},
  ) {
    const planFile = context.scratchPath("plan.json");
    this.path = dirname(planFile);
    const nodeOption = `--require ${JSON.stringify(join(this.path, "node-probe.cjs"))}`;
    writeFileSync(planFile, JSON.stringify({ ...plan, nodeOption }));
    for (const file of languages.flatMap((language) => PROBES[language]))
      copyFileSync(file, join(this.path, file.slice(dirname(file).length)));
    const given = { ...context.settings.env, ...options.env };
    const env = { ...options.env };
    if (languages.includes("javascript")) env.NODE_OPTIONS = [nodeOption, given.NODE_OPTIONS].filter(Boolean).join(" ");
    if (languages.includes("python")) env.PYTHONPATH = [this.path, given.PYTHONPATH].filter(Boolean).join(delimiter);
    this.options = { ...options, fresh: true, env };
  }

  /** The probe in the process that serves, if that has loaded one. */
  connect(child: Child | undefined): Probe | undefined {
    const serving = child?.server()?.pid;
    const server = child?.processTree().find(({ pid }) => pid === serving);
    const name = String(server?.ownPid ?? server?.pid);
    // The server can write here, so a link is not followed.
    if (!lstatSync(join(this.path, name), { throwIfNoEntry: false })?.isSocket()) return undefined;
    // A socket's path may have only 108 bytes, so the folder is named by a descriptor.
    const folder = openSync(this.path, "r");
    const socket = connect(`/proc/self/fd/${folder}/${name}`).once("close", () => closeSync(folder));
    return new Probe(socket, this.context.settings.timeoutMs);
  }

  /** Whether the launch has loaded any of the plan's replacements. */
  hasReplaced(): boolean {
    return existsSync(join(this.path, "replaced"));
  }
}

/** Our code inside a running server. It answers questions in the order that they were asked. */
export class Probe {
  private readonly waiting: ((line?: string) => void)[] = [];

  constructor(
    private readonly socket: Socket,
    private readonly timeoutMs: number,
  ) {
    readLines(
      socket.unref(),
      4 * LIMITS.messageBytes,
      (line) => this.waiting.shift()?.(line),
      () => socket.destroy(),
    );
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const wake of this.waiting.splice(0)) wake();
    });
  }

  async ask<Answer>(question: string, argument: unknown = null): Promise<Answer> {
    if (this.socket.destroyed) throw new ProbeError("the server has ended");
    this.socket.write(`${JSON.stringify([question, argument])}\n`);
    const line = await within(this.timeoutMs, new Promise<string | undefined>((wake) => this.waiting.push(wake)));
    if (line === LATE) this.socket.destroy();
    if (typeof line !== "string") throw new ProbeError(`the server has ${line === LATE ? "hung" : "ended"}`);
    const { answer, error } = JSON.parse(line) as { answer: Answer; error?: string };
    if (error) throw new ProbeError(error);
    return answer;
  }
}
