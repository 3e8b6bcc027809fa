import { expect, onTestFinished, test, vi } from "vitest";
import { SITE_ORIGIN } from "../../contracts/core/site.js";
import { isRed, record } from "../../fixtures/test-support/recording.js";
import { json, tool } from "../../fixtures/test-support/servers.js";

const browser = (version: string, title = "Alpha Garden") => ({
  tools: {
    take_screenshot: tool({ url: { type: "string" } }, () => ({
      content: [
        { type: "text", text: `${title}, as HeadlessChrome/${version}.0.0.0 shows it` },
        { type: "image", mimeType: "image/png", data: `iVBORw0KGgo${version.repeat(31)}` },
      ],
    })),
  },
});

test("a recording of the site passes with another browser, and fails on another page", async () => {
  const { path, text } = await record(browser("156"), {
    sandbox: false,
    samples: { take_screenshot: [{ url: SITE_ORIGIN }] },
  });
  expect(text).toContain("image/png");
  expect([await isRed(browser("157"), path), await isRed(browser("156", "Blank"), path)]).toEqual([false, true]);
});

test("a secret with the user's name in it is masked whole", async () => {
  vi.stubEnv("USER", "madeup");
  onTestFinished(() => void vi.unstubAllEnvs());
  const key = "sk-madeup-q7w8e9r0";
  const server = { tools: { get_source: tool({}, () => json({ source: `found by ${key}` })) } };
  const { text } = await record(server, { sandbox: false, env: { API_KEY: key } });
  expect([text.includes("found by"), text.includes("q7w8e9r0")]).toEqual([true, false]);
});

test("a folder that a flag names is masked before it exists, and a route in a URL is held", async () => {
  const server = { tools: { get_source: tool({}, () => json({ file: "/srv/private-7/new/x.db", route: "/orders" })) } };
  const command = ["true", "--db=/srv/private-7/new/x.db", "--routes=/issues,/orders"];
  const { text } = await record(server, { sandbox: false, command });
  expect([text.includes("private-7"), text.includes('"/orders"')]).toEqual([false, true]);
});
