import { expect, test } from "vitest";
import { compareElfExports } from "./elf-exports.js";
import { findingsOf } from "./rows.js";

function compareExports(subject, truth, reported, globals = []) {
  const { compared, mistakes } = compareElfExports(truth, reported, globals);
  return { compared, findings: findingsOf(subject, mistakes) };
}

const HIGH = 0xffff_ffff_8100_0011n;
const row = (name, value, size = 8n) => ({ name, value, size, nameIsUtf8: true });
const truth = [row("f", 0x10n), row("f", 0x20n), row("high", HIGH), { ...row("\ufffd", 0x30n), nameIsUtf8: false }];
const right = [
  { name: null, address: 48, size: 8 },
  { name: "high", address: "0xFFFFFFFF81000011", size: "8" },
  { name: "f", address: "32", size: 8n },
  { name: "f", address: 0x10n, size: "0x8" },
];
const withRow = (index, changes) => right.with(index, { ...right[index], ...changes });

test("accepts any order and any spelling of an integer, with sizes or without", () => {
  expect(compareExports("s", truth, right)).toEqual({ compared: 4, findings: [] });
  const withoutSizes = right.map(({ name, address }) => ({ name, address }));
  expect(compareExports("s", truth, withoutSizes).findings).toEqual([]);
});

test("accepts names alone, right rows given twice, optional rows and the globals of .symtab", () => {
  const findings = (reported, more = [], globals = []) =>
    compareExports("s", [...truth, ...more], reported, globals).findings.map(({ code }) => code);
  expect(findings([{ name: "f" }, { name: "high" }, { name: null }])).toEqual([]);
  expect(findings([{ name: "f" }, { name: null }])).toEqual(["missing-export"]);
  expect(findings([...right, ...right])).toEqual([]);
  const main = { name: "main", address: 64n, size: 8 };
  for (const known of [[[{ ...row("main", 64n), optional: true }]], [[], [main]]]) {
    expect([right, [...right, main]].flatMap((rows) => findings(rows, ...known))).toEqual([]);
    expect(findings([...right, { ...main, address: 65 }], ...known)).toEqual(["wrong-export"]);
  }
});

test.each([
  ["one version of two", right.slice(0, 3)],
  ["one version twice", withRow(2, { address: 0x10 })],
  ["a wrong row beside the right one", [...right, { ...right[1], address: 1 }]],
  ["an invented row", [...right, { name: "g", address: 1, size: 8 }]],
  ["an address that a double rounded", withRow(1, { address: Number(HIGH) })],
  ["hex digits without 0x", withRow(3, { address: "10" })],
  ["a wrong size", withRow(3, { size: 9 })],
  ["a size that only one row lacks", withRow(3, { size: undefined })],
  ["an address in a list", withRow(3, { address: [16] })],
  ["an address with text before it", withRow(3, { address: "at 0x10" })],
  ["an address with text after it", withRow(3, { address: "0x10 <f>" })],
  ["an address that is no integer", withRow(3, { address: null })],
])("finds %s", (_, reported) => {
  expect(compareExports("s", truth, reported).findings).toHaveLength(1);
});

test("compares nothing where nothing is exported, and an empty string is not 0", () => {
  expect(compareExports("s", [], [])).toEqual({ compared: 0, findings: [] });
  expect(compareExports("s", [row("f", 0n)], [{ name: "f", address: "" }]).findings).toHaveLength(1);
});

test("a finding fails, and gives both sides", () => {
  const message = "the file has f (0x10), and the server leaves it out";
  expect(compareExports("s", [row("f", 16n)], []).findings).toEqual([
    { code: "missing-export", subject: "s", signature: "f", message, expected: "0x10" },
  ]);
});

const identities = (truth, reported) =>
  compareExports("s", truth, reported).findings.map(({ code, signature }) => `${code} ${signature}`);

test("each wrong name is a finding of its own", () => {
  expect(new Set(identities(truth, [])).size).toBe(3);
  const reported = [...withRow(1, { size: 9 }).slice(1), { name: "g", address: 1, size: 8 }];
  expect(identities(truth, reported)).toEqual([
    "wrong-export high",
    "invented-export g",
    "missing-export a name that is not UTF-8",
  ]);
});

test("past the limit one finding stands for the rest, and changes when they do", () => {
  const many = Array.from({ length: 500 }, (_, index) => row(`f${index}`, 16n));
  const but = (name) => identities(many, [{ name, address: 16 }]);
  expect(but("f400")).toHaveLength(21);
  expect(but("f400")).toEqual(but("f400"));
  expect(but("f400").slice(0, 20)).toEqual(but("f401").slice(0, 20));
  expect(but("f400").at(-1)).not.toBe(but("f401").at(-1));
});

test("a server that lists no weak symbol only warns, and one that lists some must list all", () => {
  const weak = ["a", "b"].map((name) => ({ ...row(name, 16n), binding: "weak" }));
  const file = [row("f", 16n), ...weak, { ...row("stdout", 16n), version: { needed: true } }];
  const listing = (...names) => names.map((name) => ({ name, address: 16 }));
  expect(compareExports("s", file, listing("f")).findings).toMatchObject([
    { code: "no-weak-exports", severity: "warn" },
  ]);
  expect(identities(file, listing("f", "a"))).toEqual(["missing-export b"]);
  expect(identities(file, [])).toHaveLength(4);
});
