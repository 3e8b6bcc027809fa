import { resolve } from "node:path";
import { gate, input, node, npmServer, ours, program, tenfold } from "./commands.js";
import { programPath } from "./measure.js";

const EVERYTHING = npmServer("everything", "stdio");
// One of these tools fetches a URL, and the other waits for 10 s.
const DENIED = ["gzip-file-as-resource", "trigger-long-running-operation"].flatMap((name) => ["--deny-tool", name]);
const CONTROLS = ["controls", ...DENIED, "--", ...EVERYTHING];
const UNTIMED = ["--skip", "startup"];
const SLOW_START = ["--env", `NODE_OPTIONS=--require ${JSON.stringify(programPath("slow-start.cjs"))}`];

const onEverything = (...args) => gate(...args, ...DENIED, "--", ...EVERYTHING);
const catalogFamily = (catalog) => gate("--only", "catalog", "--", ...program("replay-server.js", catalog));

const catalogRow = (id, work, makeCatalog) => ({
  id,
  work,
  mostRatio: 0.25,
  runs: 5,
  async commands() {
    const catalog = await makeCatalog();
    const argv = program("sdk-client.js", ...program("replay-server.js", catalog));
    return [catalogFamily(catalog), { label: "The 1.x SDK client", argv }];
  },
});

const launchesRow = (name, work, command, mostLaunches) => ({
  id: `launches.${name}`,
  work,
  mostLaunches,
  runs: 0,
  commands: () => [command],
});

const memoryRow = (tools, megabytes, underMB) => ({
  id: `memory.${tools}-replies`,
  work: `${tools} × ${megabytes} MB`,
  underMB,
  runs: 0,
  commands: () => [gate("--", ...program("large-replies.js", tools, megabytes))],
});

export function gateRows(folder, realCatalog, earlierBuild) {
  return [
    catalogRow("speed.catalog", "`catalog` on 120 generated tools, 2 MB", () => input(folder, "tools", 120)),
    realCatalog &&
      catalogRow("speed.real-catalog", "`catalog` on the given catalog", () =>
        input(folder, "given", 1, resolve(realCatalog)),
      ),
    {
      id: "speed.everything",
      work: "The gate on server-everything, without `startup`",
      mostRatio: 4,
      runs: 5,
      commands: () => [
        onEverything(...UNTIMED),
        { label: "A bare client", argv: program("bare-client.js", ...EVERYTHING) },
      ],
    },
    earlierBuild && {
      id: "speed.controls",
      work: "`controls` on server-everything",
      mostRatio: 0.5,
      runs: 0,
      commands: () => [
        ours(...CONTROLS),
        // A fault may survive there.
        {
          label: "The earlier build",
          argv: node(resolve(earlierBuild, "dist/src/cli/main.js"), ...CONTROLS),
          exitCodes: [0, 1],
        },
      ],
    },
    {
      id: "speed.sandbox",
      work: "The gate on the reference server, in the sandbox",
      mostRatio: 1.2,
      runs: 1,
      commands: () => [gate("--sandbox"), { ...gate(), label: "The same outside" }],
    },
    launchesRow("generic", "server-everything", onEverything()),
    launchesRow("generic-untimed", "The same, without `startup`", onEverything(...UNTIMED)),
    launchesRow("controls", "`controls` on server-everything", ours(...CONTROLS)),
    launchesRow("rea", "The reference server", gate()),
    launchesRow("rea-untimed", "The same, without `startup`", gate(...UNTIMED)),
    launchesRow("rea-slow", "The same, when each start takes 2 s more", gate(...UNTIMED, ...SLOW_START), 45),
    memoryRow(50, 4, 400),
    memoryRow(1, 32, 600),
    tenfold("tools", "`catalog` on 120 and 1,200 tools", 120, 3, async (size) =>
      catalogFamily(await input(folder, "tools", size)),
    ),
    tenfold("sandbox", "`--sandbox` on a folder of 2,000 and 20,000 files", 2000, 3, async (size) =>
      gate("--sandbox", "--only", "lifecycle", "--", ...npmServer("filesystem", await input(folder, "files", size))),
    ),
  ].filter(Boolean);
}
