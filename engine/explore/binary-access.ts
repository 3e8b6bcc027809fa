// Which servers and tools get real binaries.
import type { Named } from "../../contracts/core/session.js";
import { speaksOfBinaries } from "../guess/binary-tools.js";
import { type CallTarget, isReadOnly, listedTools, mayCall } from "./tool-access.js";

export const NOT_ABOUT_BINARIES = "no tool speaks of binaries, and --binary names none";

const speaks = new WeakMap<Named[], boolean>();

export function isAboutBinaries(target: Pick<CallTarget, "settings" | "server">): boolean {
  const { elf, binary, rust } = target.settings;
  const { tools } = target.server.catalog;
  if (!speaks.has(tools)) speaks.set(tools, speaksOfBinaries(listedTools(target)));
  return elf.length + binary.length + rust.length > 0 || speaks.get(tools) === true;
}

/** Outside the sandbox a tool that writes could spoil the file, so `--allow-tool` is not enough. */
export function mayGetBinaries(tool: Named, target: CallTarget): boolean {
  return mayCall(tool, target) && (target.settings.sandbox !== undefined || isReadOnly(tool.name, target));
}
