import { expect, test } from "vitest";
import { loadMeasure } from "../../../engine/tokens.js";
import { checkOn, subjects, text } from "../../../fixtures/test-support/servers.js";
import { judgeCatalog } from "./catalog.js";
import { limitOn } from "./limits.js";
import { excessOf } from "./replies-fit.js";

const measure = await loadMeasure();

test("a heavy catalog warns, fails only a limit that the config names, and is reported either way", async () => {
  const source = `serve({ tools: { light: tool(), heavy: tool({}, undefined, { description: " word".repeat(30_000) }) } });`;
  const results = [];
  for (const catalogTokens of [undefined, 25_000, 40_000])
    results.push(await checkOn(source, "budget.catalog", { budget: { catalogTokens }, era: "legacy" }));
  expect(results.map(({ status }) => status)).toEqual(["warn", "fail", "pass"]);
  for (const { measurements } of results) {
    expect(measurements.catalog.heaviest.map(({ name }) => name)).toEqual(["heavy", "light"]);
    expect(measurements.catalog.tokens).toBeCloseTo(30_040, -2);
  }
});

test("a catalog may cost exactly its limit", () => {
  const tools = [{ name: "a", description: "Adds two numbers." }];
  const findings = (catalogTokens) =>
    judgeCatalog(tools, limitOn("catalogTokens", { budget: { catalogTokens } }), measure).findings.length;
  const { tokens } = measure(JSON.stringify(tools[0]));
  expect([findings(tokens), findings(tokens - 1)]).toEqual([0, 1]);
});

test("results are weighed in tokens: by all their text, or by the structured value where there is none", async () => {
  const source = `const words = (count) => " information".repeat(count);
    serve({ tools: {
      many_bytes: tool({}, () => json({ text: words(900) })),
      image: tool({}, () => ({ content: [{ type: "image", mimeType: "image/png", data: "QUJD".repeat(5000) }] })),
      two_blocks: tool({}, () => ({ content: [...text(words(600)).content, ...text(words(600)).content] })),
      structured: tool({}, () => ({ content: [], structuredContent: { text: words(1100) } })),
      special: tool({}, () => text("<|endoftext|>".repeat(200))),
      long_error: tool({}, () => refusal(words(1100))),
    } });`;
  const result = await checkOn(source, "budget.replies-fit", { budget: { replyTokens: 1000 }, era: "legacy" });
  expect(subjects(result).sort()).toEqual(["fail long_error", "fail special", "fail structured", "fail two_blocks"]);
});

test.each([
  ["40,000 bytes", text("a".repeat(40_000)), undefined, "fits"],
  ["one more", text("a".repeat(40_001)), undefined, "over"],
  ["bytes, not characters", text("é".repeat(20_001)), undefined, "over"],
  ["2,001 lines", text("\n".repeat(2000)), undefined, "over"],
  [
    "a long structure behind a short text",
    { ...text("ok"), structuredContent: { a: " word".repeat(9000) } },
    undefined,
    "over",
  ],
  ["many bytes and lines, in few tokens", text(" information\n".repeat(9000)), 25_000, "fits"],
  [
    "a long structure behind a short text",
    { ...text("ok"), structuredContent: { a: " word".repeat(9000) } },
    1000,
    "warn",
  ],
])("a result of %s, case %#", (_, result, replyTokens, expected) => {
  const excess = excessOf(result, limitOn("replyTokens", { budget: { replyTokens } }), measure);
  expect(excess ? (excess.severity ?? "over") : "fits").toBe(expected);
});
