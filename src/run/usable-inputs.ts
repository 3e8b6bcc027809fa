import type { Settings } from "../../contracts/core/settings.js";
import { OracleError } from "../../oracles/error.js";
import { namesFiles, realInputs, realRustInputs, UnusableInput } from "../../suites/binary/inputs/inputs.js";
import { UsageError } from "../usage-error.js";

/** Refuses an `--elf`, `--binary`, `--symbol` or `--rust` that no oracle can judge by, before anything is launched. */
export function requireUsableInputs(settings: Settings): void {
  try {
    const inputs = namesFiles(settings) || settings.symbols.length > 0 ? realInputs(settings) : [];
    // Tables are read on first use, and a fault in them must show now.
    for (const slice of inputs.flatMap(({ slices }) => slices).filter(({ container }) => container !== "wasm")) {
      for (const read of [slice.libraries, slice.imports, slice.exports]) read();
    }
    if (settings.rust.length > 0) realRustInputs(settings);
  } catch (error) {
    throw error instanceof OracleError || error instanceof UnusableInput ? new UsageError(error.message) : error;
  }
}
