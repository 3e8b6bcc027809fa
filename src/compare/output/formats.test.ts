import { expect, test } from "vitest";
import { figures, reportOn } from "../../../fixtures/test-support/made-up-cohort.js";
import { renderCompareHtml } from "./html.js";
import { renderCompareMarkdown } from "./markdown.js";
import { renderCompareTerminal } from "./terminal.js";

const RENDERERS = [renderCompareTerminal, renderCompareMarkdown, renderCompareHtml];
const timed = (before, after) => ({ before: figures("wallMs", before), after: figures("wallMs", after) });
const withoutStyle = (text) => text.replace(/<style>.*<\/style>/s, "");

test.each(RENDERERS)("%o gives a percentage only for a clear difference", (render) => {
  const clear = render(reportOn([timed([1000, 1010, 990], [700, 710, 690])]));
  expect(clear).toContain("1,000 ms (990–1,010)");
  expect(clear).toContain("−30% (×0.70)");
  const overlapping = withoutStyle(render(reportOn([timed([1000, 1010, 705], [700, 710, 690])])));
  expect(overlapping).toContain("no clear difference");
  expect(overlapping).not.toContain("%");
});

test.each(RENDERERS)("%o keeps a server's text as text", (render) => {
  const hostile = "\x1b[2J</pre><script>x</script>\n\n# heading\n::error::x";
  const answering = (text) => [{ answers: [{ subject: hostile, digest: text, text }] }];
  const failing = [{ failure: { kind: "wrong", message: hostile, stderr: [hostile] } }];
  const report = reportOn([
    { before: answering(hostile), after: answering("") },
    { before: [{}], after: failing },
  ]);
  report.conditions[0].task = hostile;
  report.before.server = hostile;
  report.notes.push(hostile);
  const text = render(report);
  expect(text.split("heading").length - 1).toBe(7);
  expect(text).not.toContain("\x1b");
  expect(text).not.toMatch(/^\s*(# heading|::error)/m);
  if (render !== renderCompareTerminal) expect(text).not.toContain("<script");
});

test("the page plots each pair on an axis from 0", () => {
  const page = renderCompareHtml(reportOn([timed([100, 50, 0], [25, 100, 100])]));
  const lines = [...page.matchAll(/<line x1="\d+" y1="([\d.]+)" x2="\d+" y2="([\d.]+)"/g)];
  expect(lines.map(([, from, to]) => `${from} ${to}`)).toEqual(["10.0 73.0", "52.0 10.0", "94.0 10.0"]);
  expect(page).toContain("<title>pair 2: 50 ms → 100 ms</title>");
});

test("Markdown fits a comment, and what failed comes first", () => {
  const sound = Array.from({ length: 400 }, () => timed([100], [100]));
  const text = renderCompareMarkdown(reportOn([...sound, timed([100], [900])], { maxRatio: { wallMs: 2 } }));
  expect(text.length).toBeLessThan(65_536);
  expect(/<details.*/.exec(text)[0]).toContain("<details open><summary><code>task 401");
  expect(text).toContain("The other conditions do not fit here.");
});
