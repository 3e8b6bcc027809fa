import { expect, test } from "vitest";
import { matches } from "../../engine/play/match.js";
import { answerOf } from "./answer.js";
import { parseExactJson, withLongIntegersQuoted } from "./exact-json.js";
import { toToolReply, withExactIntegers } from "./tool-reply.js";

const HIGH = "18446744071578845472";

test("only an integer that a double may round becomes a bigint", () => {
  const text = `[${HIGH}, -${HIGH}, 9007199254740991, 9007199254740993, 1.${HIGH}, 1e300, "\\" ${HIGH}", "\\\\", ${HIGH}]`;
  const high = BigInt(HIGH);
  expect(parseExactJson(text)).toEqual([
    ...[high, -high, 2 ** 53 - 1, 2n ** 53n + 1n, Number(`1.${HIGH}`), 1e300],
    ...[`" ${HIGH}`, "\\", high],
  ]);
  expect(parseExactJson(`[${HIGH}`)).toBeUndefined();
});

test("prose keeps its digits as they are", () => {
  expect(withLongIntegersQuoted(`main is at ${HIGH}`)).toBe(`main is at ${HIGH}`);
});

test("a scenario holds the exact integer, and a number that it was written with still matches", () => {
  const received = `{"result":{"content":[],"structuredContent":{"address":${HIGH}}}}`;
  const { value } = answerOf({ ...JSON.parse(received), exchange: { received } });
  const expectations = [HIGH, Number(HIGH), { $any: "integer" }, HIGH.replace(/2$/, "3")];
  expect(expectations.map((address) => matches({ address }, value))).toEqual([true, true, true, false]);
});

test.each([
  ["as the whole text", { content: [{ type: "text", text: HIGH }] }, (id) => id],
  ["in JSON text", { structuredContent: { result: `{"id":${HIGH}}` } }, (id) => ({ result: { $json: { id } } })],
  [
    "in JSON after prose",
    { content: [{ type: "text", text: `Made [{"id":${HIGH}}]` }] },
    (id) => ({ $lines: ["Made ", [{ id }]] }),
  ],
])("an integer %s is exact too", (_, result, expecting) => {
  const { value } = answerOf({ result });
  expect([HIGH, HIGH.replace(/2$/, "3")].map((id) => matches(expecting(id), value))).toEqual([true, false]);
});

test("the exact result of a task is the one inside it", () => {
  const received = `{"result":{"taskId":"1","result":{"structuredContent":{"address":${HIGH}}}}}`;
  const { value } = answerOf({ result: JSON.parse(received).result.result, exchange: { received } });
  expect(value).toEqual({ address: HIGH });
});

test("a binding reads the exact integer from the structured value and from the text", () => {
  const json = `{"address":${HIGH}}`;
  const received = `{"result":{"content":[${JSON.stringify({ type: "text", text: json })}],"structuredContent":${json}}}`;
  const { structured, text } = withExactIntegers(toToolReply({ ...JSON.parse(received), exchange: { received } }));
  expect([structured.address, JSON.parse(text).address]).toEqual([BigInt(HIGH), HIGH]);
});
