import { expect, test } from "vitest";
import { withoutTimes } from "./times.js";

const now = new Date();
test.each([
  now.toISOString(),
  now.toISOString().slice(0, 10),
  now.toISOString().replace(/[:.]/g, "-"),
  now.toString(),
  now.toUTCString(),
  now.toDateString(),
  now.toLocaleString("en-US"),
  now.toLocaleString("de-DE"),
  now.toLocaleDateString("en-US", { dateStyle: "long" }),
  String(now.getTime()),
  "3 seconds ago",
  "12.5 ms",
])("%s is a time", (time) => {
  expect(withoutTimes(`at ${time}.`, "T")).toBe("at T.");
});

test.each(["2020-01-15T09:30:00Z", "Jan 15, 2020", "1234567890", "version 1.2.3", "5 items"])("%s is data", (text) => {
  expect(withoutTimes(text, "T")).toBe(text);
});
