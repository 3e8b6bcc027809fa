import { describe, expect, test } from "vitest";
import {
  checkInMemory,
  codes,
  gateInMemory,
  json,
  refusal,
  text,
  tool,
} from "../../../fixtures/test-support/servers.js";
import { secretsGiven } from "./secrets.js";

const READS = { annotations: { readOnlyHint: true, openWorldHint: false } };
const string = { type: "string" };
const limit = { type: "integer", minimum: 1, maximum: 200 };
const read = (properties, call, more = {}) => tool(properties, call, { ...READS, ...more });
const needing = (properties, call, more = {}) =>
  read({}, call, { inputSchema: { type: "object", properties, required: Object.keys(properties) }, ...more });
const rows = Array.from({ length: 10 }, (_, index) => ({ id: index + 1, title: `row ${index + 1}` }));
const found = (report) => report.checks.flatMap(codes);

describe("cursors", () => {
  const paged = (page, properties = { cursor: string, limit }) =>
    read(properties, ({ cursor = "at0", limit = 4 }) => {
      if (!/^at\d+$/.test(cursor)) return refusal("bad cursor");
      const from = Number(cursor.slice(2));
      const { items = rows.slice(from, from + limit), next = from + limit, ...rest } = page(from, limit);
      return json({ items, nextCursor: next < rows.length ? `at${next}` : null, ...rest });
    });

  test("each way of losing or repeating a row fails, and each sound way of paging passes", async () => {
    const tools = {
      sound: paged(() => ({})),
      no_limit: paged(() => ({ total: 10 }), { cursor: string }),
      ranked: paged((from, size) => ({ items: rows.slice(from, from + size).map((row, rank) => ({ ...row, rank })) })),
      backwards: paged((from, size) => ({
        items: rows
          .toReversed()
          .slice(from, from + size)
          .reverse(),
      })),
      changing: paged((_, size) => ({ items: rows.slice(0, size).map(() => ({ id: Math.random() })) })),
      hides_cursor: paged((from, size) => ({ nextCursor: undefined, hasMore: from + size < rows.length })),
      skips: paged((from, size) => ({ next: from + size + 1 })),
      overlaps: paged((from, size) => ({ next: from + size - 1 })),
      ends_early: paged((from, size) => ({ next: from + 2 * size > rows.length ? 99 : from + size })),
      stuck: paged((_, size) => ({ next: size })),
      foreign: paged(() => ({ nextCursor: "page-two" })),
      no_limit_skips: paged((from) => ({ next: from + 5, total: 10 }), { cursor: string }),
      no_limit_overlaps: paged((from) => ({ next: from + 3 }), { cursor: string }),
    };
    const result = await checkInMemory({ tools }, "behaviour.cursors-tile");
    expect(codes(result)).toEqual([
      "fail row-lost skips",
      "fail row-repeated overlaps",
      "fail row-lost ends_early",
      "fail cursor-loop stuck",
      "fail own-cursor-refused foreign",
      "fail row-lost no_limit_skips",
      "fail row-repeated no_limit_overlaps",
    ]);
    expect(result.skipped).toMatchObject([{ subject: "changing" }, { subject: "hides_cursor" }]);
  });
});

test("a total holds at each page size, and a cut list does not call itself complete", async () => {
  const offset = { type: "integer", minimum: 0 };
  const listing = (fields, properties = { limit }) =>
    read(properties, ({ limit = 50, offset = 0 }) => {
      const page = rows.slice(offset, offset + limit);
      return json({ page, ...fields(page.length, offset) });
    });
  let ticks = 0;
  const tools = {
    sound: listing((shown) => ({ total: 10, complete: shown === 10, totalPages: Math.ceil(10 / shown) })),
    other_cut: listing((shown) => ({ truncated: false, hasMore: shown < 10 })),
    text_not_cut: listing(() => ({ truncated: false, total: 10 })),
    growing: listing(() => ({ total: 100 + ticks++ })),
    dice: read({ count: limit }, ({ count = 1 }) => json({ rolls: Array(count).fill(3), total: 3 * count })),
    always_complete: listing(() => ({ complete: true })),
    off_by_one: listing((shown) => ({ info: { has_more: shown < 9 } })),
    short_complete: listing((shown) => ({ complete: shown !== 9 })),
    counts_page: listing((shown) => ({ totalCount: shown }), { limit, offset }),
    counts_reply: listing((shown) => ({ total: shown })),
  };
  expect(codes(await checkInMemory({ tools }, "behaviour.totals-hold"))).toEqual([
    "fail cut-list-called-complete always_complete",
    "fail cut-list-called-complete off_by_one",
    "fail cut-list-called-complete short_complete",
    "fail total-changes counts_page",
    "warn total-changes counts_reply",
  ]);
});

