import { once } from "node:events";
import { cp, realpath, rm } from "node:fs/promises";
import type { Agent } from "node:http";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { Ports } from "../../contracts/core/ports.js";
import type { Settings } from "../../contracts/core/settings.js";
import { UsageError } from "../usage-error.js";
import { startChild } from "./child.js";
import type { Scratch } from "./files.js";

/** Where launches run: on this machine as it is, or in the sandbox. Its `prepare` provides only `${scratch}`. */
export interface Machine extends Pick<Ports, "prepare" | "start" | "listen"> {
  dial(host: string, port: number): Promise<Socket>;
  /** Makes HTTP requests go through `dial`. */
  agent?: Agent;
}

async function listenOnLoopback(): Promise<Server> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

export async function dial(host: string, port: number): Promise<Socket> {
  const socket = connect({ host, port });
  await once(socket, "connect");
  return socket;
}

async function copyFixture(fixture: string, folder: string): Promise<void> {
  const asItIs = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
  await cp(await realpath(fixture), folder, asItIs).catch(({ message }: Error) => {
    throw new UsageError(`the fixture cannot be copied: ${message}`);
  });
}

/** A prepared launch may be started again beside itself. Its files go when the last of these has ended. */
export class Users<Key> {
  private readonly counts = new Map<Key, number>();

  add(key: Key): void {
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  /** True if that was the last one. */
  remove(key: Key): boolean {
    const left = (this.counts.get(key) ?? 0) - 1;
    if (left > 0) this.counts.set(key, left);
    return left <= 0 && this.counts.delete(key);
  }
}

export function thisMachine({ fixture, sandbox }: Pick<Settings, "fixture" | "sandbox">, scratch: Scratch): Machine {
  const folders = new Set<string | undefined>();
  const users = new Users<string | undefined>();
  return {
    async prepare(launch) {
      const folder = scratch.newFolder();
      if (fixture) await copyFixture(fixture, folder);
      folders.add(folder);
      return { ...launch, placeholders: { ...launch.placeholders, scratch: folder } };
    },
    start(launch) {
      if (sandbox) throw new Error("under --sandbox, the ports must come from withPorts");
      const folder = launch.placeholders?.scratch;
      users.add(folder);
      // What cannot be removed now goes with the run's folder.
      const release = (): void =>
        void (
          users.remove(folder) &&
          folder &&
          folders.delete(folder) &&
          rm(folder, { recursive: true }).catch(() => {})
        );
      return startChild(launch, scratch.root, { release });
    },
    listen: listenOnLoopback,
    dial,
  };
}
