import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { json, refusal, text } from "../../fixtures/test-support/small-server.mjs";
import { judgeStep } from "../play/judge-step.js";
import { warningsOf } from "../play/warnings.js";
import { learnExpectations } from "./expectations.js";
import { LocalTimes } from "./local-times.js";

const NOW = Date.parse("2027-03-10T14:25:30Z");
const CHECKED_OUT = Date.parse("2026-11-05T07:08:09Z");
const localTimes = (clockWasMoved) =>
  new LocalTimes({ present: [NOW, NOW + 20_000], fileTimes: [CHECKED_OUT], clockWasMoved });
const answer = (reply) =>
  answerOf({ result: reply?.content ? reply : typeof reply === "string" ? text(reply) : json(reply) });

/** Each of `steps` lists what the runs of one call of the same tool gave. */
function learn(steps, { clockWasMoved = true, masks = {}, variables = [] } = {}) {
  const samples = steps.map((replies) => ({
    step: { call: "ask" },
    runs: replies.map((reply) => ({ answer: answer(reply), variables })),
  }));
  return learnExpectations(samples, masks, localTimes(clockWasMoved)).map(({ expectation }) => expectation);
}
const held = (replies, options) => learn([replies], options)[0].expect;
const thrice = (reply) => [reply, reply, reply];
const passes = (expectation, reply) => !judgeStep({ call: "ask", ...expectation }, {}, answer(reply), new Map());

test("a text that is sent as a JSON string is held", () => {
  const [expectation] = learn([thrice('"red, green"')]);
  expect(['"red, green"', '"red, grey"'].map((reply) => passes(expectation, reply))).toEqual([true, false]);
});

describe.each([true, false])("with the clock moved: %s", (clockWasMoved) => {
  test.each([
    [{ from: "03:30:00", tokyo: "12:30:00" }],
    ["Open from 9:00 AM to 5:00 PM"],
    [{ starts: "August 14, 2027" }],
    [{ due: "2027-03-20T14:25:30Z" }],
    [{ duration: 185, pid: 503, timeout_ms: 5000, elapsed: 3 }],
    ["The lap took 12.5 ms, 3 days ago"],
    [{ modified: "2020-01-15T09:30:00Z", mtime: 1579080600 }],
    ["1.50"],
  ])("%j is held whole, whatever it looks like", (reply) => {
    expect(held(thrice(reply), { clockWasMoved })).toEqual(reply);
  });

  test.each([
    ["saved on 2027-03-10", "saved on <time>"],
    ["saved on 10.03.2027", "saved on <time>"],
    ["Wed, 10 Mar 2027 14:25 GMT", "<time>"],
    ["2027-03-10T09:00:00+09:00", "<time>T09:00:00+09:00"],
    ["changed 2026-11-05T07:08:09.000Z", "changed <time>"],
    [`backup-${NOW / 1000 + 3}.zip`, "backup-<number>.zip"],
  ])("%j is of today or of this checkout, though all runs agree", (reply, $like) => {
    expect(held(thrice(reply), { clockWasMoved })).toEqual({ $like });
  });
});

test("this year and this minute are constants only if they stayed so under another clock", () => {
  const reply = { note: "© 2027", at: "14:25:40", year: 2027 };
  expect(held(thrice(reply))).toEqual(reply);
  expect(held(thrice(reply), { clockWasMoved: false })).toEqual({
    note: { $like: "© <number>" },
    at: { $like: "<time>" },
    year: { $any: "number" },
  });
});