test("a tool with no openWorldHint still has the calls that show a cut list", async () => {
  const tree = tool({ limit }, ({ limit = 50 }) => json({ leaves: rows.slice(0, limit), truncated: false }), {
    annotations: { readOnlyHint: true },
  });
  expect(found(await gateInMemory({ tools: { tree } }, ["behaviour.*", "output.*"]))).toEqual([
    "fail cut-list-called-complete tree",
  ]);
});

test.each([
  ["all", () => true, "gone", []],
  ["all but the last", (id) => id < 10, "no such ticket", ["fail listed-but-refused get_ticket after list_tickets"]],
  [
    "all but a private one",
    (id) => id !== 3,
    "403 Forbidden",
    ["warn listed-but-refused get_ticket after list_tickets"],
  ],
  ["none", () => false, "no such ticket", ["warn listed-but-refused get_ticket after list_tickets"]],
])("a getter that takes %s of the listed rows", async (_, takes, why, expected) => {
  const tools = {
    list_tickets: read({}, () => json({ tickets: rows })),
    get_ticket: needing({ ticket_id: { type: "integer" } }, ({ ticket_id }) =>
      takes(ticket_id) ? text("ok") : refusal(why),
    ),
    get_user: needing({ id: { type: "integer" } }, () => refusal("no such user")),
  };
  const result = await checkInMemory({ tools }, "behaviour.listed-is-gettable");
  expect([codes(result), result.compared.count]).toEqual([expected, 10]);
});

test("a getter that says no in a success has refused", async () => {
  const tools = {
    list_tickets: read({}, () => json({ tickets: rows })),
    get_ticket: needing({ id: { type: "integer" } }, ({ id }) => json(id < 10 ? rows[id] : { error: "not found" })),
  };
  expect((await checkInMemory({ tools }, "behaviour.listed-is-gettable")).status).toBe("fail");
});

describe("read-only tools", () => {
  const inbox = (marksAsRead) => () => {
    const unread = new Set(rows.map(({ id }) => id));
    let requests = 0;
    return {
      tools: {
        summary: read({}, () => json({ unread: unread.size, requests: requests++, at: new Date().toISOString() })),
        coin: read({}, () => json({ side: Math.random() })),
        get_message: needing({ id: { type: "integer" } }, ({ id }) => {
          if (marksAsRead) unread.delete(id);
          return id > 0 && id <= 10 ? text("hello") : refusal();
        }),
      },
    };
  };

  test.each([
    [true, ["warn read-changes-state get_message"]],
    [false, []],
  ])("where reading marks as read: %s", async (marksAsRead, expected) => {
    const result = await checkInMemory(inbox(marksAsRead), "behaviour.reads-change-nothing");
    expect([codes(result), result.compared.count]).toEqual([expected, 3]);
  });
});

test("repeating an idempotent call may change a time, and nothing else", async () => {
  const server = () => {
    const state = { tags: [], title: "", changedAt: "" };
    const write = (change) =>
      tool(
        {},
        () => {
          change();
          state.changedAt = new Date().toISOString();
          return text("done");
        },
        { annotations: { idempotentHint: true } },
      );
    return {
      tools: {
        show: read({}, () => json(state)),
        set_title: write(() => (state.title = "a")),
        tag: write(() => state.tags.push("a")),
      },
    };
  };
  const result = await checkInMemory(server, "behaviour.idempotent", { samples: { set_title: [{}], tag: [{}] } });
  expect(codes(result)).toEqual(["warn repeat-changes-state tag"]);
});

