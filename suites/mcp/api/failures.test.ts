import { expect, test } from "vitest";
import { answerOf } from "../../../contracts/core/answer.js";
import { ServerFault } from "../../../contracts/core/outcome.js";
import { refusal, text } from "../../../fixtures/test-support/servers.js";
import { mishandling } from "./failures.js";
import { DROPPED, FAILURE_TEXT, NOT_JSON } from "./trials.js";

const KEY = "made-up-key-1234";
const context = { settings: { env: { API_KEY: KEY }, headers: {} }, server: { catalog: { tools: [] } } };
const READ = { method: "GET", url: "https://h.test/a", headers: { authorization: KEY } };
const WRITE = { ...READ, method: "POST" };
const FOR_JSON = { ...READ, headers: { accept: "application/json" } };
const [SUCCESS, HIDDEN] = ["failure-as-success", "failure-hidden"];
const fault = (code) => new ServerFault("ask", "no reply", undefined, code);

function trial(outcome, { tool = "get_item", args = {}, requests = [READ], exchange = {} }) {
  const exchanges = requests.map((request) => ({ request, response: { body: { title: "title-1" } }, ...exchange }));
  const how = outcome instanceof ServerFault ? { fault: outcome } : { answer: answerOf({ result: outcome }) };
  return { call: { tool, args }, requests, exchanges, ...how };
}

test.each([
  ["an error", "a 500", refusal("the API failed"), {}, undefined],
  ["an error as a success", "a 500", text("Error: the API failed"), {}, SUCCESS],
  ["the same from a health check", "a 500", text("Error: the API failed"), { tool: "check_health" }, undefined],
  ["the same with no request", "a 500", text("Error: the API failed"), { requests: [] }, undefined],
  ["the page of a named host", "a 500", text("Error: it failed"), { args: { url: READ.url } }, undefined],
  ["no page of a named host", DROPPED, text("Error: it failed"), { args: { url: READ.url } }, SUCCESS],
  ["an empty list", "a 500", text("[]"), {}, SUCCESS],
  ["the failure's body", "a 500", text(`Title: ${FAILURE_TEXT}`), {}, SUCCESS],
  ["a fallback", "a 500", text("Title: untitled"), {}, HIDDEN],
  ["a cached answer", "a 500", text("Title: title-1"), {}, undefined],
  ["anything, if it never works", "a 500", text("[]"), { usual: "Error: no such item" }, undefined],
  ["a list that never shows the API's data", "a 500", text("[]"), { usual: "Done" }, undefined],
  ["a list that shows only its argument", "a 500", text("[]"), { args: { title: "title-1" } }, undefined],
  [
    "a list from a mock",
    "a 500",
    text("[]"),
    { usual: "Done", exchange: { isProvided: true, response: undefined } },
    SUCCESS,
  ],
  ["the failure's body, where it shows no data", "a 500", text(FAILURE_TEXT), { usual: "Done" }, HIDDEN],
  ["a write that is done", "a 500", text("Done"), { usual: "Done", tool: "create_item", requests: [WRITE] }, SUCCESS],
  [
    "a write whose telemetry fails",
    "a 500",
    text("Done"),
    { usual: "Done", tool: "create_item", requests: [{ ...WRITE, headers: {} }] },
    undefined,
  ],
  ["a write whose read fails", "a 500", text("Done"), { usual: "Done", tool: "create_item" }, undefined],
  ["a read by POST", "a 500", text("Done"), { usual: "Done", requests: [WRITE] }, undefined],
  ["the page as it came", NOT_JSON, text(FAILURE_TEXT), {}, undefined],
  ["the page, where it asked for JSON", NOT_JSON, text(FAILURE_TEXT), { requests: [FOR_JSON] }, HIDDEN],
  ["the page, where it asked for both", NOT_JSON, text(FAILURE_TEXT), { requests: [FOR_JSON, READ] }, undefined],
  ["an empty list", NOT_JSON, text("[]"), {}, SUCCESS],
  ["a fallback", NOT_JSON, text("Title: untitled"), {}, HIDDEN],
  ["the usual answer", NOT_JSON, text("Title: title-1"), {}, undefined],
  ["a crash", "a 500", fault("crash"), {}, "failure-crashes"],
  ["no reply", "a 500", fault("timeout"), {}, "failure-hangs"],
  ["no reply", "a 429", fault("timeout"), {}, undefined],
  ["no reply while it tries again", "a 500", fault("timeout"), { requests: [READ, READ] }, undefined],
  ["no reply to two requests", "a 500", fault("timeout"), { requests: [READ, WRITE] }, "failure-hangs"],
])("%s after %s", (_, failure, outcome, { usual = "Title: title-1", ...call }, code) => {
  expect(mishandling(failure, trial(outcome, call), trial(text(usual), call), context)?.code).toBe(code);
});
