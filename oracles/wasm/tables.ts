import type { Binary } from "../binary.js";
import type { ByteSource } from "../byte-source.js";
import { readLayouts } from "./layout.js";

export function readBinaries(source: ByteSource): Binary[] {
  const refuse = (): never => {
    throw source.error("unsupported-container", "is a WebAssembly file, of which only the custom sections are read");
  };
  const tables = { libraries: refuse, imports: refuse, exports: refuse, globals: refuse, codeSymbols: refuse };
  return readLayouts(source).map((layout) => ({ ...layout, ...tables }));
}
