import { expect, test } from "vitest";
import { asksForMore, givesFairReason, guessCause, hasStackTrace, saysNameIsUnknown } from "./cause.js";

test.each([
  ["Output validation error: 5 is not of type 'string'", "output", "likely"],
  ["Error executing tool add: 1 validation error for addOutput\nresult", "output", "likely"],
  ["validating tool output: validating root: type: 1 has type integer", "output", "likely"],
  ["MCP error -32602: Tool add has an output schema but no structured content was provided", "output", "likely"],
  ["Input validation error: 1 validation error for addArguments", "arguments", "likely"],
  ["TypeError: fetch failed", "network", "likely"],
  ["getaddrinfo ENOTFOUND api.example.com", "network", "likely"],
  ["Connect first", "network", "unsure"],
  ["TypeError: x is not a function", "bug", "likely"],
  ["Cannot set properties of undefined (setting 'done')", "bug", "likely"],
  ['The "path" argument must be of type string. Received undefined', "bug", "likely"],
  ["'NoneType' object does not support item assignment", "bug", "likely"],
  ["the back end answered 502", "internal", "likely"],
  ["401 Unauthorized", "credentials", "likely"],
  ["ENOENT: no such file or directory", "missing-file", "likely"],
  ["FileNotFoundError: [Errno 2] No such file", "missing-file", "likely"],
  ["Note not found", "not-found", "likely"],
  ["Give either a name or an id", "arguments", "unsure"],
  ["No", undefined, "unsure"],
])("the cause of %j is %s, %s", (error, value, sure) => {
  expect(guessCause(error)).toEqual({ value, sure });
});

test.each([
  ["Permission denied", [true, false, false]],
  ["Unknown prompt: tea", [false, true, false]],
  ["Unknown argument: tea", [false, false, false]],
  ["Please provide a name", [false, false, true]],
])("whether %j gives a fair reason, knows no such name, and asks for more: %j", (refusal, expected) => {
  expect([givesFairReason(refusal), saysNameIsUnknown(refusal), asksForMore(refusal)]).toEqual(expected);
});

test.each([
  ["Error: x\n    at async run (/app/a.js:1:2)", true],
  ['Traceback (most recent call last):\n  File "a.py", line 1', true],
  ["oops\n\tat com.acme.Tool.run(Tool.java:12)", true],
  ["goroutine 7 [running]:", true],
  ["thread 'main' panicked at src/main.rs:2:5", true],
  ["The meeting is\n  at 10:30:00", false],
  ["Unexpected token at line 3:14", false],
])("whether %j has a stack trace: %s", (message, expected) => {
  expect(hasStackTrace(message)).toBe(expected);
});
