import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "../../fixtures/test-support/gate.js";

test("the page quotes the example as it is", () => {
  const config = readFileSync(inProject("docs/examples/binutils.config.mjs"), "utf8");
  const [, quoted] = /```js\n(.*?)```/s.exec(readFileSync(inProject("docs/oracles.md"), "utf8"));
  expect(config).toContain(quoted);
});
