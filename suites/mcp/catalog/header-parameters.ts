import { defineCheck, spec } from "../../../contracts/core/check.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import type { Named } from "../../../contracts/core/session.js";
import { headerParams } from "../../../engine/schema/header-params.js";
import { withProperty } from "../../kit/faults/in-the-catalog.js";

export const headerParameters = defineCheck({
  id: "catalog.header-parameters",
  claim: "Each x-mcp-header is a header name of its own, on a string, integer or boolean property.",
  source: spec("2026-07-28", "server/tools"),
  needs: [],
  counts: "tools",
  async run({ server, session }) {
    // A server may leave the keyword out of the era that does not know it.
    const isSecondEra = server.eras.indexOf("modern") > 0;
    const modern = isSecondEra ? (await (await session({ era: "modern" })).firstCatalog()).tools : [];
    return judged(server.catalog.tools.length, [...server.catalog.tools, ...modern].flatMap(invalidHeaders));
  },
  controls: [withProperty("header-with-a-space", { type: "string", "x-mcp-header": "Two Words" })],
});

function invalidHeaders({ name, inputSchema }: Named): Finding[] {
  return headerParams(Object(inputSchema)).flatMap(({ pointer, problem }) =>
    problem
      ? [
          {
            code: problem.code,
            subject: `${name} inputSchema${pointer}`,
            message: `${problem.message}, so a client over HTTP drops the tool`,
          },
        ]
      : [],
  );
}
