import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SANDBOX_SCRATCH } from "../../contracts/core/placeholders.js";

/** What separates a path from its flag, its neighbours in a list, or the rest of a shell line or a JSON value. */
const SEPARATORS = [/=/, /[=:,;]/, /["']/, /[\s=:,;"'<>|&()?]/];

function piecesOf(word: string): string[] {
  const urls = (word.match(/file:\/\/\/[^\s"']*/g) ?? []).flatMap((url) => {
    try {
      return fileURLToPath(url);
    } catch {
      return [];
    }
  });
  const withoutWebAddresses = word.replace(/\b(https?|wss?):\/\/\S*/g, "");
  return [word, ...urls, ...SEPARATORS.flatMap((separator) => withoutWebAddresses.split(separator))].filter(Boolean);
}

/** The paths that these words name, in order: those that exist, and those that could be made in a folder that does. */
export function namedPaths(words: string[], cwd: string): string[] {
  const paths = words.flatMap(piecesOf).flatMap((piece) => {
    const path = resolve(cwd, piece);
    return path === SANDBOX_SCRATCH || existsSync(path) || (piece.includes("/") && existsSync(dirname(path)))
      ? path
      : [];
  });
  return [...new Set(paths)];
}
