import { rmSync, writeFileSync } from "node:fs";
import type {
  BlockCounts,
  BlockId,
  FieldRead,
  Launching,
  LineCoverage,
  Mutant,
  ServerCode,
  SourceHint,
  Surroundings,
} from "../../contracts/core/code.js";
import type { Context } from "../../contracts/core/context.js";
import { caught } from "../../contracts/core/outcome.js";
import type { Session, SessionOptions } from "../../contracts/core/session.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { HangWatch, kill, QUICK } from "./hangs.js";
import { mutantsIn, mutatedText, type PlacedMutant, surroundingsOf } from "./javascript/mutants.js";
import { JavaScriptReader } from "./javascript/reader.js";
import type { Script } from "./javascript/script.js";
import { switchableText, switchFor } from "./javascript/switching.js";
import { lineCoverage, startUpBlocks } from "./lines.js";
import type { CodeReader } from "./outline.js";
import { type Language, type Probe, ProbeError, ProbeFolder } from "./probe.js";
import type { Plan } from "./probes/plan.js";

export interface FoundCode {
  language: Language;
  entry: string;
  /** Positions are relative to it. */
  root: string;
  /** Switching needs `eval`. */
  canEval: boolean;
  reader: CodeReader;
}

export class InstrumentedCode implements ServerCode {
  readonly language: Language;
  private readonly hangs = new HangWatch();
  private readonly probes = new WeakMap<Session, Probe | undefined>();
  private readonly ranForRoots = new WeakMap<Session, [BlockId, number][]>();
  private readonly switchableScripts = new WeakMap<Session, Set<Script>>();
  private readonly switchableFiles = new Map<Script, string>();
  private readonly mutantsByScript = new Map<Script, Map<string, PlacedMutant>>();
  private readonly mutatedLaunches = new Map<string, ProbeFolder[]>();
  private readonly ranInCalls = new Set<BlockId>();
  /** Why some lines that ran may not have been seen. */
  private problem?: string;

  constructor(
    private readonly context: Context,
    private readonly found: FoundCode,
    private readonly ranAtStartUp: Set<BlockId>,
  ) {
    this.language = found.language;
  }

  measured<Given extends Launching>(context: Given): Given {
    const session = async (options?: SessionOptions): Promise<Session> => {
      const asked = performance.now();
      const started = await this.launch(context, this.folderFor({ measures: true }, options));
      this.hangs.learnFrom(started, performance.now() - asked);
      if (!this.probes.get(started)) this.problem = "a launch of the server did not load our instrument";
      const atStartUp = [...(await this.take(started))];
      // A server reads the roots that a scenario offers it while it starts up.
      const forRoots = options?.client?.roots ? atStartUp.filter(([block]) => !this.ranAtStartUp.has(block)) : [];
      this.ranForRoots.set(started, forRoots);
      return started;
    };
    return { ...context, session };
  }

  async ran(session: Session): Promise<BlockCounts> {
    const counts = new Map([...(this.ranForRoots.get(session) ?? []), ...(await this.take(session))]);
    this.ranForRoots.delete(session);
    for (const block of counts.keys()) this.ranInCalls.add(block);
    return counts;
  }

  hints(blocks?: Iterable<BlockId>): SourceHint[] {
    const all = this.found.reader.outlines().flatMap(({ hints }) => hints);
    const wanted = blocks && new Set(blocks);
    return wanted ? all.filter(({ block }) => wanted.has(block)) : all;
  }

  fieldsRead(blocks: BlockId[]): FieldRead[] {
    const wanted = new Set(blocks);
    return this.found.reader
      .outlines()
      .flatMap(({ fieldsRead = [] }) => fieldsRead.filter(({ block }) => wanted.has(block)));
  }

  /** The lines of these blocks, among all that a call could run. */
  lines(blocks: Iterable<BlockId>): LineCoverage | { reason: string } {
    const outlines = this.found.reader.outlines();
    const reason = this.problem ?? outlines.find(({ problem }) => problem)?.problem;
    if (reason) return { reason };
    const ran = new Set(blocks);
    // The package may be a thin shell around others.
    if (ran.size === 0) return { reason: "no call ran code of the server's own package; name its code with --source" };
    return lineCoverage(this.found.root, outlines, ran, startUpBlocks(outlines, this.ranAtStartUp, ran));
  }

  mutants(seed: number, blocks?: Iterable<BlockId>): Mutant[] {
    const wanted = blocks && new Set(blocks);
    const forStartUp = startUpBlocks(this.found.reader.outlines(), this.ranAtStartUp, this.ranInCalls);
    return this.scripts()
      .flatMap((script) => [...this.mutantsOf(script).values()])
      .filter(({ block }) => wanted?.has(block) ?? !forStartUp.has(block))
      .map(({ script: _script, scope: _scope, start: _start, ...mutant }) => ({
        mutant,
        rank: sha256(`${seed} ${mutant.id}`),
      }))
      .sort((one, other) => (one.rank < other.rank ? -1 : 1))
      .map(({ mutant }) => ({ ...mutant, isSwitchable: mutant.isSwitchable && this.found.canEval }));
  }

