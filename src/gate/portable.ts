import { homedir } from "node:os";
import type { Settings } from "../../contracts/core/settings.js";
import { replacer } from "../baseline/names.js";
import { isCommonName, ownNames } from "../sandbox/identity.js";

/**
 * Takes this machine out of a text that a baseline will hold: its folders, its name and its user's.
 * `stored` is the baseline that the text will be compared with, as JSON.
 */
export function portableFor({ cwd = process.cwd() }: Settings, stored?: string): (text: string) => string {
  const folders: [string, string][] = [
    [homedir(), "<home>"],
    [cwd, "<cwd>"],
  ];
  const names = Object.entries(ownNames()).flatMap(([kind, all]) =>
    all.map((name): [string, string] => [name, `<${kind}>`]),
  );
  // Our name may also be a word of the catalog, and the baseline may come from another user. It shows which was meant.
  const isMeant = ([name, placeholder]: [string, string]): boolean =>
    stored === undefined
      ? !isCommonName(name)
      : stored.includes(placeholder) && replacer([[name, ""]])(stored) === stored;
  // A folder such as /app or /tmp says nothing of this machine, and may be meant as it stands.
  return replacer([...folders.filter(([folder]) => folder.lastIndexOf("/") !== 0), ...names.filter(isMeant)]);
}
