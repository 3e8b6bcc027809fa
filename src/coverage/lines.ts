import type { BlockId, LineCoverage } from "../../contracts/core/code.js";
import { groupBy, sum } from "../../contracts/core/lists.js";
import type { ImportPlace, Outline, OutlinedFunction } from "./outline.js";

const MOST_UNREACHED = 20;

/**
 * The blocks that ran at start-up and in no call, all those of a function that only start-up entered, and all those of a
 * file that only such a block would load, as it may another transport.
 */
export function startUpBlocks(outlines: Outline[], atStartUp: Set<BlockId>, inCalls: Set<BlockId>): Set<BlockId> {
  const found = new Set<BlockId>();
  for (const { blocks } of outlines.flatMap(({ functions }) => functions)) {
    const isForStartUp = blocks.some((block) => atStartUp.has(block)) && !blocks.some((block) => inCalls.has(block));
    for (const block of blocks) if (isForStartUp || (atStartUp.has(block) && !inCalls.has(block))) found.add(block);
  }
  const mayLoad = new Set(outlines.filter(({ importers }) => !importers));
  // The set grows as it is walked.
  for (const loading of mayLoad) {
    // An import at the top of a loaded file has had its turn.
    const isStillToRun = ({ block, isInFunction }: ImportPlace): boolean =>
      block ? !found.has(block) : isInFunction || loading.importers !== undefined;
    for (const one of outlines)
      if (one.importers?.some((place) => place.outline === loading && isStillToRun(place))) mayLoad.add(one);
  }
  for (const { functions } of outlines.filter((one) => !mayLoad.has(one)))
    for (const block of functions.flatMap(({ blocks }) => blocks)) found.add(block);
  return found;
}

/** A line has run if the first block on it has, as `if (a) return;` has even where `a` never held. */
export function lineCoverage(
  root: string,
  outlines: Outline[],
  ran: Set<BlockId>,
  leftOut: Set<BlockId>,
): LineCoverage {
  const lines = outlines.flatMap((outline) =>
    outline.lines.flatMap(({ file, line, blocks }) => {
      const block = blocks.find((one) => !leftOut.has(one));
      return block ? { file, line, block } : [];
    }),
  );
  const files = [...groupBy(lines, ({ file }) => file)]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([file, found]) => {
      // A bundler may copy one source into several files.
      const run = new Set(found.filter(({ block }) => ran.has(block)).map(({ line }) => line));
      const all = [...new Set(found.map(({ line }) => line))].sort((one, other) => one - other);
      return { file, run: all.filter((line) => run.has(line)), missed: all.filter((line) => !run.has(line)) };
    });
  const run = sum(files.map((file) => file.run.length));
  const total = run + sum(files.map(({ missed }) => missed.length));
  const linesByBlock = groupBy(lines, ({ block }) => block);
  const functions = outlines.flatMap((outline) => outline.functions);
  const wasEntered = ({ blocks }: OutlinedFunction): boolean => blocks.some((one) => ran.has(one) || leftOut.has(one));
  const unreached = largestUnreached(functions, wasEntered, (block) => linesByBlock.get(block)?.length ?? 0);
  return { run, total, root, files, unreached };
}

/** The lines of a function inside an unreached one count for the outer one. */
function largestUnreached(
  functions: OutlinedFunction[],
  wasEntered: (one: OutlinedFunction) => boolean,
  linesOf: (block: BlockId) => number,
): LineCoverage["unreached"] {
  const sizes = new Map<OutlinedFunction, number>();
  for (const one of functions.filter((each) => !wasEntered(each))) {
    let outermost = one;
    while (outermost.parent?.blocks.length && !wasEntered(outermost.parent)) outermost = outermost.parent;
    sizes.set(outermost, (sizes.get(outermost) ?? 0) + sum(one.blocks.map(linesOf)));
  }
  return [...sizes]
    .map(([{ name, file, line }, lines]) => ({ name, file, line, lines }))
    .filter(({ lines }) => lines > 0)
    .sort((one, other) => other.lines - one.lines)
    .slice(0, MOST_UNREACHED);
}
