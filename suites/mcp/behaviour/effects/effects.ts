import { homedir } from "node:os";
import type { NetworkAttempts, WrittenFile } from "../../../../contracts/core/process.js";
import { guessFileRole } from "../../../../engine/guess/file-role.js";

/** Something that a server did outside its replies. */
export interface Effect {
  kind: "file" | "network";
  /** A path, a host's name, or one of the two places below. */
  place: string;
  /** What became of a file. */
  change?: "made" | "grew" | "changed" | "deleted";
}

export const OUTSIDE_ADDRESS = "an address outside this machine";
export const CLOSED_PORT = "a closed port of this machine";

export function fileEffects(before: Map<string, WrittenFile>, after: Map<string, WrittenFile>): Effect[] {
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => guessFileRole(path).value !== "runtime",
  );
  return paths.sort().flatMap((place): Effect[] => {
    const [old, now] = [before.get(place), after.get(place)];
    if (old?.digest === now?.digest) return [];
    if (!now || now.digest === "deleted") return [{ kind: "file", place, change: "deleted" }];
    const growth = now.addedBytes - (old?.addedBytes ?? 0);
    // An empty file, such as a lock, has no content.
    if (!old && now.isNew) return growth > 0 ? [{ kind: "file", place, change: "made" }] : [];
    return [{ kind: "file", place, change: growth > 0 ? "grew" : "changed" }];
  });
}

export function networkEffects({ hosts, outsideAddress, closedPort }: NetworkAttempts): Effect[] {
  const places = [...hosts.toSorted(), outsideAddress && OUTSIDE_ADDRESS, closedPort && CLOSED_PORT];
  return places.flatMap((place) => (place ? { kind: "network", place } : []));
}

export function isGrowth({ change }: Effect): boolean {
  return change === "made" || change === "grew";
}

export function looksLikeLog(effect: Effect): boolean {
  const { value, sure } = guessFileRole(effect.place);
  return effect.kind === "file" && value === "log" && (sure !== "unsure" || isGrowth(effect));
}

/** A path from the server's folder, or from the home folder. SQLite's journal stands for its database. */
export function shortPlace(effect: Effect, cwd: string): string {
  const place = effect.place.replace(/(\.\w+)-(wal|journal)$/, "$1");
  if (place.startsWith(`${cwd}/`)) return place.slice(cwd.length + 1);
  return place.startsWith(`${homedir()}/`) ? `~${place.slice(homedir().length)}` : place;
}

/** The same for two names that differ only in a counter, a time or a random part. */
export function withoutNumbers(place: string): string {
  return place.replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-z])[a-z]*\d[0-9a-z]*/gi, "*");
}