test.each([
  [["took 3 ms for 5 rows", "took 140 ms for 5 rows"], "took <number> ms for 5 rows"],
  [["made note-8f3a91bc.", "made note-11aa22bb."], "made note-<word>."],
  [["/x/a.txt.12ab34cd.tmp", "/x/a.txt.ff00ee11.tmp"], "/x/a.txt.<word>.tmp"],
  [["https://x.test/v1/9f8e7d6c?page=2", "https://x.test/v1/1a2b3c4d?page=2"], "https://x.test/v1/<word>?page=2"],
  [["key aB3/x+9Qk1== is set", "key Zz90+pLm/7/a== is set"], "key <word>== is set"],
  [["January, week 53 of the plan", "August, week 33 of the plan"], "<any>, week <number> of the plan"],
  [["Tokyo: 2027-03-10T18:00:00+09:00", "Tokyo: 2028-04-13T18:00:00+09:00"], "Tokyo: <time>T18:00:00+09:00"],
  [
    ["Sky: clear. Wind: from the north. Sea: calm", "Sky: partly cloudy. Wind: from the north. Sea: very rough"],
    "Sky: <any>. Wind: from the north. Sea: <any>",
  ],
  [["made 7 years ago", "made 8 years ago"], "made <any> ago"],
  [["size     9 B", "size  1024 B"], "size<any> B"],
])("of %j only the part that varied is loosened", (replies, $like) => {
  expect(held(replies)).toEqual({ $like });
});

test("a long text with one timestamp is still held", () => {
  const article = (time) => ({ body: `${"The quick brown fox. ".repeat(120)}Fetched at ${time}.` });
  const [expectation] = learn([["2027-03-10T14:25:31Z", "2028-04-13T21:48:48Z"].map(article)]);
  const replies = [article("2031-01-01T00:00:00Z"), article("Invalid Date"), { body: "" }];
  expect(replies.map((reply) => passes(expectation, reply))).toEqual([true, false, false]);
});

test("a value is not loosened because another row's or another call's varied", () => {
  const rows = (memory) => [
    { name: "memory", value: memory },
    { name: "revenue", value: 1999 },
  ];
  const [inRows, , inCall] = learn([
    [0.1, 0.7, 0.3].map(rows),
    [{ value: 4 }, { value: 9 }, { value: 2 }],
    thrice({ value: 42 }),
  ]);
  expect(inRows.expect[1]).toEqual({ name: "revenue", value: 1999 });
  expect(inCall.expect).toEqual({ value: 42 });
});

test("among many steps whose die varies, one in which it does not has been lucky", () => {
  const varying = Array(30).fill([1, 2, 3, 1, 2, 3].map((die) => ({ die })));
  const agreeing = [2, 7].map((die) => Array(6).fill({ die }));
  expect(learn([...agreeing, ...varying]).slice(0, 2)).toMatchObject([
    { expect: { die: { $any: "number" } } },
    { expect: { die: 7 } },
  ]);
});

test("a small measurement is not held where other steps give many that vary, but a large one is", () => {
  const shares = ["3.5", "7.1", "12.0", "9.4"].map((share) => `Load ${share} percent`);
  const [, ...others] = learn([shares, ...["0.0", "0.1", "100.0"].map((share) => thrice(`Load ${share} percent`))]);
  const gap = { $like: "Load <number> percent" };
  expect(others.map((one) => one.expect)).toEqual([gap, gap, "Load 100.0 percent"]);
});

test("an empty list and a count of zero are held, though other steps have more by chance", () => {
  const [, none] = learn([
    [2, 3, 4].map((total) => ({ total, rows: Array(total).fill("a") })),
    thrice({ total: 0, rows: [] }),
  ]);
  expect(none.expect).toEqual({ total: 0, rows: [] });
});

test("runs that agree on a duration's usual value may do so by chance", () => {
  const durations = [...Array(11).fill(0), 2];
  const inField = learn([durations.map((ms) => ({ ms })), durations.map(() => ({ ms: 0 }))]);
  const inText = learn([durations.map((ms) => `3 hits in ${ms} ms`), durations.map(() => "5 hits in 0 ms")]);
  expect([inField[1].expect, inText[1].expect]).toEqual([
    { ms: { $any: "number" } },
    { $like: "5 hits in <number> ms" },
  ]);
});

test.each([
  [
    [
      ["a", "b", "x"],
      ["b", "a"],
    ],
    { $containsAll: ["a", "b"] },
  ],
  [
    [
      ["a", "b"],
      ["b", "a"],
    ],
    { $unordered: ["a", "b"] },
  ],
  [["Report\nslow start\nDone", "Report\nDone"], { $lines: { $containsAll: ["Done", "Report"] } }],
  [[{ a: 1, cached: true }, { a: 1 }], { a: 1, $moreKeys: true }],
  [[{ k8f3a: { n: 1 } }, { k11aa: { n: 1 } }], { $moreKeys: true, $length: 1, $values: { $containsAll: [{ n: 1 }] } }],
])("where the shape of %j varies, the rest is held", (replies, expected) => {
  expect(held(replies)).toEqual(expected);
});

