const text = async (server, tool, args) => (await server.call(tool, args)).text;
const json = async (server, tool, args) => JSON.parse(await text(server, tool, args));
const placed = (rows) => rows.map(({ name, at, bytes }) => ({ name, address: at, size: bytes }));

export default {
  command: ["node", "binutils-server.mjs"],
  binding: {
    // Only an x86-64 machine's objdump reads PE files.
    containers: { symbols: process.arch === "x64" ? ["elf", "pe"] : ["elf"] },
    disassemblers: {
      objdump: (server, { path, symbol }) => text(server, "show_code", { file: path, name: symbol }),
    },
    symbols: async (server, { path, container }) =>
      placed(await json(server, "list_exports", { file: path, pe: container === "pe" })),
    sections: async (server, { path }) => placed(await json(server, "list_sections", { file: path })),
    functions: async (server, { path }) => placed(await json(server, "list_functions", { file: path })),
    imports: async (server, { path }) => (await json(server, "list_imports", { file: path })).map((name) => ({ name })),
    strings: (server, { path }) => json(server, "list_strings", { file: path }),
    calls: (server, { path, symbol }) => json(server, "list_calls", { file: path, name: symbol }),
    readBytes: (server, { path, address, length }) =>
      text(server, "read_bytes", { file: path, at: address, count: length }),
    async fileInfo(server, { path }) {
      const handle = await text(server, "open_file", { file: path });
      const size = await text(server, "file_size", { handle });
      await server.call("close_file", { handle });
      return { size };
    },
    resources: {
      file: {
        open: (server, { path }) => text(server, "open_file", { file: path }),
        use: (server, handle) => server.call("file_size", { handle }),
        close: (server, handle) => server.call("close_file", { handle }),
      },
    },
    tools: {
      objdump: ["show_code"],
      symbols: ["list_exports"],
      file: ["open_file", "file_size", "close_file"],
    },
  },
};
