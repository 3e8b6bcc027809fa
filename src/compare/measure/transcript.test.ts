import { expect, test } from "vitest";
import { Transcript } from "./transcript.js";

test("a call that asks for input first is one call", () => {
  const listeners = [];
  const transcript = new Transcript({ send() {}, listen: (listener) => listeners.push(listener) }, () => {});
  transcript.connection.listen({ line() {} });
  for (const [id, resultType] of ["input_required", "complete"].entries()) {
    transcript.connection.send(JSON.stringify({ id, method: "tools/call", params: { name: "book" } }));
    listeners[0].line(JSON.stringify({ id, result: { resultType } }));
  }
  expect(transcript.calls().map(({ result }) => result.resultType)).toEqual(["complete"]);
});