test("saved values and this machine's names are marked, the names only as whole words", () => {
  const options = { variables: [["id", "8f3a91bc"]], masks: { texts: ["ada", "/home/ada"] } };
  expect(held(thrice({ id: "8f3a91bc", by: "ada in canada, /home/ada/x" }), options)).toEqual({
    id: "${id}",
    by: { $like: "<any> in canada, <any>/x" },
  });
});

test("a large value is held by a digest of all that is constant in it", () => {
  const table = (change = (row) => row) => ({
    total: 200,
    rows: Array.from({ length: 200 }, (_, n) => change({ n, note: `a\nb ${n}`, etag: randomBytes(8).toString("hex") })),
  });
  const [expectation] = learn([[table(), table()]]);
  expect(JSON.stringify(expectation).length).toBeLessThan(400);
  const changes = [
    undefined,
    (row) => (row.n === 199 ? { ...row, note: "a\nb" } : row),
    (row) => ({ ...row, etag: "" }),
  ];
  expect(changes.map((change) => passes(expectation, table(change)))).toEqual([true, false, false]);
  const played = { step: expectation, answer: answer(table((row) => ({ ...row, hash: 1 }))) };
  expect(passes(expectation, played.answer.result)).toBe(true);
  expect(warningsOf(played, new Map(), true)).toEqual([
    { code: "new-field", problem: "has a new field: /rows/*/hash" },
  ]);
});

test("an integer that JSON.parse would round is held", () => {
  const [expectation] = learn([thrice('{"id": 12345678901234567890}')]);
  expect(passes(expectation, '{"id": 12345678901234567891}')).toBe(false);
});

test.each([
  [
    { ...text("Total: 7"), structuredContent: { total: 7 } },
    { expect: { total: 7 }, text: "Total: 7" },
  ],
  [
    { ...text('{ "total": 7 }'), structuredContent: { total: 7 } },
    { expect: { total: 7 }, textIs: "" },
  ],
  [
    { ...text("hi"), structuredContent: { content: "hi" } },
    { expect: { content: "hi" }, textIs: "/content" },
  ],
  [
    { ...text("hi"), _meta: { page: 2, "io.modelcontextprotocol/x": 1 } },
    { expect: "hi", result: { _meta: { page: 2 } } },
  ],
  [
    { content: [{ type: "image", data: "AAAA" }] },
    { expect: "", result: { content: [{ type: "image", data: "AAAA" }] } },
  ],
  [
    {
      content: [...text('{\n"a": 1\n}').content, ...text('{"a": 2}').content],
      structuredContent: { result: [{ a: 1 }, { a: 2 }] },
    },
    { expect: { result: [{ a: 1 }, { a: 2 }] }, textIs: "/result" },
  ],
  [refusal("no user 3"), { refused: true, says: "no user 3" }],
  [text("Error: no user 3"), { refused: "as-success", says: "Error: no user 3" }],
])("every part of %j is held, and said once", (reply, expectation) => {
  expect(learn([thrice(reply)])).toEqual([expectation]);
});

test("a refusal by a JSON-RPC error is held with its code", () => {
  const runs = [{ answer: answerOf({ error: { code: -32602, message: "no user" } }), variables: [] }];
  const [{ expectation }] = learnExpectations([{ step: { call: "ask" }, runs }], {});
  expect(expectation).toEqual({ refused: true, code: -32602, says: "no user" });
});

test.each([
  [2, { $length: 2 }],
  [3, { $unordered: ["a", "b"] }],
])("with the limit %d, two rows in no fixed order are held as %j", (limit, expected) => {
  const runs = ["ab", "ba", "ab"].map((rows) => ({ answer: answer([...rows]), variables: [] }));
  expect(learnExpectations([{ step: { call: "ask", args: { limit } }, runs }], {})[0].expectation.expect).toEqual(
    expected,
  );
});
