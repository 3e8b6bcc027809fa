import type { Profiler } from "node:inspector";
import { dirname, resolve } from "node:path";
import type { BlockCounts } from "../../../contracts/core/code.js";
import { sortedBy } from "../../../contracts/core/lists.js";
import type { CodeReader, Outline } from "../outline.js";
import type { OwnFiles } from "../own-files.js";
import type { Probe } from "../probe.js";
import { fieldsReadIn } from "./fields.js";
import { hintsIn } from "./hints.js";
import { originsIn, sourceMapOf } from "./origins.js";
import { Script } from "./script.js";

interface Taken {
  file: string;
  scriptId: string;
  functions: Profiler.FunctionCoverage[];
}

/** With more syntax nodes on a line than this, on average, a file is minified. */
const MOST_NODES_A_LINE = 200;

/** Takes V8's block coverage, and reads each file that it names. */
export class JavaScriptReader implements CodeReader {
  private readonly files = new Map<string, { script?: Script; outline: Outline }>();
  /** Launches take turns, so that none counts the blocks of a file which another is still reading. */
  private reading: Promise<unknown> = Promise.resolve();

  constructor(private readonly own: OwnFiles) {}

  outlines(): Outline[] {
    return this.sorted().map(({ outline }) => outline);
  }

  /** Those that get mutants. In a minified one, most would be in its dependencies. */
  scripts(): Script[] {
    return this.sorted().flatMap(({ script, outline }) => (script?.sites.length && !outline.problem ? script : []));
  }

  async take(probe: Probe): Promise<BlockCounts> {
    // V8 names files in the order in which they were loaded, which for ES modules is a matter of chance.
    const taken = sortedBy(await probe.ask<Taken[]>("take", this.own.folders), ({ file }) => file);
    const readAll = (): Promise<void> => this.readLoaded(taken, probe);
    this.reading = this.reading.then(readAll, readAll);
    await this.reading;
    const counts: BlockCounts = new Map();
    for (const { file, functions } of taken) this.files.get(file)?.script?.count(functions, counts);
    return counts;
  }

  private sorted(): { script?: Script; outline: Outline }[] {
    return sortedBy([...this.files], ([path]) => path).map(([, file]) => file);
  }

  private async readLoaded(taken: Taken[], probe: Probe): Promise<void> {
    const scripts: (Script | undefined)[] = [];
    for (const { file, scriptId } of taken) {
      if (this.files.has(file) && !this.files.get(file)?.outline.importers) continue;
      scripts.push(await this.read(file, await probe.ask<string>("source", scriptId), true, probe));
    }
    // A file that is only imported when some tool is called is the server's code too. This list grows as it is walked.
    for (const script of scripts) {
      for (const { path: imported, ...place } of script?.imports ?? []) {
        const base = resolve(dirname(script?.path ?? ""), imported);
        const paths = /\.[cm]?js$/.test(base) ? [base] : [`${base}.js`, `${base}/index.js`];
        for (const path of paths.filter((one) => !this.files.has(one) && this.own.mayHold(one))) {
          const text = await probe.ask<string | null>("read", path);
          if (text !== null) scripts.push(await this.read(path, text, false, probe));
        }
        const outline = this.files.get(script?.path ?? "")?.outline as Outline;
        for (const path of paths) this.files.get(path)?.outline.importers?.push({ outline, ...place });
      }
    }
  }

  private async read(path: string, text: string, wasLoaded: boolean, probe: Probe): Promise<Script | undefined> {
    const known = this.files.get(path);
    if (known?.script?.text === text) {
      known.outline.importers = undefined;
      return undefined;
    }
    const name = this.own.nameOf(path);
    const importers = wasLoaded ? undefined : [];
    const map = await sourceMapOf(path, text, (file) => probe.ask("read", file));
    try {
      const script = new Script(path, name, text, originsIn(path, text, map, this.own));
      const lines = script.lines();
      const isMinified = script.sites.length > MOST_NODES_A_LINE * Math.max(lines.length, 5);
      const problem = isMinified ? `${name} is minified, and has no source map` : undefined;
      const outline = {
        functions: script.functions(),
        lines,
        hints: hintsIn(script),
        fieldsRead: fieldsReadIn(script),
        importers,
        problem,
      };
      this.files.set(path, { script, outline });
      return script;
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      // One that Node has not loaded may be no JavaScript at all.
      const problem = wasLoaded ? `${name} could not be parsed: ${error.message}` : undefined;
      this.files.set(path, { outline: { functions: [], lines: [], hints: [], importers, problem } });
      return undefined;
    }
  }
}
