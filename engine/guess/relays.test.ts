import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { row } from "../../fixtures/test-support/gate.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { runGate } from "../../src/index.js";
import { relayAmong, whyFilesAreNotShared } from "./relays.js";

test("behind podman-remote a leak check skips, since it sees only the client", async () => {
  const [node, script] = smallServer("serve();");
  const client = join(scratchFolder(), "podman-remote");
  symlinkSync(node, client);
  const id = "lifecycle.no-leak-after-eof";
  const result = row(await runGate({ command: [client, script], only: [id] }), id);
  expect([result.status, result.reason]).toEqual(["skip", "podman-remote hides the server's processes"]);
});

test.each([
  [["sudo", "-E", "docker", "run"], "docker"],
  [["sh", "-c", "A=1 ssh host"], "ssh"],
  [["node", "server.js", "ssh"], undefined],
])("%j runs behind %s", (command, relay) => expect(relayAmong(command)).toBe(relay));

test.each([
  [{ url: "http://localhost:1/mcp" }, true],
  [{ url: "https://h.test/mcp" }, false],
  [{ command: ["docker", "run"] }, false],
])("%j shares our files: %s", (target, shares) => expect(whyFilesAreNotShared(target) === undefined).toBe(shares));
