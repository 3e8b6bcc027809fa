import type { Binary, CodeSymbol, Export } from "../binary.js";
import type { ByteSource } from "../byte-source.js";
import { SECTION_FLAG } from "./constants.js";
import { ElfFile } from "./elf-file.js";
import { readHeaders } from "./headers.js";
import { readLayouts } from "./layout.js";
import { isMappingSymbol, isPlaced } from "./symbol.js";

export function readBinaries(source: ByteSource): Binary[] {
  const headers = readHeaders(source);
  const elf = new ElfFile(source, headers);
  return readLayouts(source, headers).map((layout) => ({
    ...layout,
    libraries: () => elf.libraries(),
    imports: () => elf.imports(),
    exports: () =>
      elf.exports().map(
        ({ name, value, size, version, optional }): Export => ({
          name,
          address: value,
          size: Number(size),
          version: version?.name ?? undefined,
          optional,
        }),
      ),
    globals: () => elf.globals(),
    codeSymbols: () => codeSymbols(elf),
  }));
}

function codeSymbols(elf: ElfFile): CodeSymbol[] {
  return [...elf.symbols()].flatMap((symbol) => {
    const { name, address, value, size, type, section } = symbol;
    const isData = (type === "object" || type === "tls") && !(section && section.flags & SECTION_FLAG.executable);
    if (!symbol.defined || isData || isMappingSymbol(symbol)) return [];
    const isSized = (type === "function" || type === "ifunc") && isPlaced(symbol);
    return { name, address, value, size: isSized ? size : undefined };
  });
}
