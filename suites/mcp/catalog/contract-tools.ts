import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { objectsIn } from "../../../contracts/core/json.js";
import { judged, Skip } from "../../../contracts/core/outcome.js";
import { boundTools } from "../../../engine/explore/tool-access.js";
import { rewriteResult } from "../../kit/faults/on-the-wire.js";

export const contractTools = defineCheck({
  id: "catalog.contract-tools",
  claim: "The server lists every tool of the contract that it was asked to meet.",
  source: POLICY,
  needs: [],
  counts: "capabilities",
  async run({ settings, absentTools }) {
    if (!settings.contract || settings.contract === "none") throw new Skip("no --contract was asked for");
    const findings = Object.entries(absentTools).flatMap(([capability, tools]) =>
      tools.map((tool) => ({
        code: "tool-absent",
        subject: tool,
        capability,
        message: "the server does not list it",
        advice: `Map its new name with "rename", or declare "without": ["${capability}"].`,
      })),
    );
    return judged(Object.keys(absentTools).length, findings);
  },
  controls: [
    rewriteResult("tool-renamed", "tools/list", (result, wire) => {
      const wanted = Object.entries(wire.binding.tools ?? {}).filter(([name]) => !wire.settings.without.includes(name));
      const bound = boundTools({ ...wire, binding: { tools: Object.fromEntries(wanted) } });
      const tool = objectsIn(result.tools).find(({ name }) => bound.has(String(name)));
      if (tool) tool.name += "_v2";
      return tool && String(tool.name).slice(0, -3);
    }),
  ],
});
