import { createContext, Script } from "node:vm";
import { LATE } from "./time.js";

const sandbox = createContext({});
const runner = new Script("work()");

/**
 * Runs synchronous work that can be repeated, for about `ms` of CPU time. Nothing else can stop a regular expression
 * that backtracks. The clock that stops it is the wall's, so work that a busy machine starved gets a longer turn.
 */
export function bounded<Result>(ms: number, work: () => Result): Result | typeof LATE {
  for (let timeout = ms; ; timeout *= 2) {
    const before = process.cpuUsage();
    sandbox.work = work;
    try {
      return runner.runInContext(sandbox, { timeout });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    }
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 >= ms / 2) return LATE;
  }
}
