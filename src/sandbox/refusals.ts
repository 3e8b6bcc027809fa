import { fillPlaceholders } from "../../contracts/core/placeholders.js";
import type { Settings } from "../../contracts/core/settings.js";
import { relayAmong } from "../../engine/guess/relays.js";
import { WHY_NO_PROC } from "../driver/proc.js";

const LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])(:\d+)?$/;

/** Why the sandbox would not hold this server, or cannot work. Undefined if it can. */
export function whyNoSandbox({ url, launchedUrl, command = [], sandbox }: Settings): string | undefined {
  if (url) return "the sandbox cannot hold a server that is already running. Give its command too, after --";
  const relay = relayAmong(command);
  if (relay) return `the sandbox cannot hold a server that runs behind ${relay}. Give the server's own command`;
  if (WHY_NO_PROC) return `the sandbox cannot be used here: ${WHY_NO_PROC}`;
  if (launchedUrl && !LOOPBACK.test(URL.parse(fillPlaceholders(launchedUrl, { port: "1" }))?.origin ?? ""))
    return "in the sandbox, the URL must start with http://127.0.0.1 or http://localhost";
  return sandbox?.paths.includes("/") ? "sandbox.paths: name the folders that the server needs, not /" : undefined;
}
