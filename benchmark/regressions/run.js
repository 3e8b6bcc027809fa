// Plants one-token changes in real servers, and prints the share that a recording of the unchanged server catches.
//   npm run bench:regressions -- [--count 50] [--seed 1] [SERVER...]
import { parseArgs } from "node:util";
import { Random } from "../../dist/engine/explore/random.js";
import { SERVERS } from "./servers.js";
import { Subject } from "./subject.js";

const { values, positionals } = parseArgs({
  options: { count: { type: "string", default: "50" }, seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const [count, seed] = [Number(values.count), Number(values.seed)];
const unknown = positionals.find((name) => !SERVERS.some((server) => server.name === name));
if (unknown || !(count > 0) || !Number.isInteger(seed)) {
  console.error(`usage: [--count N] [--seed N] [${SERVERS.map(({ name }) => name).join("|")}]...`);
  process.exit(2);
}

async function measure(server) {
  const subject = new Subject(server);
  const { steps, bytes } = await subject.record(seed);
  const row = { steps, KiB: Math.round(bytes / 1024), planted: 0, visible: 0, caught: 0 };
  await subject.running(async (context) => {
    const [sound, again] = [await subject.transcript(context), await subject.transcript(context)];
    if (sound !== again || sound.startsWith("failed")) throw new Error(`the use of ${server.name} does not repeat`);
    if (await subject.isRed(context)) throw new Error(`a false red: the unchanged ${server.name} fails its recording`);
    const random = new Random(seed);
    const shuffled = (await subject.mutants(context))
      .map((mutant) => ({ ...mutant, place: random.fraction() }))
      .sort((one, other) => one.place - other.place);
    if (shuffled.length === 0) throw new Error(`the use of ${server.name} runs no code that could be changed`);
    for (const mutant of shuffled) {
      if (row.visible === count) break;
      row.planted++;
      if (!(await subject.isVisible(context, mutant, sound))) continue;
      row.visible++;
      if (await subject.withMutant(mutant, () => subject.isRed(context))) row.caught++;
      else
        console.log(`missed in ${server.name}: ${mutant.file}:${mutant.line} "${mutant.from}" became "${mutant.to}"`);
    }
  });
  return row;
}

const withShare = (row) => ({ ...row, "%": Math.round((100 * row.caught) / row.visible) });
const table = {};
const totals = {};
for (const server of SERVERS.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
  const row = await measure(server);
  const group = server.heldOut ? "all held out" : "all tuned on";
  table[server.name] = withShare(row);
  totals[group] = withShare(
    Object.fromEntries(["planted", "visible", "caught"].map((key) => [key, row[key] + (totals[group]?.[key] ?? 0)])),
  );
}
console.table({ ...table, ...totals });
