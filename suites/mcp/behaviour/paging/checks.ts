import { defineCheck, POLICY } from "../../../../contracts/core/check.js";
import { at, isObject } from "../../../../contracts/core/json.js";
import { saysMore, totalsIn } from "../../../../engine/guess/page-fields.js";
import {
  isCursorName,
  isLimitName,
  isOffsetName,
  isPagingName,
  mayBeLimitName,
} from "../../../../engine/guess/paging.js";
import { fieldsAbout, listsIn } from "../../../kit/calls/pages.js";
import { inValue } from "../faults.js";
import { pagings } from "./pagings.js";

/** Takes the first row off each page that was asked for with such an argument. */
function losesRow(name: string, isLater: (argument: string, value: unknown) => boolean): ReturnType<typeof inValue> {
  return inValue(name, (value, { args }) => {
    const lists = listsIn(value).filter(({ rows }) => rows.length > 0);
    if (!Object.entries(args).some(([argument, given]) => isLater(argument, given)) || lists.length === 0) return false;
    for (const { rows } of lists) rows.shift();
    return true;
  });
}

const mayPage = (name: string): boolean => isPagingName(name) || isCursorName(name) || mayBeLimitName(name);

export const pagesTile = defineCheck({
  id: "output.pages-tile",
  claim: "Where a safe tool has an offset and a limit, its small pages add up to one large page.",
  source: POLICY,
  needs: [],
  counts: "paged rows",
  shares: [{ rank: "paging", observation: pagings, calls: ({ parameters }) => (parameters.some(mayPage) ? 6 : 0) }],
  run: async ({ observe }) => (await observe(pagings)).offsets,
  controls: [losesRow("row-lost-between-pages", (name, value) => isOffsetName(name) && Number(value) > 1)],
});

export const cursorsTile = defineCheck({
  id: "behaviour.cursors-tile",
  claim: "Following a tool's cursors gives each row once.",
  source: POLICY,
  needs: [],
  counts: "paged rows",
  run: async ({ observe }) => (await observe(pagings)).cursors,
  controls: [losesRow("row-lost-after-cursor", isCursorName)],
});

export const totalsHold = defineCheck({
  id: "behaviour.totals-hold",
  claim: "A total is the same at each page size, and a list that its limit has cut does not call itself complete.",
  source: POLICY,
  needs: [],
  counts: "cut lists",
  run: async ({ observe }) => (await observe(pagings)).totals,
  controls: [
    inValue("total-counts-the-page", (value, { args }) => {
      const [list] = listsIn(value);
      const [total] = list ? totalsIn(fieldsAbout(value, list.path), list.path.at(-1)) : [];
      const holder = total && at(value, ...total.path.slice(0, -1));
      const isPaged = Object.keys(args).some(isLimitName) && Object.keys(args).some(isOffsetName);
      if (!list || !isPaged || !isObject(holder) || total?.value === list.rows.length) return false;
      holder[total?.path.at(-1) ?? ""] = list.rows.length;
      return true;
    }),
    inValue("never-has-more", (value) => {
      const [list] = listsIn(value);
      if (!list || !isObject(value) || !saysMore(fieldsAbout(value, list.path))) return false;
      value.has_more = false;
      return true;
    }),
  ],
});
