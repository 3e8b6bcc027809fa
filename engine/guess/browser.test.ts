import { expect, test } from "vitest";
import { actsOnAPage } from "./browser.js";

const onAPage = (keys) => {
  const tools = Object.keys(keys).map((name) => ({ name }));
  return tools.filter((tool) => actsOnAPage(tool, [keys[tool.name]], tools)).map(({ name }) => name);
};

test("only a browser's own tools act on a page", () => {
  expect(onAPage({ take_screenshot: "name", click: "selector", add_note: "text" })).toEqual([
    "take_screenshot",
    "click",
  ]);
});

test("a store is no browser for the name of one tool", () => {
  expect(onAPage({ navigate_graph: "from", create_relation: "target", add_screenshot: "name" })).toEqual([]);
});
