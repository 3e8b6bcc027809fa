import { expect, test } from "vitest";
import { actsOnAPage } from "./browser.js";

const taking = (name, key) => ({ name, inputSchema: { type: "object", properties: { [key]: { type: "string" } } } });
const [screenshot, fill, addNote] = [
  taking("take_screenshot", "name"),
  taking("fill", "selector"),
  taking("add_note", "text"),
];

test("only a browser's own tools act on a page", () => {
  const tools = [screenshot, fill, addNote];
  expect(tools.map((tool) => actsOnAPage(tool, tools))).toEqual([true, true, false]);
  expect(actsOnAPage(fill, [fill, addNote])).toBe(false);
});
