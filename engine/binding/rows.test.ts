import { expect, test } from "vitest";
import { bounded } from "../../contracts/core/bounded.js";
import { LATE } from "../../contracts/core/time.js";
import { toToolReply } from "../../contracts/core/tool-reply.js";
import { bytesInDump, looseRows } from "../../oracles/listing/index.js";
import { guessFileField, guessList, handleInProse, isDemangled, saysCut } from "../guess/binary-replies.js";
import { guessToolRole, runsItsFile, speaksOfBinaries } from "../guess/binary-tools.js";
import { filledIn } from "./arguments.js";
import { rowsIn, topOf } from "./rows.js";

const reply = (text) => toToolReply({ result: { content: [{ type: "text", text }] }, exchange: {} });

test.each([
  [
    { rows: "/by/*/*", fields: { name: ".", library: "../#" } },
    '{"by":{"a.dll":["f"]}}',
    [{ name: "f", library: "a.dll" }],
  ],
  [{ rows: "/*", fields: { name: "n" } }, '{"n":"alone"}', [{ name: "alone" }]],
  [{ rows: "/*", fields: { name: "n" } }, '{"n":"a"}\n{"n":"b"}', [{ name: "a" }, { name: "b" }]],
  [{ rows: "/rows/*", fields: { name: "n" } }, '{"n":"file","rows":[{"n":"a"}]}', [{ name: "a" }]],
  [{ line: "{text}" }, "```text\na\n```", [{ text: "a" }]],
  [
    { line: "{address}: {...} {name}", hex: ["address"] },
    "at: the name\n40a: FUNC GLOBAL f",
    [{ address: "0x40a", name: "f" }],
  ],
  [{ line: '{offset} "{text}"' }, '12 "[a] b, "c""', [{ offset: "12", text: '[a] b, "c"' }]],
  [{ line: "- {name}", under: "Exports" }, "Imports (1):\n- f\nExports (1):\n- g", [{ name: "g" }]],
])("%j", (layout, text, rows) => expect(rowsIn(layout, reply(text))).toEqual(rows));

test("a placeholder takes the form that the tool wants, and is never rounded", () => {
  const call = { tool: "t", args: { a: "{address:number}", b: ["pd {length} @ {address}"], c: "{cursor}" } };
  expect(filledIn(call, { address: "0x10", length: 4 })).toEqual({ a: 16, b: ["pd 4 @ 0x10"] });
  expect(() => filledIn(call, { address: "0xffffffff81000001", length: 4 })).toThrow(/cannot hold/);
});

test.each([
  ["run_binary", "", true],
  ["get_output", "Executes the program and returns what it prints.", true],
  ["load", "Loads a file into GDB.", true],
  ["run_analysis", "Runs binary analysis.", false],
  ["get_debug_info", "Reads it without executing the file.", false],
])("%s, %j, runs its file: %s", (name, description, runs) => expect(runsItsFile({ name, description })).toBe(runs));

test.each(["a", "4", " ", "-", "0x1 ", "a(", '"', "the "])("every reader ends on %j repeated", (piece) => {
  const line = piece.repeat(4000 / piece.length);
  const readAll = (text): void => {
    rowsIn({ line: "{address} {...} {name}" }, reply(text));
    topOf(reply(text));
    bytesInDump(text, 8);
    for (const read of [looseRows, guessFileField, handleInProse, isDemangled, saysCut]) read(text);
    guessList([text]);
    guessToolRole({ name: text, description: text });
    speaksOfBinaries([{ name: text, description: text }]);
  };
  expect(bounded(5000, () => [line.repeat(50), `${line}\n`.repeat(20)].forEach(readAll))).not.toBe(LATE);
});
