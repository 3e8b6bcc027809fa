import type { BlockCounts, SourceHint } from "../../contracts/core/code.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { CodeReader, Outline, OutlinedFunction } from "./outline.js";
import type { OwnFiles } from "./own-files.js";
import type { Probe } from "./probe.js";

/** As probes/outline.py gives it. A function is known by its first line. */
interface PythonOutline {
  functions: { name: string; first: number; parent: number | null; lines: number[] }[];
  hints: (Omit<SourceHint, "block"> & { line: number })[];
  imports: string[];
}

/** Each line of a function is a block. */
export class PythonReader implements CodeReader {
  private readonly files = new Map<string, Outline>();
  private readonly blocks = new Set<string>();
  /** Launches take turns, so that none counts the lines of a file which another is still outlining. */
  private reading: Promise<unknown> = Promise.resolve();

  constructor(private readonly own: OwnFiles) {}

  outlines(): Outline[] {
    return [...this.files.keys()].sort().map((file) => this.files.get(file) as Outline);
  }

  async take(probe: Probe): Promise<BlockCounts> {
    const taken = await probe.ask<{ file: string; lines: [number, number][] }[]>("take", this.own.folders);
    const readAll = async (): Promise<void> => {
      for (const { file } of taken) await this.read(file, probe);
    };
    this.reading = this.reading.then(readAll, readAll);
    await this.reading;
    const ran = taken.flatMap(({ file, lines }) => lines.map((place) => blockId(this.own.nameOf(file), ...place)));
    return new Map(ran.filter((block) => this.blocks.has(block)).map((block) => [block, 1]));
  }

  private async read(path: string, probe: Probe): Promise<void> {
    if (this.files.has(path) || !this.own.mayHold(path) || !this.own.has(path)) return;
    const found = await probe.ask<PythonOutline>("outline", path);
    const outline = outlineOf(this.own.nameOf(path), found);
    this.files.set(path, outline);
    for (const block of outline.functions.flatMap(({ blocks }) => blocks)) this.blocks.add(block);
    for (const imported of found.imports) await this.read(imported, probe);
  }
}

function blockId(file: string, first: number, line: number): string {
  return `${file}:${first}:${line}`;
}

function outlineOf(file: string, { functions, hints }: PythonOutline): Outline {
  const byFirstLine = new Map<number | null, OutlinedFunction>();
  for (const { name, first, parent, lines } of functions) {
    const blocks = lines.map((line) => blockId(file, first, line));
    const onSameLine = byFirstLine.get(first);
    if (onSameLine) onSameLine.blocks.push(...blocks);
    else byFirstLine.set(first, { name, file, line: first, blocks, parent: byFirstLine.get(parent) });
  }
  const places = functions.flatMap(({ first, lines }) =>
    lines.map((line) => ({ line, id: blockId(file, first, line) })),
  );
  const byLine = groupBy(places, ({ line }) => String(line));
  return {
    functions: [...byFirstLine.values()],
    lines: [...byLine].map(([line, found]) => ({ file, line: Number(line), blocks: found.map(({ id }) => id) })),
    hints: hints
      .toSorted((one, other) => one.line - other.line)
      .flatMap(({ line, ...hint }) => {
        const block = byLine.get(String(line))?.[0]?.id;
        return block ? { ...hint, block } : [];
      }),
  };
}
