// What a user waits for: `init` once, and then the gate that it wrote on each commit.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gate, npmServer, ours, program, tenfold } from "./commands.js";
import { run } from "./measure.js";

const CONFIG = "crosscheck.config.json";
const FILESYSTEM = npmServer("filesystem", "served");
const TOOLS_PER_KIND = 5;
const SCENARIOS = ["--only", "scenario"];

/** A folder in which `init` runs for one server. */
function project(cwd, ...args) {
  const init = {
    ...ours("init", ...args),
    cwd,
    prepare() {
      rmSync(cwd, { recursive: true, force: true });
      mkdirSync(join(cwd, "served"), { recursive: true });
    },
  };
  async function writtenGate(...flags) {
    if (!existsSync(join(cwd, CONFIG))) await run(init);
    return { ...gate("--config", CONFIG, ...flags), cwd };
  }
  return { cwd, init, writtenGate };
}

export function initRows(folder) {
  const filesystem = project(join(folder, "init-filesystem"), "--", ...FILESYSTEM);
  const bare = { label: "A bare client", argv: program("bare-client.js", ...FILESYSTEM), cwd: filesystem.cwd };
  const gateRow = (id, work, mostRatio, ...flags) => ({
    id,
    work,
    mostRatio,
    runs: 5,
    commands: async () => [await filesystem.writtenGate(...flags), bare],
  });
  const wrapper = (tools) =>
    project(
      join(folder, `init-api-${tools}`),
      ...["--env", "API_KEY=made-up-key-0123456789", "--", ...program("api-server.js", tools / TOOLS_PER_KIND)],
    );
  return [
    gateRow("speed.whole-gate", "The whole gate after `init`, on server-filesystem", 30),
    gateRow("speed.scenarios", "Its scenarios alone", 6, ...SCENARIOS),
    { id: "launches.init-filesystem", work: "`init` on server-filesystem", runs: 0, commands: () => [filesystem.init] },
    tenfold("api-init", "`init` on an API wrapper with 10 and 100 tools", 10, 0, (tools) => wrapper(tools).init),
    tenfold("api-replay", "Their scenarios", 10, 3, (tools) => wrapper(tools).writtenGate(...SCENARIOS)),
    tenfold("api-gate", "Their whole gates", 10, 0, (tools) => wrapper(tools).writtenGate()),
  ];
}
