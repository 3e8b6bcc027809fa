import type { Context } from "../../contracts/core/context.js";
import { type Scenario, targetOf } from "../../contracts/core/scenario.js";
import { matcher } from "../config/globs.js";
import { UsageError } from "../usage-error.js";
import { requestsOf } from "./candidate.js";

/** Whether `--tool` names a tool, a prompt or a resource. Undefined without that flag. A glob must match something. */
export function chosenTools(
  globs: string[] | undefined,
  scenarios: Scenario[],
  { server: { catalog } }: Context,
): ((subject: string) => boolean) | undefined {
  if (!globs?.length) return undefined;
  const { tools, prompts, resources = [], resourceTemplates = [] } = catalog;
  const subjects = [
    ...[...tools, ...prompts].map(({ name }) => name),
    ...[...resources, ...resourceTemplates].map(({ uri, uriTemplate }) => String(uri ?? uriTemplate)),
    ...scenarios.flatMap(requestsOf).map(targetOf),
  ];
  // A template's braces are no part of a glob.
  const unmatched = globs.find((glob) => !subjects.includes(glob) && !subjects.some(matcher([glob])));
  if (unmatched !== undefined) throw new UsageError(`--tool ${unmatched}: no tool has such a name`);
  const matches = matcher(globs);
  return (subject) => globs.includes(subject) || matches(subject);
}
