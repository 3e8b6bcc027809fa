import { expect, test } from "vitest";
import { escapesFor, isPasted, isToNamedHost, NAMED_HOST } from "./escapes.js";

const get = (url) => ({ method: "GET", url: new URL(url).href, headers: {} });

function escapes(args, url, shape = {}) {
  const properties = Object.fromEntries(Object.keys(args).map((name) => [name, { type: "string", ...shape }]));
  const context = { server: { catalog: { tools: [{ name: "ask", inputSchema: { type: "object", properties } }] } } };
  return escapesFor({ call: { tool: "ask", args }, requests: [get(url)] }, context);
}

test.each([
  [{ id: "id-1" }, "https://h.test/a/id-1/b", ["/", "?", "#", "..", "a host"]],
  [{ id: "id-1" }, "https://h.test/a/id-1", ["/", "?", "..", "a host"]],
  [{ id: "id-1" }, "https://h.test/a/id-1.json", ["/", "?", "#", "a host"]],
  [{ id: "id-1" }, "https://h.test/a/my-id-1", ["/", "?", "a host"]],
  [{ file: "file-1" }, "https://h.test/a/file-1", ["?", "..", "a host"]],
  [{ endpoint: "users" }, "https://h.test/users", ["a host"]],
  [{ query: "query-1" }, "https://h.test/a?q=query-1", ["&"]],
  [{ query: "two words" }, "https://h.test/a?q=two words", ["&"]],
  [{ query: "two words" }, "https://h.test/a?q=two+words", ["&"]],
  [{ query: "a@b.test" }, "https://h.test/a?q=a%40b.test", ["&"]],
  [{ query: "query-1" }, "https://h.test/a?query-1=1", []],
  [{ team: "team-1" }, "https://team-1.h.test/a", ["a host"]],
  [{ query: "test" }, "https://h.test/a?q=test", ["a host", "&"]],
  [{ url: "https://example.com/url-1" }, "https://h.test/a", ["a host"]],
  [{ title: "title-1" }, "https://h.test/a", []],
  [{ id: "ab" }, "https://h.test/a/ab", []],
  [{ id: 1234 }, "https://h.test/a/1234", []],
  [{ ids: ["id-1"] }, "https://h.test/a?ids=id-1", ["&"]],
])("%j in %s is probed with %j", (args, url, probes) => {
  expect(escapes(args, url).map(({ holding }) => holding)).toEqual(probes);
});

test.each([{ enum: ["open"] }, { const: "open" }])("an argument of %j is not probed", (shape) => {
  expect(escapes({ state: "open" }, "https://h.test/a/open", shape)).toEqual([]);
});

test.each([
  ["https://h.test/a/ID/b", ["/", "?", "#", ".."]],
  ["https://h.test/a?q=ID&n=1", ["&"]],
])("in %s a probe that is pasted in is seen, and one that is encoded is not", (template, holdings) => {
  const tried = escapes({ id: "id-1" }, template.replace("ID", "id-1")).filter(({ pasted }) => pasted);
  const seen = (spell, change = {}) =>
    tried
      .filter((one) => isPasted({ method: "GET", url: template.replace("ID", spell(one.probe)), ...change }, one))
      .map(({ holding }) => holding);
  expect(seen(String)).toEqual(holdings);
  expect(seen((probe) => encodeURIComponent(probe).replaceAll(".", "%2E"))).toEqual([]);
  expect(seen(String, { method: "POST" })).toEqual([]);
  expect(seen(String, { url: "https://other.test/b" })).toEqual([]);
});

test.each([
  [{ url: `https://${NAMED_HOST}/x` }, true],
  [{ host: NAMED_HOST }, true],
  [{ id: "id-1" }, false],
])("a request is to a host that %j names: %s", (args, isNamed) => {
  expect(isToNamedHost(get(`https://${NAMED_HOST}/x`), { tool: "ask", args })).toBe(isNamed);
});
