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
