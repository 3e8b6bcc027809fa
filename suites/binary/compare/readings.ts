import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import type { Binary } from "../../../oracles/binary.js";
import type { Comparison } from "./match-rows.js";
import { findingsOf, integerIn } from "./rows.js";

/** One way to take a server's answer: as being about this binary, with its addresses counted so. */
export interface Reading {
  binary: Binary;
  /** The virtual address that a reported one stands for. Undefined for whatever is no integer. */
  addressOf(reported: unknown): bigint | undefined;
}

/** An answer may be about any one slice of a universal file, or all. In PE it may give RVAs, if it does so throughout. */
export function readingsOf(slices: [Binary, ...Binary[]]): Reading[] {
  const [first] = slices;
  const whole: Binary = {
    ...first,
    sections: slices.flatMap(({ sections }) => sections),
    imports: () => slices.flatMap((slice) => slice.imports()),
    exports: () => slices.flatMap((slice) => slice.exports()),
    globals: () => slices.flatMap((slice) => slice.globals()),
    codeSymbols: () => slices.flatMap((slice) => slice.codeSymbols()),
  };
  return (slices.length > 1 ? [...slices, whole] : slices).flatMap((binary) =>
    [...new Set([0n, binary.imageBase])].map((base) => ({
      binary,
      addressOf(reported: unknown): bigint | undefined {
        const address = integerIn(reported);
        return address === undefined ? undefined : address + base;
      },
    })),
  );
}

/** The comparison with the smallest share of mistakes. It stops at one with none. */
export function kindest<Option>(options: Option[], compare: (option: Option) => Comparison): Comparison {
  const shareOf = ({ compared, mistakes }: Comparison): number => mistakes.length && mistakes.length / compared;
  let best: Comparison | undefined;
  for (const option of options) {
    const comparison = compare(option);
    if (!best || shareOf(comparison) < shareOf(best)) best = comparison;
    if (best.mistakes.length === 0) break;
  }
  return best ?? { compared: 0, mistakes: [] };
}

export function judgeReadings(
  subject: string,
  slices: [Binary, ...Binary[]],
  compare: (reading: Reading) => Comparison,
): Outcome {
  const { compared, mistakes } = kindest(readingsOf(slices), compare);
  return judged(compared, findingsOf(subject, mistakes));
}

/** Tools may take off the `_` that Mach-O puts before every name. */
export function spellingsOf({ container }: Binary, name: string): string[] {
  return container === "macho" && name.startsWith("_") ? [name, name.slice(1)] : [name];
}
