import { expect, test } from "vitest";
import { HOLE, variableMark } from "../play/marks.js";
import { TreeMaker } from "./tree.js";

const maker = new TreeMaker({ texts: ["/home/ann"] }, Object.entries({ small: 7, large: 7000 }));

test.each([
  [{ paths: ["/home/ann/a"] }, { paths: [`${HOLE}/a`] }],
  [
    { id: 7, count: 7 },
    { id: variableMark("small"), count: 7 },
  ],
  [{ count: 7000 }, { count: variableMark("large") }],
  ['["/home/ann"]', { $json: [HOLE] }],
])("%j has the tree %j", (value, tree) => expect(maker.tree(value)).toEqual(tree));
