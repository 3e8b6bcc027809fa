import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { gateInMemory, json, refusal, text, tool } from "../../fixtures/test-support/servers.js";
import { renderStepSummary } from "../../src/report/github.js";
import { renderHtml } from "../../src/report/html.js";
import { renderTerminal } from "../../src/report/terminal.js";

/** Replays one recorded scenario, whose nth step gets the nth reply. */
function replay(expectations, replies, more = {}) {
  const steps = expectations.map((expectation, n) => ({ call: "ask", args: { n }, ...expectation }));
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(
    path,
    JSON.stringify({ formatVersion: 2, scenarios: { one: { about: "ask", recorded: true, steps } } }),
  );
  return gateInMemory({ tools: { ask: tool({}, ({ n }) => replies[n]) } }, ["scenario"], {
    scenarios: [path],
    ...more,
  });
}

const waysIn = ({ checks }) =>
  checks[0].answerChanges[0].ways.map(
    ({ count, how, example }) => `${count} ${how}: ${example.before} > ${example.after}`,
  );

test.each([
  [
    { a: 1, b: "x", c: 2 },
    json({ a: 2, b: 5 }),
    ["1 another value at /a: 1 > 2", "1 another type at /b: x > 5", "1 nothing at /c: 2 > undefined"],
  ],
  [[{ n: 1 }, { n: 2 }], json([{ n: 7 }, { n: 8 }]), ["1 another value at /*/n: 1 > 7"]],
  [[1, 2, 3], json([1, 3]), ["1 fewer items: 2 > undefined"]],
  [{ $unordered: [1, 2] }, json([2, 9, 1]), ["1 more items: undefined > 9"]],
  [[1, 2], json([2, 1]), ["1 another order: [1, 2] > [2, 1]"]],
  [{ $lines: ["a", "b", "c"] }, text("a\nB\nc"), ["1 other text: b > B"]],
  [{ $like: "took <number> ms" }, text("took long"), ["1 other text: took <number> ms > took long"]],
  ["a.txt", text("No matches found"), ["1 now empty: a.txt > No matches found"]],
  ["a.txt", refusal("down"), ["1 now refused: a.txt > down"]],
  ["a.txt", text("Error: fetch failed"), ["1 now refused: a.txt > Error: fetch failed"]],
  [
    { a: 1 },
    json({ a: 2, hash: "x" }),
    ["1 another value at /a: 1 > 2", "1 a new field: /hash: undefined > undefined"],
  ],
])("%j, answered with %j, is summed up as %j", async (expected, reply, ways) => {
  expect(waysIn(await replay([{ expect: expected }], [reply]))).toEqual(ways);
});

test("a rewording of every answer does not hide the one answer that is also wrong", async () => {
  const prices = [1, 2, 3, 4, 5, 6];
  const report = await replay(
    prices.map((price) => ({ expect: `Cost: ${price}` })),
    prices.map((price) => text(`Price: ${price === 5 ? "NaN" : price}`)),
  );
  expect(waysIn(report)).toEqual(["5 other text: Cost: 1 > Price: 1", "1 other text: Cost: 5 > Price: NaN"]);
});

test("the advice asks for the tool's name only where an update would demand it", async () => {
  const adviceFor = async (reply) => (await replay([{ expect: "a" }], [reply])).checks[0].findings[0].advice;
  expect(await adviceFor(refusal("down"))).toContain("--update-scenarios --tool NAME");
  expect(await adviceFor(text("b"))).not.toContain("--tool");
});

test("the page marks the words that changed", async () => {
  const page = renderHtml(await replay([{ expect: "2 kg to Oslo" }], [text("2 kg for Oslo")]));
  expect(page).toMatch(/- 2 kg <mark>to<\/mark> Oslo.*\+ 2 kg <mark>for<\/mark> Oslo/s);
});

test("every format has the summary, with the server's text as text and no part of a secret", async () => {
  const secret = `made-up-${"0123456789".repeat(9)}`;
  const long = `${"word ".repeat(30)}${secret}`;
  const report = await replay([{ expect: `${long} old` }], [text(`${long} <b>\u001b`)], { env: { API_KEY: secret } });
  for (const shown of [
    renderTerminal(report),
    renderHtml(report).replace(/<\/?mark>/g, ""),
    renderStepSummary(report),
  ]) {
    expect(shown).toMatch(/ask: 1 of 1 answer.*1 × other text.*- …[word ]+\*\*\* old/s);
    for (const raw of ["0123456789", "\u001b"]) expect(shown).not.toContain(raw);
  }
  expect(renderHtml(report) + renderStepSummary(report)).not.toContain("*** <b>");
});
