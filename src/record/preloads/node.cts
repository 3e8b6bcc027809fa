// Node loads this before a server that `record` replays. It makes this machine look like a busy one on another day.
import Module = require("node:module");
import os = require("node:os");

const { name = "other", aheadMs = 0, gainMs = 0 } = JSON.parse(process.env.CROSSCHECK_SURROUNDINGS ?? "{}");

// The clocks gain on every reading, so that no duration stays at 0 ms.
let gained = 0;
const gain = (): number => (gained += gainMs);

const RealDate = Date;
const now = (): number => RealDate.now() + aheadMs + gain();
globalThis.Date = new Proxy(RealDate, {
  construct: (real, given, target) => Reflect.construct(real, given.length > 0 ? given : [now()], target),
  apply: () => new RealDate(now()).toString(),
  get: (real, key) => (key === "now" ? now : Reflect.get(real, key)),
});

const [realNow, realUptime, realNanoseconds] = [
  performance.now.bind(performance),
  process.uptime,
  process.hrtime.bigint,
];
performance.now = () => realNow() + gain();
process.uptime = () => realUptime() + gain() / 1000;
const bigint = (): bigint => realNanoseconds() + BigInt(gain()) * 1_000_000n;
function hrtime([seconds, nanoseconds]: [number, number] = [0, 0]): [number, number] {
  const since = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
  return [Number(since / 1_000_000_000n), Number(since % 1_000_000_000n)];
}
process.hrtime = Object.assign(hrtime, { bigint });

// The smaller figures are the same in most runs, but not in all.
const realUsage = process.memoryUsage;
const moreUsed = (): NodeJS.MemoryUsage =>
  Object.fromEntries(Object.entries(realUsage()).map(([kind, bytes]) => [kind, bytes + 2 ** 21])) as never;
process.memoryUsage = Object.assign(moreUsed, { rss: realUsage.rss });

const real = { ...os };
Object.assign(os, {
  release: () => `${name.length}.0.0-${name}`,
  version: () => `#1 ${name}`,
  totalmem: () => real.totalmem() * name.length,
  availableParallelism: () => real.availableParallelism() + 1,
  cpus: () => [...real.cpus(), ...real.cpus().slice(0, 1)].map((cpu) => ({ ...cpu, model: name })),
  userInfo: () => ({ ...real.userInfo(), uid: real.userInfo().uid + 1, gid: real.userInfo().gid + 1 }),
});
Module.syncBuiltinESMExports();
