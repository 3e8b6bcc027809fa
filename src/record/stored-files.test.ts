import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed } from "../../fixtures/test-support/programs.js";
import { string, writer } from "../../fixtures/test-support/recording.js";
import { checkInMemory, codes, json, refusal, text, tool } from "../../fixtures/test-support/servers.js";

const replay = async (server, version) => {
  const scenarios = [join(import.meta.dirname, `samples/version-${version}.json`)];
  return checkInMemory(server, "scenario.answers", { scenarios, env: { DATA: "${scratch}" } });
};

test.skipIf(!installed("bwrap", "bubblewrap"))(
  "a file of version 1 still tells a sound server from a changed one",
  async () => {
    const notesServer = (order) => () => {
      let [notes, next] = [[], 1];
      const delete_note = writer({ id: { type: "integer" } }, ({ id }) => {
        const isThere = notes.some((note) => note.id === id);
        notes = notes.filter((note) => note.id !== id);
        return isThere ? json({ deleted: id }) : refusal();
      });
      const add_note = writer({ title: string }, ({ title }) => json(notes[notes.push({ id: next++, title }) - 1]));
      return { tools: { add_note, delete_note, list_notes: tool({}, () => json({ notes: order(notes) })) } };
    };
    const statusIn = async (order) => (await replay(notesServer(order), 1)).status;
    expect([await statusIn((notes) => notes), await statusIn((notes) => notes.toReversed())]).toEqual(["pass", "fail"]);
  },
);

/** `price` is that of the last row of a long list. */
const shop = (price) => () => {
  const orders = new Map();
  const add_order = writer({ item: string }, ({ item }) => {
    const id = randomUUID();
    orders.set(id, { item, placed: new Date().toISOString() });
    return text(`Order ${id} placed`);
  });
  const get_order = tool({ id: string }, ({ id }) =>
    orders.has(id) ? json(orders.get(id)) : refusal(`no order ${id}`),
  );
  const row = (_, n) => ({ sku: `SKU-${n}`, price: n === 299 ? price : n, etag: randomUUID() });
  const list_prices = tool({}, () => json({ rows: Array.from({ length: 300 }, row) }));
  const get_total = tool({}, () => ({ ...text("Total: 7"), structuredContent: { total: 7 } }));
  return { tools: { add_order, get_order, get_total, list_prices } };
};

test("so does a file of version 2", async () => {
  expect(codes(await replay(shop(299), 2))).toEqual([]);
  expect(codes(await replay(shop(0), 2))).toEqual(["fail wrong-answer list_prices: with no arguments"]);
});
