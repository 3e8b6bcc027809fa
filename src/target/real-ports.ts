import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";
import { placeholdersIn, wordsOf } from "../../contracts/core/placeholders.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Settings } from "../../contracts/core/settings.js";

import { environmentFor } from "../driver/child.js";
import { followCommand } from "../driver/command-line.js";
import { realFiles, type Scratch } from "../driver/files.js";
import { httpConnection } from "../driver/http-connection.js";
import { httpRequest } from "../driver/http-exchange.js";
import { type Machine, thisMachine } from "../driver/machine.js";
import { connectSdkClient } from "../driver/sdk-client.js";
import { snapshotOf } from "../driver/snapshot.js";
import { stdioConnection } from "../driver/stdio-connection.js";
import { openTerminal } from "../driver/terminal.js";

/** A run gets these from `withPorts`, which brings the sandbox and the services that the settings ask for. */
export function realPorts(
  settings: Settings,
  scratch: Scratch,
  machine: Machine = thisMachine(settings, scratch),
  given = new Set<string>(),
): Ports {
  const { env, timeoutMs, launchedUrl = "" } = settings;
  return {
    async prepare(launch) {
      const placeholders = { ...launch.placeholders };
      if (placeholdersIn([...wordsOf(launch), launchedUrl]).includes("port"))
        placeholders.port ??= await freePort(machine, given);
      return machine.prepare({ ...launch, placeholders });
    },
    start: (launch) => machine.start(launch),
    snapshot({ sandbox, placeholders }, folders) {
      const own = sandbox?.writableAreas() ?? (placeholders?.scratch ? [{ folder: placeholders.scratch }] : []);
      const restore = snapshotOf([...own, ...folders.map((folder) => ({ folder }))]);
      return async () => restore();
    },
    listen: () => machine.listen(),
    isListening: (url) => isListening(machine, new URL(url)),
    connect: (endpoint) =>
      "child" in endpoint ? stdioConnection(endpoint.child) : httpConnection(endpoint, timeoutMs, machine.agent),
    http: (request) => httpRequest(request, timeoutMs, machine.agent),
    sdkClient: (era, connection) => connectSdkClient(era, connection, timeoutMs),
    commandLine: async (request, launch) => followCommand(await launch(request), timeoutMs),
    terminal: () => openTerminal(async (launch) => machine.start(await machine.prepare(launch)), settings),
    // Only a run with `--host` loads the adapters.
    host: async (request) => (await import("../hosts/open.js")).openHost(request, scratch.newFolder(), timeoutMs),
    files: realFiles(environmentFor(env).PATH ?? ""),
    load: (path) => import(pathToFileURL(path).href),
    newOwner: (source, exports) => source.adapt(exports),
    now: () => performance.now(),
  };
}

/** A port that was given out is free until its server has booted, so it is never given twice. */
export async function freePort(machine: Machine, given: Set<string>): Promise<string> {
  const listener = await machine.listen();
  const port = String((listener.address() as AddressInfo).port);
  await new Promise((closed) => listener.close(closed));
  if (given.has(port)) return freePort(machine, given);
  given.add(port);
  return port;
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}

async function isListening(machine: Machine, url: URL): Promise<boolean> {
  const socket = await machine.dial(url.hostname.replace(/^\[|\]$/g, ""), portOf(url)).catch(() => undefined);
  socket?.destroy();
  return socket !== undefined;
}
