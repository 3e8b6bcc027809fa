import { firstDifference, type JsonObject } from "../../../../contracts/core/json.js";
import { Skip } from "../../../../contracts/core/outcome.js";
import type { Parameter } from "../../../../engine/explore/tool-plan.js";
import { isLimitName, mayCutList } from "../../../../engine/guess/paging.js";
import { numberAt } from "../../../../engine/schema/shapes.js";
import { type List, listsIn, type Page, type Pager, rowsAt } from "../../../kit/calls/pages.js";

const LARGE_PAGE = 12;
const SMALL_PAGES = 3;

/** One large page and one small one from the start, and the list that the limit cuts. */
export interface TwoSizes {
  list: List;
  large: Page;
  largeSize: number;
  small: Page;
  size: number;
  /** Where the offset starts. */
  first: number;
  /** The paging arguments of a page from the start. */
  ofSize(size: number): JsonObject;
  /** Throws a `Skip` if the large page is no longer what it was. Call it after the pages that it is compared with. */
  requireSteady(): Promise<Page>;
}

export async function twoSizes(pager: Pager, limit: Parameter): Promise<TwoSizes> {
  const { offset } = pager;
  // Where rows count from 1, the schema shows it by its minimum or its default.
  const first = offset
    ? Math.max(0, numberAt(offset.shape, "minimum") ?? 0, numberAt(offset.shape, "default") ?? 0)
    : 0;
  const ofSize = (size: number): JsonObject => ({ ...(offset && { [offset.name]: first }), [limit.name]: size });
  const least = Math.max(1, numberAt(limit.shape, "minimum") ?? 1);
  const largeSize = Math.min(Math.max(LARGE_PAGE, least * SMALL_PAGES), numberAt(limit.shape, "maximum") ?? Infinity);
  const large = await pager.page(ofSize(largeSize));
  const lists = listsIn(large.value).filter((list) => mayCutList(limit.name, list.path.at(-1) ?? ""));
  const longest = Math.min(largeSize, Math.max(0, ...lists.map(({ rows }) => rows.length)));
  const size = Math.max(least, Math.ceil(longest / SMALL_PAGES));
  const small = longest > size ? await pager.page(ofSize(size)) : large;
  const shorter = lists.filter(({ path, rows }) => rowsAt(small.value, path).length < rows.length);
  // A list of facets or of edges may shrink too, but only the paged one is as long as the limit.
  const list =
    shorter.find(({ path }) => rowsAt(small.value, path).length === size) ??
    (isLimitName(limit.name) ? shorter[0] : undefined);
  if (!list) throw new Skip("no list in its reply gets shorter with the limit");
  const requireSteady = async (): Promise<Page> => {
    const again = await pager.page(ofSize(largeSize), true);
    if (firstDifference(list.rows, rowsAt(again.value, list.path)))
      throw new Skip("the same call twice gives other rows");
    return again;
  };
  return { list, large, largeSize, small, size, first, ofSize, requireSteady };
}
