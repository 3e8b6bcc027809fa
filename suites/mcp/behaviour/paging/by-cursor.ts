import { at, excerpt, firstDifference, isObject, type JsonObject } from "../../../../contracts/core/json.js";
import { caught, type Finding, judged, type Outcome, Skip } from "../../../../contracts/core/outcome.js";
import { isNamedNext, nextCursorIn, saysLast, saysMore, totalsIn } from "../../../../engine/guess/page-fields.js";
import { mayLeadToNextPage } from "../../../../engine/guess/paging.js";
import { fieldsAbout, listsIn, type Page, PageRefused, type Pager, rowsAt } from "../../../kit/calls/pages.js";
import { twoSizes } from "./sizes.js";

const MOST_PAGES = 16;
/** Without a limit, the pages are as large as the server likes. */
const MOST_DEFAULT_PAGES = 5;

type Wrong = Omit<Finding, "subject">;

interface Walk {
  rows: unknown[];
  last: Page;
  /** The server said that nothing follows. */
  ended: boolean;
  wrong?: Wrong;
}

/** Follows the cursors until it has `enough` rows. */
async function walk(
  pager: Pager,
  start: Page,
  path: string[],
  paging: JsonObject,
  enough: number,
  mostPages: number,
): Promise<Walk> {
  const name = pager.cursor?.name ?? "";
  const rows = [...rowsAt(start.value, path)];
  const followed = new Set<unknown>();
  let last = start;
  while (rows.length < enough && followed.size < mostPages - 1) {
    const fields = fieldsAbout(last.value, path);
    const cursor = saysLast(fields) ? undefined : nextCursorIn(fields);
    if (cursor === undefined) {
      // The cursor may be somewhere that we do not know, such as in each row.
      if (saysMore(fields) || (followed.size === 0 && !saysLast(fields) && !hasCursorKey(last.value)))
        throw new Skip("its reply has no next cursor that we recognise");
      return { rows, last, ended: true };
    }
    if (followed.has(cursor)) {
      // A log that is being followed gives the same cursor until it has more, and some servers only echo ours.
      const isStuck = saysMore(fields) || fields.some((field) => field.value === cursor && isNamedNext(field));
      if (!isStuck || rowsAt(last.value, path).length === 0) break;
      return {
        rows,
        last,
        ended: false,
        wrong: {
          code: "cursor-loop",
          message: `the cursor ${excerpt(cursor, 40)} leads back to itself`,
          exchange: last.exchange,
        },
      };
    }
    followed.add(cursor);
    const next = await pager.page({ ...paging, [name]: cursor }).catch(caught(PageRefused));
    // Some cursors hold the other arguments, and must come alone.
    const page =
      next instanceof PageRefused
        ? await pager.ask({ ...pager.plan.valid, [name]: cursor }).catch(caught(PageRefused))
        : next;
    if (page instanceof PageRefused) {
      const message = `it refuses the cursor that it has just given: "${excerpt(page.text, 80)}"`;
      return { rows, last, ended: false, wrong: { code: "own-cursor-refused", message, exchange: page.exchange } };
    }
    last = page;
    rows.push(...rowsAt(page.value, path));
  }
  return { rows, last, ended: false };
}

function hasCursorKey(value: unknown): boolean {
  return isObject(value) && Object.entries(value).some(([key, inner]) => mayLeadToNextPage(key) || hasCursorKey(inner));
}

/** A row may carry its place on the page, or a cursor of its own, so rows are known by their ids where they have any. */
function identifierOf(rows: unknown[]): ((row: unknown) => string) | undefined {
  const isUnique = (key: string): boolean =>
    rows.every((row) => at(row, key) !== undefined) &&
    new Set(rows.map((row) => JSON.stringify(at(row, key)))).size === rows.length;
  const key = ["id", "_id", "uuid", "key", "uri", "path", "name"].find(isUnique);
  return key === undefined ? undefined : (row) => JSON.stringify(at(row, key));
}

/** Order is not compared: a history is paged backwards, with each page in order of time. */
function againstWhole(expected: unknown[], { rows, ended, last }: Walk, how: string): Wrong | undefined {
  const idOf = identifierOf(expected) ?? ((row: unknown): string => JSON.stringify(row));
  const timesIn = (list: unknown[], row: unknown): number => list.filter((other) => idOf(other) === idOf(row)).length;
  const lost = expected.find((row) => timesIn(rows, row) < timesIn(expected, row));
  // Rows that are alike may go on past the end of the large page.
  const doubled = expected.find((row) => timesIn(rows.slice(0, expected.length), row) > timesIn(expected, row));
  const { exchange } = last;
  if (doubled !== undefined)
    return { code: "row-repeated", message: `${how}: ${excerpt(doubled, 80)} comes twice`, exchange };
  if (lost === undefined || (!ended && rows.length < expected.length)) return undefined;
  return { code: "row-lost", message: `${how}: ${excerpt(lost, 80)} is on none of them`, exchange };
}

async function withoutLimit(pager: Pager): Promise<{ compared: number; wrong?: Wrong }> {
  const start = await pager.page({});
  const [list] = listsIn(start.value).sort((first, second) => second.rows.length - first.rows.length);
  if (!list || list.rows.length === 0) return { compared: 0 };
  const walked = await walk(pager, start, list.path, {}, Infinity, MOST_DEFAULT_PAGES);
  const { rows, ended, last } = walked;
  const idOf = list.rows.every(isObject) ? identifierOf(list.rows) : undefined;
  const ids = idOf ? rows.map((row) => `${idOf(row)}${JSON.stringify(row)}`) : [];
  const repeated = ids.findIndex((id, index) => ids.indexOf(id) < index);
  const total = totalsIn(fieldsAbout(start.value, list.path), list.path.at(-1))[0];
  let { wrong } = walked;
  if (repeated >= 0)
    wrong ??= {
      code: "row-repeated",
      message: `${excerpt(rows[repeated], 80)} comes on two pages`,
      exchange: last.exchange,
    };
  if (
    ended &&
    last !== start &&
    Number(total?.value) > rows.length &&
    at(last.value, ...(total?.path ?? [])) === total?.value
  )
    wrong ??= {
      code: "row-lost",
      message: `its pages end after ${rows.length} rows, of a total of ${total?.value}`,
      exchange: last.exchange,
    };
  if (wrong && firstDifference(list.rows, rowsAt((await pager.page({}, true)).value, list.path)))
    throw new Skip("the same call twice gives other rows");
  return { compared: last === start && !wrong ? 0 : rows.length, wrong };
}

export async function judgeCursors(pager: Pager): Promise<Outcome> {
  const { cursor, limit, plan } = pager;
  if (!cursor) return judged(0);
  if (!limit) {
    const { compared, wrong } = await withoutLimit(pager);
    return judged(compared, wrong && { ...wrong, subject: plan.tool });
  }
  const { list, largeSize, small, size, requireSteady } = await twoSizes(pager, limit);
  const walked = await walk(pager, small, list.path, { [limit.name]: size }, list.rows.length, MOST_PAGES);
  await requireSteady();
  const wrong =
    walked.wrong ?? againstWhole(list.rows, walked, `pages of ${size} do not add up to one page of ${largeSize}`);
  return judged(list.rows.length, wrong && { ...wrong, subject: plan.tool });
}