describe("with no earlier build and no sample", () => {
  const FRAMEWORK = "MCP error -32602: Output validation error: Invalid structured content for tool";
  const judge = async (server) => found(await gateInMemory(server, ["behaviour.*", "output.*"], { allowTools: ["*"] }));
  const plain = { annotations: undefined };

  test.each([
    [false, ["fail breaks-output-schema dump_contacts"]],
    [true, []],
  ])("a stored field that shows only once there is a row (mended: %s)", async (mended, expected) => {
    const contact = { type: "object", properties: { nick: string }, additionalProperties: false };
    const outputSchema = { type: "object", properties: { contacts: { type: "array", items: contact } } };
    const server = () => {
      const contacts = [];
      const add = ({ nicks }) => text(contacts.push(...nicks.map((nick) => (mended ? { nick } : { nick, _rev: 1 }))));
      return {
        tools: {
          dump_contacts: tool({}, () => json({ contacts }), { ...plain, outputSchema }),
          import_contacts: needing({ nicks: { type: "array", items: string } }, add, plain),
        },
      };
    };
    expect(await judge(server)).toEqual(expected);
  });

  test.each([
    [false, ["fail own-output-refused disk_usage"]],
    [true, []],
  ])(
    "a result that the framework refuses, behind a path that another tool gives (mended: %s)",
    async (mended, expected) => {
      const usage = ({ directory }) =>
        directory !== "/data/share" ? refusal("not shared") : mended ? text("4 KB") : refusal(FRAMEWORK);
      const tools = {
        disk_usage: needing({ directory: string }, usage),
        shares: read({}, () => text("Shared folders:\n/data/share")),
      };
      expect(await judge({ tools })).toEqual(expected);
    },
  );

  test("a result that the framework refuses on every call is one failure", async () => {
    const tools = { render: needing({ symbol: string }, () => refusal(FRAMEWORK), plain) };
    expect(await judge({ tools })).toEqual(["fail own-output-refused render"]);
  });

  test("a tool that refuses everything warns, unless it wants a value that we cannot know", async () => {
    const tools = {
      forecast: needing({ unit: { enum: ["C", "F"] } }, () => refusal("upstream said 404"), plain),
      search: needing({ query: string }, () => refusal("no API key")),
      suggest: needing({ text: string }, () => refusal("no API key")),
      get_order: needing({ order_id: string }, () => refusal("no such order")),
      find_order: needing({ order_id: string, unit: { enum: ["C"] } }, () => refusal("no such order")),
      get_bill: needing({ bill_id: string }, () => refusal("Internal server error")),
      locate: read({ city: string, zip: string }, () => refusal("either city or zip is required")),
    };
    expect((await judge({ tools })).sort()).toEqual([
      "warn always-refuses forecast",
      "warn always-refuses get_bill",
      "warn always-refuses search",
    ]);
  });

  test("tools that answer are what a pass of that check counts", async () => {
    const result = await checkInMemory({ tools: { a: read({}), b: read({}) } }, "behaviour.tools-answer");
    expect(result).toMatchObject({ status: "pass", compared: { count: 2 } });
  });

  test("a stack trace and an unflagged error warn", async () => {
    const trace = "TypeError: boom\n    at run (file:///app/index.js:3:9)";
    const tools = {
      throws: needing({ id: string }, () => refusal(trace)),
      tail_log: read({}, () => text(`12:00 started\n${trace}`)),
      whoami: read({}, () => text('{"status":401,"object":"error"}')),
      demo: needing({ kind: { enum: ["error"] } }, () => text("Error: as asked")),
    };
    expect(await judge({ tools })).toEqual(["warn stack-trace throws", "warn error-as-success whoami"]);
  });

  test("a tool that sends only errors as successes is unanswered, and one that reports errors has answered", async () => {
    const tools = {
      in_json: read({}, () => json({ error: "fetch failed" })),
      in_prose: read({}, () => text("Error searching the library: TypeError: fetch failed")),
      tail_log: read({}, () => text("ERROR: connection refused")),
      search: read({}, () => text("No results found")),
    };
    const { coverage } = await gateInMemory({ tools }, ["output.*"]);
    expect(coverage.tools.map(({ status }) => status)).toEqual(["unanswered", "unanswered", "answered", "answered"]);
    expect(coverage.answered).toBe(2);
  });
});

describe("secrets", () => {
  test("only a name that ends like a secret's counts, with a value that could be one", () => {
    const value = "s3cr3t-value";
    const names = [
      "API_KEY",
      "githubToken",
      "PGPASSWORD",
      "TOKEN_URL",
      "KEY_FILE",
      "AUTH_MODE",
      "MAX_TOKENS",
      "PUBLIC_KEY",
    ];
    const env = {
      ...Object.fromEntries(names.map((name) => [name, value])),
      SSH_KEY: "/keys/id_rsa",
      PIN_SECRET: "1234",
    };
    expect(secretsGiven({ env, headers: { Authorization: `Bearer ${value}` } })).toEqual(
      ["API_KEY", "githubToken", "PGPASSWORD", "Authorization"].map((name) => ({ name, value })),
    );
  });

  test("one in a reply or a log message fails, and the report does not repeat it", async () => {
    const secret = 'pä"ss-4f9c2d71';
    const tools = {
      config: read({}, () => json({ password: secret })),
      login: read({}, (_, { send }) => {
        send({ method: "notifications/message", params: { level: "debug", data: `using ${secret}` } });
        return text("ok");
      }),
      quiet: read({}, () => text("ok")),
    };
    const report = await gateInMemory({ tools }, ["behaviour.secrets-kept"], { env: { DB_PASSWORD: secret } });
    expect(found(report)).toEqual(["fail secret-disclosed config", "fail secret-disclosed notifications/message"]);
    expect(JSON.stringify(report)).not.toContain("4f9c2d71");
  });
});

test("an answer that changes with each read is not blamed on another tool", async () => {
  const server = () => {
    let [touches, ticks] = [0, 0];
    const clock = read({}, () => json({ ticks: touches > 0 ? ++ticks : 0 }));
    return { tools: { clock, touch: needing({ id: { type: "integer" } }, () => text(++touches)) } };
  };
  expect(await checkInMemory(server, "behaviour.reads-change-nothing")).toMatchObject({ status: "pass" });
});
