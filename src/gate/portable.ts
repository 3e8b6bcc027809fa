import { homedir } from "node:os";
import { replacer } from "../../contracts/core/wording.js";
import { isCommonName, ownNames } from "../sandbox/identity.js";
import type { TargetSetup } from "../target/target.js";

/**
 * Takes this machine out of a text that a baseline will hold: its folders and ports, its name and its user's.
 * `stored` is the baseline that the text will be compared with, as JSON.
 */
export function portableFor({ settings, ports }: TargetSetup, stored?: string): (text: string) => string {
  const { cwd = process.cwd() } = settings;
  const servicePorts = Object.entries(ports.servicePorts ?? {}).map(([name, port]): [string, string] => [
    port,
    `\${${name}}`,
  ]);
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
  return replacer([
    ...folders.filter(([folder]) => folder.lastIndexOf("/") !== 0),
    ...servicePorts,
    ...names.filter(isMeant),
  ]);
}
