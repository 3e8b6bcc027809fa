import { expect, test } from "vitest";
import { learnRequests } from "./requests.js";

const KEY = "made-up-key-1234";
const get = (path, headers = {}) => ({ method: "GET", url: `https://h.test/${path}`, headers });
const stub = { request: {}, response: { body: { key: KEY } } };

/** Each of `runs` lists the requests that one run of the step sent. The first is taken for its stub. */
function learn(...runs) {
  const sent = runs.map((requests) => ({
    requests: requests.map((request, index) => ({ request, stub: index === 0 ? 0 : undefined })),
    variables: [],
  }));
  return learnRequests([{ step: { call: "ask", http: [stub] }, runs: sent }], { secrets: [["env:KEY", KEY]] })[0];
}

test("a key is held as its placeholder, in a request and in a response", () => {
  const request = get("a", { authorization: `Bearer ${KEY}` });
  expect(learn([request], [request])).toEqual([
    { request: get("a", { authorization: "Bearer ${env:KEY}" }), response: { body: { key: "${env:KEY}" } } },
  ]);
});

test("a request of every run is required, and one of some runs is optional", () => {
  const stubs = learn([get("a"), get("b"), get("token")], [get("a"), get("b")]);
  expect(stubs.map(({ request, optional = false }) => [request.url.split("/").at(-1), optional])).toEqual([
    ["a", false],
    ["b", false],
    ["token", true],
  ]);
});

test("a stray request that was once taken for a stub does not loosen it", () => {
  const stray = { ...get("events/new"), method: "POST" };
  expect(learn([stray], [get("a")], [get("a")])[0].request).toEqual(get("a"));
});
