import { basename } from "node:path";
import type { Child } from "../../contracts/core/process.js";

/** These only pass messages on: the server behind one is no descendant of ours, and may not see our files. */
const RELAYS = ["docker", "podman", "podman-remote", "nerdctl", "kubectl", "ssh", "docker-compose"];
const PREFIXES = ["env", "sudo", "doas", "exec", "nice", "nohup", "timeout", "sh", "bash", "zsh"];

/** The relay that a command starts with, if any. */
export function relayIn([program = ""]: string[]): string | undefined {
  return RELAYS.find((name) => name === basename(program));
}

/** Also finds one behind `env`, `sudo` or `sh -c`. A later argument may only name one, as in `node server.js ssh`. */
export function relayAmong(command: string[]): string | undefined {
  const words = command.flatMap((word, index) =>
    /^-\w*c$/.test(command[index - 1] ?? "") ? word.trim().split(/\s+/) : word,
  );
  const isPrefix = (word: string): boolean => PREFIXES.includes(basename(word)) || /^(-|\d|\w+=)/.test(word);
  return relayIn(words.filter((word) => !isPrefix(word)));
}

/** Also finds one that a launcher has started. */
export function relayOf(child: Child): string | undefined {
  return relayIn(child.launch.command) ?? relayIn([child.server()?.name ?? ""]);
}

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

/** Why a path of ours may mean nothing to a server. */
export function whyFilesAreNotShared({ url, command = [] }: { url?: string; command?: string[] }): string | undefined {
  const host = url && new URL(url).hostname;
  if (host && !LOOPBACK.test(host)) return `a server at ${host} does not share this machine's files`;
  const client = relayIn(command);
  return client ? `a server behind ${client} may not share this machine's files` : undefined;
}
