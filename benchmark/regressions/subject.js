import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { answerOf } from "../../dist/contracts/core/answer.js";
import { caught, ServerFault } from "../../dist/contracts/core/outcome.js";
import { sha256 } from "../../dist/contracts/core/sha256.js";
import { withoutTimes } from "../../dist/engine/guess/times.js";
import { isRed, runScenarios } from "../../dist/engine/play/run-scenarios.js";
import { resolveConfig } from "../../dist/src/config/resolve.js";
import { loadScenarios } from "../../dist/src/config/scenarios.js";
import { recordScenarios } from "../../dist/src/record/record.js";
import { withServer } from "../../dist/src/record/with-server.js";
import { mutantsOf, mutated } from "./mutants.js";

const CACHE = fileURLToPath(new URL("../../.cache/regressions", import.meta.url));

/** A copy of one server's package, which can be changed and is only ever run in the sandbox. */
export class Subject {
  constructor(server) {
    this.server = server;
    const home = join(CACHE, server.name);
    const original = join(home, "node_modules", server.pinned.slice(0, server.pinned.lastIndexOf("@")));
    if (!existsSync(original)) {
      mkdirSync(home, { recursive: true });
      writeFileSync(join(home, "package.json"), "{}");
      execFileSync("npm", ["install", "--force", "--ignore-scripts", "--no-audit", "--no-fund", server.pinned], {
        cwd: home,
        stdio: "ignore",
      });
    }
    this.folder = join(realpathSync(home), "node_modules", "changed-copy");
    this.recording = join(home, "scenarios.json");
    this.verdicts = join(home, "visible");
    mkdirSync(this.verdicts, { recursive: true });
    rmSync(this.folder, { recursive: true, force: true });
    cpSync(original, this.folder, { recursive: true });
    const command = [process.execPath, join(this.folder, server.entry ?? "dist/index.js"), ...(server.args ?? [])];
    this.target = { command, env: server.env, cwd: home, sandbox: true, timeout: 30 };
  }

  async record(seed) {
    rmSync(this.recording, { force: true });
    return recordScenarios(await resolveConfig({ ...this.target, seed }), this.recording);
  }

  async running(work) {
    return withServer(await resolveConfig(this.target), {}, work);
  }

  /** What the use sees: each value or refusal, with no times, and with the ids that it returns numbered. */
  async transcript(context, env) {
    const session = await context.session({ fresh: true, env });
    const seen = [];
    const call = async (tool, args = {}) => {
      const { refused, value } = answerOf(await session.call(tool, args));
      seen.push(refused ? "refused" : value);
      return value;
    };
    try {
      const ids = (await this.server.use(call, session.child.launch.placeholders.scratch)) ?? [];
      return ids.reduce((text, id, index) => text.replaceAll(id, `#${index}`), withoutTimes(JSON.stringify(seen), ""));
    } catch (error) {
      return `failed: ${error.message}`;
    } finally {
      session.child.endInput();
      if (env) await session.child.exited;
      await session.close();
    }
  }

  /** Whether `scenario.answers` would fail. It stops at the first failure, and shrinks nothing. */
  async isRed(context) {
    this.scenarios ??= loadScenarios(this.recording).scenarios;
    const goesOn = (played) => played.every(({ wrong }) => !wrong);
    return (await runScenarios(context, this.scenarios, { stopsAtFailure: true, goesOn })).some(isRed);
  }

  /** Whether the use sees the change. That does not depend on the recorder, so the answer is kept for later runs. */
  async isVisible(context, mutant, sound) {
    const { file, start, to } = mutant;
    const path = join(
      this.verdicts,
      sha256(JSON.stringify([this.server.pinned, `${this.server.use}`, file, start, to])),
    );
    if (!existsSync(path)) {
      // A server that no longer starts needs no recording to be caught, so it does not count.
      const seen = await this.withMutant(mutant, () => this.transcript(context)).catch(caught(ServerFault));
      writeFileSync(path, String(!(seen instanceof ServerFault) && seen !== sound));
    }
    return readFileSync(path, "utf8") === "true";
  }

  /** The changes to code that the use runs in a function. No other could be seen, but by failing to start. */
  async mutants(context) {
    const folder = dirname(context.scratchPath("coverage"));
    await this.transcript(context, { NODE_V8_COVERAGE: folder });
    const scripts = readdirSync(folder).flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).result);
    const files = readdirSync(this.folder, { recursive: true }).filter((file) => this.server.files.test(file));
    return files.sort().flatMap((file) => {
      const path = join(this.folder, file);
      const functions = scripts.find(({ url }) => url === pathToFileURL(path).href)?.functions ?? [];
      const ranges = functions.slice(1).flatMap((one) => one.ranges);
      const isRun = ({ start }) =>
        ranges.findLast(({ startOffset, endOffset }) => startOffset <= start && start < endOffset)?.count > 0;
      const source = readFileSync(path, "utf8");
      return mutantsOf(source)
        .filter(isRun)
        .map((mutant) => ({ ...mutant, file, line: source.slice(0, mutant.start).split("\n").length }));
    });
  }

  async withMutant(mutant, work) {
    const path = join(this.folder, mutant.file);
    const source = readFileSync(path, "utf8");
    writeFileSync(path, mutated(source, mutant));
    try {
      return await work();
    } finally {
      writeFileSync(path, source);
    }
  }
}
