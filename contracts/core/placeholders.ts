import type { Launch } from "./process.js";
import type { Settings } from "./settings.js";

/** The values of one launch, by name: `scratch`, `port` if it asks for one, and `port:NAME` for each service. */
export type Placeholders = Record<string, string>;

/** `${scratch}` in the sandbox, where every launch has its own folder at one path. */
export const SANDBOX_SCRATCH = "/scratch";

const PLACEHOLDER = /\$\{(scratch|port(?::[^{}]*)?)\}/g;

/** A placeholder without a value stays as it is. */
export function fillPlaceholders(text: string, values: Placeholders = {}): string {
  return text.replace(PLACEHOLDER, (written, name: string) => values[name] ?? written);
}

/** The reverse for services' ports, where one follows a colon as in a URL. */
export function withPortPlaceholders(text: string, servicePorts: Placeholders = {}): string {
  const nameOf = (port: string): string | undefined =>
    Object.keys(servicePorts).find((name) => servicePorts[name] === port);
  return text.replace(/(?<=:)\d+/g, (port) => (nameOf(port) ? `\${${nameOf(port)}}` : port));
}

export function placeholdersIn(texts: string[]): string[] {
  return texts.flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name = ""]) => name));
}

export function wordsOf({ command = [], env = {} }: Partial<Pick<Launch, "command" | "env">>): string[] {
  return [...command, ...Object.values(env)];
}

export function filledLaunch(launch: Launch): Launch {
  const fill = (text: string): string => fillPlaceholders(text, launch.placeholders);
  const env = Object.entries(launch.env).map(([name, value]) => [name, fill(value)]);
  return { ...launch, command: launch.command.map(fill), env: Object.fromEntries(env) };
}

/** Whether each launch begins without what earlier ones wrote. */
export function startsFresh(settings: Pick<Settings, "sandbox" | "command" | "env">): boolean {
  return settings.sandbox !== undefined || placeholdersIn(wordsOf(settings)).includes("scratch");
}
