import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import picomatch from "picomatch";
import { gateRows } from "./gate-rows.js";
import { initRows } from "./init-rows.js";
import { measure } from "./measure.js";
import { oracleRows } from "./oracle-rows.js";
import { recordRows } from "./record-rows.js";
import { SECTIONS } from "./table.js";

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const program = new Command("npm run bench --")
  .description("Times whole processes beside what one would run instead. It exits 1 only if a row cannot be measured.")
  .argument("[catalog]", "a real tools/list result (.json or .json.gz), for the row speed.real-catalog")
  .option("--only <glob>", "only these rows or sections (may repeat)", (glob, earlier = []) => [...earlier, glob])
  .option("--runs <n>", "timed runs of each command (default: 1 to 31, by row)", wholeNumber)
  .option("--earlier <folder>", "a built checkout of an earlier commit, for the row speed.controls")
  .option("--keep <folder>", "keep the inputs and what init wrote here, and use those that are there")
  .option("--list", "name the rows, and measure nothing")
  .parse();
const { only = ["*"], runs, list, earlier, keep } = program.opts();

const folder = keep ? resolve(keep) : mkdtempSync(join(tmpdir(), "crosscheck-bench-"));
if (keep) mkdirSync(folder, { recursive: true });
else process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

// Each row's id starts with its section. The first of its commands is ours.
const allRows = [
  ...oracleRows(folder),
  ...initRows(folder),
  ...gateRows(folder, program.args[0], earlier),
  ...recordRows(folder),
];
const matchers = only.map((glob) => picomatch([glob, `${glob}.*`]));
const unmatched = only.find((_, index) => !allRows.some(({ id }) => matchers[index](id)));
if (unmatched) program.error(`error: ${unmatched} matches no row; --list names them`, { exitCode: 2 });
const rows = allRows.filter(({ id }) => matchers.some((matches) => matches(id)));

if (list) {
  for (const { id, work } of rows) console.log(`${id.padEnd(30)}${work}`);
} else {
  const machine = `${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`;
  console.log(`Node ${process.version} on ${machine}.`);
  console.log(
    "Medians of interleaved runs, in wall time. CPU time includes the servers. Memory is the peak of our own process, without servers.",
  );
  for (const [name, section] of Object.entries(SECTIONS)) {
    await printSection(
      section,
      rows.filter(({ id }) => id.startsWith(`${name}.`)),
    );
  }
}

/** A Markdown table, a line at a time, since a row may take minutes. */
async function printSection({ headings, linesOf }, rows) {
  if (rows.length === 0) return;
  const printLine = (cells) => console.log(`| ${cells.join(" | ")} |`);
  const remarks = [];
  console.log();
  printLine(headings);
  printLine(headings.map(() => "---"));
  for (const row of rows) {
    try {
      const results = await measure(await row.commands(), runs ?? row.runs, folder);
      for (const cells of linesOf(row, results)) printLine(cells);
    } catch (error) {
      remarks.push(`${row.id} was not measured: ${error.message}`);
      process.exitCode = 1;
    }
  }
  for (const remark of remarks) console.log(`\n${remark}`);
}
