import { homedir } from "node:os";
import { UsageError } from "../usage-error.js";
import type { Config } from "./config.js";

const REFERENCE = /\$\{env:(\w+)\}/g;
const FOLDER = /\$\{(home|project)\}/g;

export function referenceTo(variable: string): string {
  return `\${env:${variable}}`;
}

export function mapValues(
  map: Record<string, string> | undefined,
  change: (text: string) => string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(map ?? {}).map(([name, text]) => [name, change(text)]));
}

/** Reads our own environment, and remembers what it read so that it can be masked. */
export class Variables {
  readonly used: Record<string, string> = {};

  constructor(private readonly environment: NodeJS.ProcessEnv = process.env) {}

  read(name: string, origin: string): string {
    const value = this.environment[name];
    if (value === undefined) throw new UsageError(`${origin}: needs the variable ${name}, which is not set here`);
    this.used[name] = value;
    return value;
  }

  filledIn(config: Config, origin: string): Config {
    const folders = { home: homedir(), project: config.cwd ?? process.cwd() };
    const fill = (text: string): string =>
      text
        .replace(FOLDER, (_, name: keyof typeof folders) => folders[name])
        .replace(REFERENCE, (_, name: string) => this.read(name, origin));
    const services = Object.entries(config.services ?? {}).map(([name, { command, env, reset }]) => [
      name,
      { command: command.map(fill), env: mapValues(env, fill), reset: reset?.map(fill) },
    ]);
    return {
      ...config,
      command: config.command?.map(fill),
      url: config.url && fill(config.url),
      env: mapValues(config.env, fill),
      headers: mapValues(config.headers, fill),
      services: config.services && Object.fromEntries(services),
    };
  }
}
