import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { TrafficReader } from "../../../contracts/core/context.js";
import { judged } from "../../../contracts/core/outcome.js";
import { isJsonRpc } from "../../../contracts/core/traffic.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { type StrayLine, strayLine, strayOutput } from "./stray-output.js";
import { fillGaps } from "./whole-traffic.js";

const lines: TrafficReader<StrayLine | "message"> = () => (arrival) => {
  if (arrival.session.http) return undefined;
  return isJsonRpc(arrival.message) ? "message" : strayLine(arrival);
};

function printsBefore(name: string, methods: string[], line: string): ReturnType<typeof onTheWire> {
  return onTheWire(name, ({ emit, fired }) => ({
    reply(_, { method }) {
      if (!methods.includes(String(method))) return;
      fired("stdout");
      emit(line);
    },
  }));
}

export const stdoutIsJsonRpc = defineCheck({
  id: "wire.stdout-is-jsonrpc",
  claim: "From start to end, stdout holds nothing but JSON-RPC messages, one to a line.",
  source: spec("2025-11-25", "basic/transports#stdio"),
  needs: ["stdio"],
  counts: "lines",
  phase: "traffic",
  reads: [lines],
  async run(context) {
    await context.observe(fillGaps);
    const all = context.read(lines);
    const stray = all.flatMap(({ value, shownBy }) => (value === "message" ? [] : [{ ...value, shownBy }]));
    return judged(all.length, strayOutput(stray));
  },
  controls: [
    printsBefore("banner-at-start", ["initialize", "server/discover"], "Server running on stdio"),
    printsBefore("log-inside-a-call", ["tools/call"], '{"level":"info","msg":"handling call"}'),
  ],
});
