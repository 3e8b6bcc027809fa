import { defineCheck, POLICY, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, objectsIn } from "../../../contracts/core/json.js";
import { sum } from "../../../contracts/core/lists.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import { LIST_NAMES, type Listing } from "../../../contracts/core/session.js";
import { rewriteReply, rewriteResult } from "../../kit/faults/on-the-wire.js";

/** Every list that the server declares, with all its pages. */
async function allLists(context: Context): Promise<Listing[]> {
  const session = await context.session();
  const listings: (Listing | undefined)[] = [];
  for (const name of LIST_NAMES) listings.push(await session.list(name));
  return listings.filter((listing) => listing !== undefined);
}

const LISTING_CODES = { refused: "list-refused", malformed: "list-malformed", loop: "cursor-loop" };

function toFinding({ method, problem }: Listing): Finding[] {
  if (!problem) return [];
  // Many servers have resources and no templates, and hosts expect that.
  const tolerated = method === "resources/templates/list" && problem.kind === "refused";
  return [
    {
      code: LISTING_CODES[problem.kind],
      subject: method,
      message: problem.message,
      exchange: problem.reply.exchange,
      severity: tolerated ? "warn" : undefined,
    },
  ];
}

async function undeclaredLists(context: Context): Promise<Finding[]> {
  const undeclared = ["tools", "prompts", "resources"].filter(
    (name) => !at(context.server.greeting, "capabilities", name),
  );
  if (undeclared.length === 0) return [];
  const session = await context.session();
  const findings: Finding[] = [];
  for (const name of undeclared) {
    const { result, exchange } = await session.request(`${name}/list`, undefined, { invalid: true });
    const message = `the server has ${name} but does not declare the ${name} capability, so a host will not ask for them`;
    if (objectsIn(result?.[name]).length > 0)
      findings.push({ code: `${name}-undeclared`, subject: "capabilities", message, exchange });
  }
  return findings;
}

export const listsComplete = defineCheck({
  id: "catalog.lists-complete",
  claim: "Every list that the server declares can be read to its last page.",
  source: spec("2025-11-25", "server/utilities/pagination"),
  needs: [],
  counts: "pages",
  async run(context) {
    const listings = await context.observe(allLists);
    const pages = sum(listings.map((listing) => listing.pages));
    return judged(pages, listings.flatMap(toFinding), await undeclaredLists(context));
  },
  controls: [
    rewriteReply("cursor-never-advances", "tools/list", (reply) => {
      reply.result = { tools: [], ...(reply.result as object), nextCursor: "page-2" };
      delete reply.error;
      return "cursor";
    }),
    rewriteResult(
      "tools-undeclared",
      "initialize",
      ({ capabilities }, { server }) =>
        server.catalog.tools.length > 0 && Reflect.deleteProperty(capabilities as object, "tools"),
    ),
  ],
});

/** Resources are told apart by address, and may share a name. */
const KEYS: Record<string, string> = { "resources/list": "uri", "resources/templates/list": "uriTemplate" };

export const uniqueNames = defineCheck({
  id: "catalog.unique-names",
  claim: "No list holds the same name twice, on one page or across pages.",
  source: POLICY,
  needs: [],
  counts: "names",
  async run({ observe }) {
    const findings: Finding[] = [];
    let compared = 0;
    for (const { method, items } of await observe(allLists)) {
      const seen = new Set<unknown>();
      for (const item of items) {
        const key = item[KEYS[method] ?? "name"];
        if (seen.has(key))
          findings.push({ code: "listed-twice", subject: `${method} ${key}`, message: "it is listed more than once" });
        seen.add(key);
      }
      compared += items.length;
    }
    return judged(compared, findings);
  },
  controls: [
    rewriteResult("tool-listed-twice", "tools/list", (result) => {
      const tools = objectsIn(result.tools);
      result.tools = [...tools, ...tools.slice(0, 1)];
      return tools.length > 0 && String(tools[0]?.name);
    }),
  ],
});
