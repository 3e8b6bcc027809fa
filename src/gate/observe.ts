import { firstDifference, mapJson } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { Catalog, Named } from "../../contracts/core/session.js";
import type { Profile } from "../../contracts/rea/types/profiles.js";
import { isReadOnly } from "../../engine/explore/tool-access.js";
import { CHECKS } from "../../suites/index.js";
import type { AnsweredTool } from "../baseline/baseline.js";
import type { Run } from "../baseline/record.js";
import type { Config } from "../config/config.js";
import { matcher } from "../config/globs.js";
import { RELEASE } from "../release.js";
import type { Redact } from "../report/redact.js";
import type { GateReport } from "../report/report.js";
import { Scope } from "../target/scope.js";
import type { Target } from "../target/target.js";
import { byCheck } from "../target/traffic-order.js";
import { UsageError } from "../usage-error.js";
import { offersOf } from "./offers.js";

/** A finished run as a baseline sees it. */
export async function observe(
  target: Target,
  config: Config,
  report: GateReport,
  redact: Redact,
  portable: Run["portable"],
): Promise<Run> {
  const { settings } = target.setup;
  const { seed, rename } = settings;
  const { checks, stopped } = report;
  const usual = target.probed.facts.catalog;
  const { tools, prompts, defaultProfile } = stopped ? { ...usual, defaultProfile: null } : await fullCatalog(target);
  const masked = redact({
    catalog: {
      tools,
      prompts,
      resources: usual.resources?.map(lasting),
      resourceTemplates: usual.resourceTemplates?.map(lasting),
    },
    answered: answeredBy(target, checks),
    offers: offersOf(target, checks),
    withheld: withheldTools(target, config),
    succeeded: [...new Set(target.pool.traffic.heard.flatMap(({ tool, succeeded }) => (succeeded && tool) || []))],
  });
  const isPort = (leaf: unknown): boolean =>
    Object.values(target.setup.ports.servicePorts ?? {}).includes(String(leaf));
  const all = [...CHECKS, ...(config.checks ?? [])];
  const ran = new Set(checks.map(({ id }) => id));
  return {
    ...mapJson(masked, { leaf: (leaf) => (typeof leaf === "string" || isPort(leaf) ? portable(String(leaf)) : leaf) }),
    seed,
    defaultProfile,
    renamedTools: rename.tools,
    release: RELEASE,
    checks,
    leftOut: new Set(all.map(({ id }) => id).filter((id) => !ran.has(id))),
    timed: new Set(all.filter(({ dependsOnTiming }) => dependsOnTiming).map(({ id }) => id)),
    portable,
  };
}

/** A resource's size and time of change belong to its data. */
function lasting({ name, uri, uriTemplate, title, description, mimeType }: Named): Named {
  return { name, uri, uriTemplate, title, description, mimeType };
}

function withheldTools({ probed, setup: { settings, limits } }: Target, { denyTools }: Config): string[] {
  const isDeniedByUser = matcher(denyTools);
  const isOffered = (name: string): boolean =>
    isReadOnly(name, { server: probed.facts }) || settings.isAllowed(name) || Object.hasOwn(settings.samples, name);
  const names = probed.facts.catalog.tools.map(({ name }) => name);
  return names.filter((name) => isOffered(name) && !isDeniedByUser(name) && !limits.calls.has(name));
}

function answeredBy({ pool: { traffic } }: Target, checks: GateReport["checks"]): AnsweredTool[] {
  const late = checks
    .flatMap(({ findings }) => findings)
    .filter(({ code, severity }) => code === "timeout" && severity === "warn");
  const all = byCheck(traffic.heard).flatMap(([id, heard]) =>
    heard.flatMap(({ tool, answered }) => (tool !== undefined && answered ? { tool, shownBy: id || undefined } : [])),
  );
  return [...groupBy(all, ({ tool }) => tool).values()]
    .flatMap((entries) => entries.slice(0, 1))
    .map((one) => (late.some(({ subject }) => subject === one.tool) ? { ...one, timedOut: true } : one));
}

/** A compact schema omits bounds, so a change to them shows only in the full profile. */
async function fullCatalog(target: Target): Promise<Catalog & { defaultProfile: Profile | null }> {
  const usual = target.probed.facts.catalog;
  const { input, output } = target.chosen.binding.profiles?.variables ?? {};
  if (!input || !output || target.setup.settings.url) return { ...usual, defaultProfile: null };
  const { tools, prompts } = await target
    .scoped(new Scope(target.pool), async ({ session }) =>
      (await session({ env: { [input]: "full", [output]: "full" } })).catalog(),
    )
    .catch((error: unknown) => {
      if (!(error instanceof ServerFault || error instanceof Skip)) throw error;
      throw new UsageError(
        `the baseline needs the catalog of the full profile, which cannot be read: ${error.message}`,
      );
    });
  const inputs = (list: Named[]): object => Object.fromEntries(list.map((tool) => [tool.name, tool.inputSchema]));
  const defaultProfile: Profile = {
    input: firstDifference(inputs(usual.tools), inputs(tools)) ? "compact" : "full",
    output: usual.tools.some(({ outputSchema }) => outputSchema) ? "full" : "off",
  };
  return { tools, prompts, defaultProfile };
}
