import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { excerpt, objectsIn } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import type { Named } from "../../../contracts/core/session.js";
import { figure, firstFew } from "../../../contracts/core/wording.js";
import { type CatalogCost, catalogCost, ENCODING, loadMeasure, type Measure } from "../../../engine/tokens.js";
import { rewriteResult } from "../../kit/faults/on-the-wire.js";
import { CODEX_SCHEMA_BYTES, type Limit, limitOn, wordsOver } from "./limits.js";
import { costText } from "./wording.js";

const HEAVIEST = 5;

export const catalog = defineCheck({
  id: "budget.catalog",
  claim: "The names, descriptions and input schemas of the tools fit the catalog's share of a model's context.",
  source: POLICY,
  needs: [],
  counts: "tools",
  advisory: (_, settings) => !limitOn("catalogTokens", settings).configured,
  preload: loadMeasure,
  async run(context) {
    const { tools } = context.server.catalog;
    if (tools.length === 0) return judged(0);
    return judgeCatalog(tools, limitOn("catalogTokens", context.settings), await loadMeasure());
  },
  controls: [
    rewriteResult("bloated-description", "tools/list", (result, { settings }) => {
      const tool = objectsIn(result.tools).at(-1);
      const words = wordsOver(limitOn("catalogTokens", settings));
      if (!tool || !words) return false;
      tool.description = words;
      return "catalog";
    }),
  ],
});

export function judgeCatalog(tools: Named[], limit: Limit, measure: Measure): Outcome {
  const cost = catalogCost(tools, measure);
  const message = `the catalog costs ${costText(cost)}, over ${limit.text}; ${heaviestText(cost)}`;
  const over = cost.tokens > limit.tokens;
  return {
    ...judged(tools.length, over && { code: "catalog-over-budget", subject: "catalog", message }),
    notes: [...(over ? [] : [`${costText(cost)}; ${heaviestText(cost)}`]), ...largeSchemas(tools)],
    measurements: { encoding: ENCODING, limitTokens: limit.tokens, catalog: figuresOf(cost) },
  };
}

function largeSchemas(tools: Named[]): string[] {
  const large = tools.filter(
    ({ inputSchema = {} }) => Buffer.byteLength(JSON.stringify(inputSchema)) > CODEX_SCHEMA_BYTES,
  );
  const names = firstFew(
    large.map(({ name }) => excerpt(name, 60)),
    HEAVIEST,
  );
  return names
    ? [`Codex may strip the descriptions from input schemas over ${figure(CODEX_SCHEMA_BYTES)} bytes: ${names}`]
    : [];
}

export function figuresOf({ tools, bytes, tokens }: CatalogCost): Record<string, unknown> {
  return { tools: tools.length, bytes, tokens, heaviest: tools.slice(0, HEAVIEST) };
}

export function heaviestText({ tools }: CatalogCost): string {
  const named = tools.slice(0, HEAVIEST).map(({ name, tokens }) => `${excerpt(name, 60)} ${figure(tokens)}`);
  return `heaviest: ${named.join(", ")}`;
}
