import type { ReportedGoBuild, ReportedModule } from "../../../contracts/binary/answers.js";
import { excerpt } from "../../../contracts/core/json.js";
import type { Layout } from "../../../oracles/binary.js";
import { type GoModule, type GoModules, readGoBuildInfo, readMarkedModules } from "../../../oracles/go/build-info.js";
import { type Comparison, type Expected, matchRows } from "../compare/match-rows.js";
import type { Mistake } from "../compare/rows.js";

export function compareGoBuild(layout: Layout, reported: ReportedGoBuild | null): Comparison {
  const info = readGoBuildInfo(layout);
  const only = (code: string, message: string): Comparison => ({ compared: 1, mistakes: [{ code, message }] });
  if (!reported) {
    if (!info) return { compared: 1, mistakes: [] };
    return only(
      "missing-build-info",
      `the file was built with ${excerpt(info.goVersion)}, and the server reports no build info`,
    );
  }
  // Without its header Go itself finds nothing, but a server that finds the module text is not wrong.
  const modules = info ?? readMarkedModules(layout);
  if (!modules) return only("invented-build-info", "the file has no Go build info, and the server reports some");
  const { compared, mistakes } = compareModules(modules, reported.dependencies);
  return {
    compared: compared + 1,
    mistakes: [...(info ? versionMistakes(info.goVersion, reported.goVersion) : []), ...mistakes],
  };
}

/** Tools may leave out the "go" before a version, and the experiments after it. */
function versionMistakes(expected: string, actual: string | undefined): Mistake[] {
  const spellings = [expected, expected.replace(/[ -]X:.*/, "")].flatMap((one) => [one, one.replace(/^go/, "")]);
  if (actual === undefined || spellings.includes(actual)) return [];
  const message = `the file was built with ${excerpt(expected)}, and the server reports ${excerpt(actual)}`;
  return [{ code: "wrong-go-version", message, expected, actual }];
}

function compareModules({ dependencies }: GoModules, reported: ReportedModule[]): Comparison {
  const factsOf = ({ version, replacement }: ReportedModule): string =>
    `${version}${replacement ? `, replaced by ${replacement.path} ${replacement.version}` : ""}`;
  const expected = dependencies.map(
    (module): Expected<ReportedModule> => ({
      name: module.path,
      keys: [module.path, module.replacement?.path ?? module.path],
      facts: factsOf(module),
      fits: (row) => fits(module, row),
    }),
  );
  return matchRows({ noun: "module", expected, keyOf: ({ path }) => `${path}`, factsOf }, reported);
}

/** With no `replacement`, a replaced module may be given as it was required, or as what was built in its place. */
function fits({ path, version, replacement }: GoModule, row: ReportedModule): boolean {
  const isAsRequired = row.path === path && row.version === version;
  if (row.replacement === undefined)
    return isAsRequired || (replacement !== undefined && row.version === replacement.version);
  return (
    isAsRequired && row.replacement?.path === replacement?.path && row.replacement?.version === replacement?.version
  );
}
