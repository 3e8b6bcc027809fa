import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "../contracts/core/lists.js";
import { folderWith } from "../fixtures/test-support/files.js";
import { crosscheck, inProject } from "../fixtures/test-support/gate.js";
import { KEY_ENTRIES } from "../src/config/keys.js";

const page = readFileSync(inProject("docs/configuration.md"), "utf8");

test("the example config runs as it says", async () => {
  const cwd = folderWith({
    "crosscheck.config.json": /```jsonc\n(.*?)```/s.exec(page)[1],
    "package.json": { type: "module" },
    "server.js": `import { refusal, serve, text, tool } from "${inProject("fixtures/test-support/small-server.mjs")}";
      serve({ tools: {
        search: tool({}, () => (process.env.API_KEY === "a-long-secret" ? text("found") : refusal()), { annotations: {} }),
        delete_note: tool(),
        read_note: tool({ path: { type: "string" } }, ({ path }) => (path === "notes/welcome.md" ? text("Hello") : refusal()), { annotations: {} }),
      } });`,
  });
  const args = ["--config", "crosscheck.config.json", "--only", "output", "--json", "-"];
  const { exitCode, stdout } = await crosscheck(args, { cwd, env: { API_KEY: "a-long-secret" } });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).coverage.tools.map(({ status }) => status)).toEqual(["answered", "not-called", "answered"]);
  expect(readFileSync(join(cwd, "reports/crosscheck.xml"), "utf8")).toContain('name="output.samples-succeed"');
});

test("the page has every key that has no flag", () => {
  expect(KEY_ENTRIES.filter(([name, { flag }]) => !flag && !page.includes(`\`${name}\``))).toEqual([]);
});

test("the page of flags is what the keys and the commands declare", async () => {
  const sections = [
    ...groupBy(
      KEY_ENTRIES.filter(([, { flag }]) => flag),
      ([, { flag }]) => flag.group,
    ),
  ].flatMap(([group, keys]) => [
    `\n## ${group}\n\n| Flag | Config key | Meaning |\n| --- | --- | --- |`,
    ...keys.map(
      ([name, { flag, choices }]) =>
        `| \`${flag.usage}\` | \`${name}\` | ${flag.help}${choices ? `: ${choices.join(", ")}` : ""} |`,
    ),
  ]);
  const ofTheGate = await flagsInHelp();
  for (const command of ["init", "record", "controls", "compare"]) {
    const own = [...(await flagsInHelp(command))].filter(([usage, help]) => ofTheGate.get(usage) !== help);
    sections.push(
      `\n## ${command}\n\n| Flag | Meaning |\n| --- | --- |`,
      ...own.map(([usage, help]) => `| \`${usage}\` | ${help} |`),
    );
  }
  const intro =
    "Generated from the code. `--config FILE` reads [a config](configuration.md). The gate's flags come first. `init`, `record` and `controls` take most of them too, and `--version` prints the release.";
  await expect(`# Flags\n\n${intro}\n${sections.join("\n")}\n`).toMatchFileSnapshot("flags.md");
});

async function flagsInHelp(...command: string[]) {
  const unwrapped = (await crosscheck([...command, "--help"])).stdout.replace(/\n {4,}/g, " ");
  return new Map([...unwrapped.matchAll(/^ {2}(--\S+(?: <\S+>)?) +(.*)/gm)].map(([, usage, help]) => [usage, help]));
}
