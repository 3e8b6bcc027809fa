import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { crosscheck, inProject } from "../fixtures/test-support/gate.js";

const pages = readdirSync(inProject("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const read = (page: string) => readFileSync(inProject(page), "utf8");
const code = (text: string) => `\`${text}\``;

test("the page of checks is what `list` prints", async () => {
  const { checks } = JSON.parse((await crosscheck(["list", "--json", "-"])).stdout);
  const familyOf = ({ id }) => id.split(".")[0];
  const sections = [...new Set(checks.map(familyOf))].flatMap((family) => [
    `\n## ${family}\n\n| Check | Claim | Source | Faults |\n| --- | --- | --- | --- |`,
    ...checks
      .filter((check) => familyOf(check) === family)
      .map(
        ({ id, claim, source, controls }) =>
          `| ${code(id)} | ${claim.replace(/[$|<*_]/g, "\\$&")} | ${source} | ${controls.map(code).join(", ")} |`,
      ),
  ]);
  const intro =
    "Generated from `mcp-crosscheck list`. The faults are those that [`controls`](prove-the-gate.md) plants.";
  await expect(`# The checks\n\n${intro}\n${sections.join("\n")}\n`).toMatchFileSnapshot("checks.md");
});

test("every link leads to a file, and the README lists every page", () => {
  const links = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.filter((path) => !existsSync(inProject(path)))).toEqual([]);
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every link to a heading finds it", () => {
  const anchorsIn = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", "CHANGELOG.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g)]
      .filter(([, target, anchor]) => !anchorsIn(target ? join(dirname(page), target) : page).includes(anchor))
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every check that a page names exists", async () => {
  const known = read("docs/checks.md");
  const families = [...known.matchAll(/^## (\w+)/gm)].map(([, family]) => family).join("|");
  const named = ["README.md", ...pages].flatMap(
    (page) => read(page).match(new RegExp(`\\b(${families})\\.[a-z]+(-[a-z]+)+\\b`, "g")) ?? [],
  );
  expect(named.filter((id) => !known.includes(code(id)))).toEqual([]);
});