  switchable<Given extends Launching>(context: Given): Given {
    this.requireSandbox();
    const session = async (options?: SessionOptions): Promise<Session> => {
      const scripts = this.scripts();
      const replacements = Object.fromEntries(scripts.map((script) => [script.path, this.switchableFile(script)]));
      const started = await this.launch(context, this.folderFor({ replacements }, options));
      this.switchableScripts.set(started, new Set(scripts));
      this.hangs.guard(started, QUICK);
      return started;
    };
    return { ...context, session };
  }

  async switchTo(session: Session, mutant?: Mutant): Promise<boolean> {
    const placed = mutant && this.placed(mutant);
    const change = placed && { start: placed.start, end: placed.start + placed.from.length, text: placed.to };
    const active = placed && change ? switchFor(placed.script, placed.scope, change) : { scope: "", code: "" };
    // A file that was first seen after this launch has no switches in it.
    const probe =
      !placed || this.switchableScripts.get(session)?.has(placed.script) ? this.probes.get(session) : undefined;
    const asked = probe?.ask<boolean>("switchTo", active).catch(caught(ProbeError));
    if (asked && (await this.hangs.guarded("request", session, asked, QUICK)) === true) return true;
    kill(session.child);
    return false;
  }

  mutated<Given extends Launching>(context: Given, mutant: Mutant): Given {
    this.requireSandbox();
    const placed = this.placed(mutant);
    const folders: ProbeFolder[] = [];
    this.mutatedLaunches.set(mutant.id, folders);
    // A mutant in code that also runs at start-up can hang before the handshake, so that is watched too.
    const watchedStart = async (options?: SessionOptions): Promise<Session> => {
      const started = await this.context.ungreetedSession(options);
      const ready = started.greet().then(() => started.firstCatalog());
      await this.hangs.guarded("start", started, ready);
      return started;
    };
    const starting = this.runsAtStartUp(mutant) ? { session: watchedStart } : context;
    const session = async (options?: SessionOptions): Promise<Session> => {
      const replacement = this.written(mutatedText(placed));
      const folder = this.folderFor({ replacements: { [placed.script.path]: replacement } }, options);
      folders.push(folder);
      const started = await this.launch(starting, folder);
      // A thousand copies of a bundle would fill the disk.
      void started.child?.exited.then(() => rmSync(replacement, { force: true }));
      this.hangs.guard(started);
      return started;
    };
    return { ...context, session };
  }

  /** Loads each file as `mutated` would, with no change. A scenario that fails here would seem to catch any mutant. */
  unmutated<Given extends Launching>(context: Given): Given {
    const replacements = Object.fromEntries(this.scripts().map(({ path, text }) => [path, this.written(text)]));
    return { ...context, session: (options) => this.launch(context, this.folderFor({ replacements }, options)) };
  }

  runsAtStartUp({ block }: Mutant): boolean {
    return this.ranAtStartUp.has(block);
  }

  /** False if the server loads that file in a way that our hooks do not see, so that its launches ran unchanged. */
  wasPlanted(mutant: Mutant): boolean {
    return this.mutatedLaunches.get(mutant.id)?.some((folder) => folder.hasReplaced()) ?? false;
  }

  surroundingsOf(mutant: Mutant): Surroundings {
    return surroundingsOf(this.placed(mutant));
  }

  private folderFor(plan: Pick<Plan, "measures" | "replacements">, options?: SessionOptions): ProbeFolder {
    return new ProbeFolder(this.context, [this.language], { ...plan, entry: this.found.entry }, options);
  }

  private async launch(context: Launching, folder: ProbeFolder): Promise<Session> {
    const session = await context.session(folder.options);
    session.retire();
    // Listing the tools is part of start-up, or the declarations would count as lines run.
    await session.firstCatalog();
    const probe = folder.connect(session.child);
    this.probes.set(session, probe);
    await probe?.ask("hello").catch(caught(ProbeError));
    return session;
  }

  private async take(session: Session): Promise<BlockCounts> {
    const probe = this.probes.get(session);
    const counts = probe && (await this.found.reader.take(probe).catch(caught(ProbeError)));
    return counts instanceof Map ? counts : new Map();
  }

  private scripts(): Script[] {
    return this.found.reader instanceof JavaScriptReader ? this.found.reader.scripts() : [];
  }

  private mutantsOf(script: Script): Map<string, PlacedMutant> {
    const mutants = this.mutantsByScript.get(script) ?? new Map(mutantsIn(script).map((one) => [one.id, one]));
    this.mutantsByScript.set(script, mutants);
    return mutants;
  }

  private placed({ id }: Mutant): PlacedMutant {
    for (const mutants of this.mutantsByScript.values()) {
      const found = mutants.get(id);
      if (found) return found;
    }
    throw new Error(`${id} is no mutant of this server`);
  }

  private switchableFile(script: Script): string {
    const path = this.switchableFiles.get(script) ?? this.written(switchableText(script));
    this.switchableFiles.set(script, path);
    return path;
  }

  private written(text: string): string {
    const path = this.context.scratchPath("replacement.js");
    writeFileSync(path, text);
    return path;
  }

  /** A mutant may turn off the very test that keeps a tool from deleting real files. */
  private requireSandbox(): void {
    if (!this.context.settings.sandbox) throw new Error("mutants run only in the sandbox");
  }
}
