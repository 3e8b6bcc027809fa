// Records real servers with no samples, and prints the share of seeded one-token mutants that each recording catches.
//   npm run bench:regressions -- [--count 50] [--seed 1] [--visible] [SERVER...]
// With --visible, only the mutants that a separate use of the server can see are counted.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { groupBy, sum } from "../../dist/contracts/core/lists.js";
import { CACHE, configOf, KINDS, SERVERS } from "./servers.js";
import { visibleMutants } from "./visible.js";

const COMMAND = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

const { values, positionals } = parseArgs({
  options: {
    count: { type: "string", default: "50" },
    seed: { type: "string", default: "1" },
    visible: { type: "boolean" },
  },
  allowPositionals: true,
});
const [count, seed] = [Number(values.count), Number(values.seed)];
const known = SERVERS.filter(({ use }) => use || !values.visible);
if (
  positionals.some((name) => !known.some((server) => server.name === name)) ||
  !(count > 0) ||
  !Number.isInteger(seed)
) {
  console.error(`usage: [--count N] [--seed N] [--visible] [${known.map(({ name }) => name).join("|")}]...`);
  process.exit(2);
}

/** Runs the command as a user would, and returns its JSON if it wrote any. */
function crosscheck(cwd, name, ...args) {
  const flags = ["--config", "config.json", "--json", `${name}.json`];
  const { stdout, stderr } = spawnSync(process.execPath, [COMMAND, name, ...flags, ...args], { cwd, encoding: "utf8" });
  writeFileSync(join(cwd, `${name}.txt`), stdout + stderr);
  return existsSync(join(cwd, `${name}.json`))
    ? JSON.parse(readFileSync(join(cwd, `${name}.json`), "utf8"))
    : undefined;
}

async function measure(server) {
  let cwd = mkdtempSync(join(tmpdir(), "crosscheck-benchmark-"));
  writeFileSync(join(cwd, "config.json"), JSON.stringify({ ...configOf(server), seed, scenarios: "scenarios.json" }));
  try {
    const recording = crosscheck(cwd, "record");
    // As in CI, the recording is replayed at another path than it was made at.
    renameSync(cwd, `${cwd}-checkout`);
    cwd += "-checkout";
    const report =
      recording?.written &&
      (values.visible
        ? await visibleMutants(server, join(cwd, "config.json"), count)
        : crosscheck(cwd, "controls", "--mutants", `${count}`, "--verbose"));
    if (!report)
      console.error(`${server.name} was not measured and counts as 0%; see ${join(CACHE, server.name, "last")}`);
    const verdicts = groupBy(report?.mutants ?? [], ({ verdict }) => verdict);
    const [caught, survived, notRun] = ["caught", "survived", "not-run"].map((one) => verdicts.get(one)?.length ?? 0);
    const { tools = { recorded: 0, listed: 0 }, steps = 0, coverage } = recording ?? {};
    return { ...server, tools, steps, lines: coverage?.lines ?? { run: 0, total: 0 }, caught, survived, notRun };
  } finally {
    // The recording and the survivors stay, for reading.
    rmSync(join(CACHE, server.name, "last"), { recursive: true, force: true });
    cpSync(cwd, join(CACHE, server.name, "last"), { recursive: true });
    rmSync(cwd, { recursive: true });
  }
}

/** In percent. Each kind of server weighs as much as it does on npm. */
function shares(results) {
  const byKind = [...groupBy(results, ({ kind }) => kind)];
  const weighed = (shareOf) => {
    const parts = byKind.map(([kind, some]) => (KINDS[kind] * sum(some.map((one) => shareOf(one) || 0))) / some.length);
    return Math.floor((100 * sum(parts)) / sum(byKind.map(([kind]) => KINDS[kind])));
  };
  return {
    "tools %": weighed(({ tools }) => tools.recorded / tools.listed),
    "lines %": weighed(({ lines }) => lines.run / lines.total),
    "caught %": weighed(({ caught, survived, notRun }) => caught / (caught + survived + notRun)),
  };
}

const results = [];
for (const server of known.filter(({ name }) => positionals.length === 0 || positionals.includes(name)))
  results.push(await measure(server));

const rows = results.map((result) => {
  const { name, tools, steps, caught, survived, notRun } = result;
  return [name, { tools: `${tools.recorded}/${tools.listed}`, steps, caught, survived, notRun, ...shares([result]) }];
});
const groups = Object.entries({
  "tuned on": results.filter(({ heldOut }) => !heldOut),
  "held out": results.filter(({ heldOut }) => heldOut),
  all: results,
}).flatMap(([title, some]) => (some.length > 1 ? [[title, shares(some)]] : []));
console.table(Object.fromEntries([...rows, ...groups]));
