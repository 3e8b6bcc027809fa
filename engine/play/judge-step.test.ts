import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { judgeStep } from "./judge-step.js";

test.each([
  [-32602, -32602, "unknown user", undefined],
  [-32602, -32603, "unknown user", "internal-error"],
  [-32602, -32603, "no user", undefined],
  [-32603, -32603, "unknown user", undefined],
])("a refusal with the code %d that now has %d and says %j", (code, now, message, wrong) => {
  const step = { call: "ask", refused: true, code, says: "no user" };
  expect(judgeStep(step, {}, answerOf({ error: { code: now, message } }), new Map())?.code).toBe(wrong);
});

test.each([
  ['No match for "beta" on line 3', 'No match for "beta" on line 4', "wrong-answer"],
  ['No match for "beta" on line 3', 'No match for "3" on line 3', "wrong-answer"],
  ["Invalid arguments: no name", "Invalid arguments: undefined", "internal-error"],
  ['No match for "beta" on line 3', "No match for 'beta' on line 3.", undefined],
  ['No match for "beta" on line 3', 'Nothing matches "beta" at line 4', undefined],
  ["Line 0: no such key", "Line -1: no such key", "wrong-answer"],
  ["No such card", "Unexpected error: undefined", "internal-error"],
  ["Invalid token: beta", "Invalid token: [hidden]", undefined],
  ["Invalid token: beta", "Invalid token: ***", undefined],
  ["Invalid token: beta", "Invalid token: [API_KEY]", undefined],
  ["No card named [beta]", "No card named [gamma]", "wrong-answer"],
  ["No card named beta", "No card named <nil>", "wrong-answer"],
  ["No card named beta", "No card named undefined", "wrong-answer"],
  ["No user beta", "No user [EMAIL]", undefined],
  ["No view named beta", "No view named unfiltered", "wrong-answer"],
  ["No view named beta", "No view named hidden-notes", "wrong-answer"],
  ["No card named beta", "No card named gamma", "wrong-answer"],
  ["Taken: 1, 2.", "Taken: 2, 1.", undefined],
  ["Name is required", "Expected a string, but received: undefined", undefined],
])("a refusal that said %j and now says %j", (says, message, wrong) => {
  const step = { call: "find", args: { text: "beta" }, refused: true, says };
  expect(judgeStep(step, {}, answerOf({ error: { code: -32602, message } }), new Map())?.code).toBe(wrong);
});

test.each([
  [{ error: "busy" }, "wrong-answer"],
  [{ error: "busy", retryAfter: 3 }, "wrong-answer"],
  [{ error: "try later" }, undefined],
  [{ error: "busy", retry_after: 3, hint: "wait" }, undefined],
  [{}, "wrong-answer"],
  [{ exception: "Cannot read properties of undefined (reading 'id')" }, "internal-error"],
])("a refusal in JSON that is now %j, at the top or inside", (now, wrong) => {
  for (const placed of [(value) => value, (detail) => ({ detail })]) {
    const step = { call: "find", refused: true, says: { $json: placed({ error: "busy", retry_after: 3 }) } };
    const content = [{ type: "text", text: JSON.stringify(placed(now)) }];
    expect(judgeStep(step, {}, answerOf({ result: { isError: true, content } }), new Map())?.code).toBe(wrong);
  }
});

test.each([
  [{ code: "not_found", message: "There is none", retry: false }, undefined],
  [{ code: "not_found", message: "Gone", retry: false, hint: "list first" }, undefined],
  [{ code: "internal", message: "No such card", retry: false }, "wrong-answer"],
  [{ code: "", message: "There is none", retry: false }, "wrong-answer"],
  [{ code: "not_found", message: "No such card", retry: true }, "wrong-answer"],
  [{ message: "There is none", retry: false }, "wrong-answer"],
  ["No such card", "wrong-answer"],
])("a refusal in JSON with a code, which is now %j", (now, wrong) => {
  const says = { $json: { code: "not_found", message: "No such card", retry: false } };
  const content = [{ type: "text", text: typeof now === "string" ? now : JSON.stringify(now) }];
  const answer = answerOf({ result: { isError: true, content } });
  expect(judgeStep({ call: "find", refused: true, says }, {}, answer, new Map())?.code).toBe(wrong);
});

test.each([
  [{ error: "Required." }, { error: "A title is required." }, undefined],
  [{ error: "unauthorized" }, { error: "Unauthorized." }, undefined],
  [{ error: "unauthorized" }, { error: "gone" }, "wrong-answer"],
  [{ code: "forbidden" }, { code: "not found" }, "wrong-answer"],
  [{ errors: [{ code: "not_found" }] }, { errors: [{ code: "internal" }] }, "wrong-answer"],
  [[{ code: "a" }, { code: "b" }], [{ code: "b" }, { code: "a" }], undefined],
  [[{ code: "a" }, { code: "b" }], [{ code: "b" }], undefined],
  [{ trace: [{ name: "getNote" }] }, { trace: [{ name: "findNote" }] }, undefined],
  [{ options: { errors: [{ code: "not_found" }] } }, { options: { errors: [{ code: "gone" }] } }, "wrong-answer"],
  [[{ code: "a" }, { code: "a", fatal: true }], [{ code: "a", fatal: true }, { code: "a" }], undefined],
  [{ results: [{ error: { code: "not_found" } }] }, { results: [{ error: { code: "forbidden" } }] }, "wrong-answer"],
  [[{ code: "a" }, { code: "a" }], [{ code: "a" }, { code: "internal" }], "wrong-answer"],
  [{ errors: [{ code: "not_found" }] }, { errors: [] }, "wrong-answer"],
  [{ errors: [{ code: "not_found" }] }, { errors: [{ code: "internal" }, { code: "internal" }] }, "wrong-answer"],
  [
    { errors: { $unordered: [{ code: "a" }, { code: "b" }] } },
    { errors: [{ code: "c" }, { code: "a" }] },
    "wrong-answer",
  ],
  [
    { available: [{ name: "alpha" }, { name: "beta" }] },
    { available: [{ name: "alpha" }, { name: "gamma" }] },
    undefined,
  ],
])("a refusal that was %j and is now %j", (was, now, wrong) => {
  const answer = answerOf({ result: { isError: true, content: [{ type: "text", text: JSON.stringify(now) }] } });
  expect(judgeStep({ call: "find", refused: true, says: { $json: was } }, {}, answer, new Map())?.code).toBe(wrong);
});
