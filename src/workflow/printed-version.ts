import { execFileSync } from "node:child_process";
import { orNothing } from "../driver/proc.js";

const VERSION_MS = 10_000;

/** What a program prints for `--version`. Empty if it is missing or fails. */
export function printedVersion(program: string, cwd: string): string {
  const options = { cwd, encoding: "utf8", stdio: "pipe", timeout: VERSION_MS } as const;
  return orNothing(() => execFileSync(program, ["--version"], options)) ?? "";
}
