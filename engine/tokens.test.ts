import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { expect, test } from "vitest";
import { asModelSees, catalogCost, loadMeasure } from "./tokens.js";

const measure = await loadMeasure();

test("it counts cl100k_base tokens and UTF-8 bytes", () => {
  expect(measure("")).toEqual({ bytes: 0, tokens: 0 });
  expect(measure("tiktoken is great!")).toEqual({ bytes: 18, tokens: 6 });
  expect(measure("お誕生日おめでとう")).toEqual({ bytes: 27, tokens: 9 });
});

test("a special token and half a surrogate pair are text", () => {
  expect(measure("<|endoftext|>").tokens).toBe(7);
  expect(measure("\ud800").tokens).toBe(1);
});

test("slicing changes no count of a text that has words in it", () => {
  const piece = fc.constantFrom(
    "it's",
    "'re",
    " ",
    "\n\n",
    "\t",
    '":"',
    "0x4ba52",
    "1234567",
    "é",
    "漢字",
    "😀",
    "_",
    "a",
  );
  const text = fc.array(piece, { minLength: 40, maxLength: 90 }).map((pieces) => `${pieces.join("")}end.`.repeat(150));
  fc.assert(
    fc.property(text, (given) => measure(given).tokens === countTokens(given)),
    { seed: 1, numRuns: 30 },
  );
});

test.each(["a", " ", "=", "漢"])("a run of thirty million %j costs what its parts cost", (character) => {
  const part = countTokens(character.repeat(30_000));
  expect(measure(character.repeat(30_000_000)).tokens / (part * 1000)).toBeCloseTo(1, 1);
});

test("a very long text is sampled from end to end", () => {
  const [cheap, dear] = ["information ".repeat(250_000), "0f 1e ".repeat(500_000)];
  const parts = measure(cheap).tokens + measure(dear).tokens;
  expect(measure(cheap + dear).tokens / parts).toBeCloseTo(1, 2);
});

test("a model sees a tool's name, description and input schema, and nothing else", () => {
  const seen = { name: "light", description: "Adds.", inputSchema: { type: "object" } };
  const light = { ...seen, title: "Light", outputSchema: { description: "word ".repeat(500) } };
  const heavy = { name: "heavy", inputSchema: { description: "word ".repeat(100) } };
  expect(JSON.parse(asModelSees(light))).toEqual(seen);
  const { tools, tokens } = catalogCost([light, heavy], measure);
  expect(tools.map(({ name }) => name)).toEqual(["heavy", "light"]);
  expect(tokens).toBe(countTokens(JSON.stringify(seen)) + countTokens(JSON.stringify(heavy)));
});
