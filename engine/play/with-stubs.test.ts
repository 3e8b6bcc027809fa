import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { Skip } from "../../contracts/core/outcome.js";
import { text } from "../../fixtures/test-support/small-server.mjs";
import { newInRequests } from "./warnings.js";
import { withStubs } from "./with-stubs.js";

const KEY = "made up/key-1234";
const get = (path, more = {}) => ({ method: "GET", url: `https://h.test/${path}`, headers: {}, ...more });
const stub = (path, more = {}) => ({ request: get(path), response: { body: path }, ...more });

/** Plays one step, in which the server sends `now` before its reply and `late` after it. */
async function played(http, now, late = []) {
  let responder: (request, isProvided) => { body: string } | undefined;
  const api = { answerWith: (given) => (responder = given) };
  const session = { child: { launch: { api } }, retire() {}, release() {}, roundTrip: async () => {} };
  // A launch that gets no call is not needed here, and does not start.
  const context = { settings: { env: { KEY } }, ports: {}, session: () => Promise.reject(new Skip("none")) };
  const step = { call: "ask", http };
  const bodies = [];
  const send = (requests) => bodies.push(...requests.map((request) => responder(request, false)?.body));
  const [one] = await withStubs([step], { context, session, variables: new Map(), isLast: false }, async () => {
    send(now);
    if (late.length > 0) setImmediate(send, late);
    return [{ step, answer: answerOf({ result: text("ok") }) }];
  });
  return { ...one, bodies };
}

test.each([
  ["in another order", [stub("a"), stub("b")], [get("b"), get("a")], undefined, ["b", "a"]],
  ["with another method", [stub("a")], [get("a", { method: "PUT" })], "request-changed", ["a"]],
  ["each with another query", [stub("a"), stub("b")], [get("b?x"), get("a?x")], "request-changed", ["b", "a"]],
  ["twice", [stub("a")], [get("a"), get("a")], "request-extra", ["a", "a"]],
  ["after a stray one", [stub("a")], [get("a?x"), get("a")], "request-extra", ["a", "a"]],
  ["to another host", [stub("a")], [{ ...get("b"), url: "https://other.test/b" }], "request-missing", [undefined]],
  ["optional ones", [stub("a"), stub("b", { optional: true })], [get("b"), get("a"), get("b")], undefined, [..."bab"]],
])("requests that come %s", async (_, http, sent, code, bodies) => {
  const step = await played(http, sent);
  expect([step.wrong?.code, step.bodies]).toEqual([code, bodies]);
});

test("a request may come just after the reply", async () => {
  expect((await played([stub("a")], [], [get("a")])).wrong).toBeUndefined();
});

test.each([encodeURIComponent(KEY), "made+up%2Fkey-1234"])("a key that is spelt %s is its placeholder", async (key) => {
  expect((await played([stub("a?key=${env:KEY}")], [get(`a?key=${key}`)])).wrong).toBeUndefined();
});

test.each([
  [{}, undefined],
  [{ "x-force": "1" }, "request-changed"],
])("a recorded request that gains the headers %j", async (headers, code) => {
  const step = await played([stub("a")], [get("a", { headers })]);
  expect([step.wrong, newInRequests(step, new Map())?.code]).toEqual([undefined, code]);
});
