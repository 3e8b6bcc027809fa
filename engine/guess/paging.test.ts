import { expect, test } from "vitest";
import { mayCutList } from "./paging.js";

test.each([
  ["limit", "nodes", true],
  ["top_k", "nodes", true],
  ["max_nodes", "nodes", true],
  ["num_results", "nodes", true],
  ["max_days", "nodes", false],
  ["num_days", "nodes", false],
])("%s may cut a list of %s: %s", (limit, list, cuts) => expect(mayCutList(limit, list)).toBe(cuts));
