import { at, pointerTo } from "../../../../contracts/core/json.js";
import { type Finding, judged, type Outcome } from "../../../../contracts/core/outcome.js";
import { saysWhole, totalsIn } from "../../../../engine/guess/page-fields.js";
import { isWordForWhole, mayCountNewThings } from "../../../../engine/guess/paging.js";
import { fieldsAbout, type Pager, rowsAt } from "../../../kit/calls/pages.js";
import { twoSizes } from "./sizes.js";

export async function judgeTotals(pager: Pager): Promise<Outcome> {
  const { limit, isPaged, plan } = pager;
  // Without other paging arguments, `count` may be how many things to make. The total then rightly grows with it.
  if (!limit || (mayCountNewThings(limit.name) && !isPaged)) return judged(0);
  const { list, large, largeSize, small, size, ofSize, requireSteady } = await twoSizes(pager, limit);
  const { path, rows } = list;
  const totals = totalsIn(fieldsAbout(large.value, path), path.at(-1));
  const flags = [large, small].flatMap(({ value }) =>
    fieldsAbout(value, path).filter((field) => typeof field.value === "boolean" || isWordForWhole(field.value)),
  );
  if (totals.length + flags.length === 0) return judged(0);
  const pages = new Map([[size, small]]);
  // An off-by-one error shows when the page is one row shorter than the list.
  if (rows.length - 1 > size && rows.length <= largeSize)
    pages.set(rows.length - 1, await pager.page(ofSize(rows.length - 1)));
  const again = await requireSteady();
  const findings: Finding[] = [];
  let compared = 0;
  for (const [asked, { value, exchange }] of pages) {
    const shown = rowsAt(value, path).length;
    if (shown >= rows.length) continue;
    compared++;
    const fields = fieldsAbout(value, path);
    const isCountedShort = totalsIn(fields, path.at(-1)).some((total) => Number(total.value) > shown);
    const whole = saysWhole(fields, isCountedShort);
    if (whole) {
      const signature = pointerTo(whole.path);
      const message = `with ${limit.name} ${asked} it gives ${shown} of at least ${rows.length} rows, and says ${signature}: ${whole.value}`;
      findings.push({
        code: "cut-list-called-complete",
        subject: plan.tool,
        signature,
        message,
        exchange,
        advice: "Compare the rows that you return with all that there are, not with the page.",
      });
    }
    for (const total of totals) {
      const here = at(value, ...total.path);
      if (typeof here !== "number" || here === total.value || at(again.value, ...total.path) !== total.value) continue;
      const signature = pointerTo(total.path);
      const message = `${signature} is ${here} with ${limit.name} ${asked}, and ${total.value} with ${limit.name} ${largeSize}`;
      // If the tool has no further pages, its total may just count the rows of this reply.
      const severity = !isPaged && here === shown ? "warn" : undefined;
      findings.push({
        code: "total-changes",
        subject: plan.tool,
        signature,
        message,
        exchange,
        severity,
        advice: "Count the rows before you cut the list.",
      });
    }
  }
  return judged(compared, findings);
}
