import { expect, test } from "vitest";
import { violationsOf } from "./violations.js";

const row = { type: "object", properties: { id: { type: "integer" } }, required: ["id", "title"] };
const schema = {
  properties: {
    rows: { items: row },
    byName: { additionalProperties: row },
    owner: { anyOf: [row, { type: "null" }] },
    closed: { additionalProperties: false },
  },
};

test.each([
  [{ rows: [{ id: 1, title: "" }] }, []],
  [{ rows: [{ id: 1 }, { id: 2 }] }, ["/rows/* required title"]],
  [{ rows: [{ id: "1", title: "" }, {}] }, ["/rows/*/id type", "/rows/* required id", "/rows/* required title"]],
  [{ byName: { a: { id: 1 }, b: { id: 2 } } }, ["/byName/* required title"]],
  [{ owner: { id: 1 } }, ["/owner anyOf, /owner required title, /owner type"]],
  [{ owner: {} }, ["/owner anyOf, /owner required id, /owner required title, /owner type"]],
  [{ closed: { a: 1, b: 1 } }, ["/closed additionalProperties a", "/closed additionalProperties b"]],
])("%j breaks %j", (value, expected) => {
  expect(violationsOf(schema, value, "s").map(({ signature }) => signature)).toEqual(expected);
});
