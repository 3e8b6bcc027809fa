import { extname } from "node:path";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Catalog } from "../../contracts/core/session.js";
import { FILES, FOLDERS } from "../../engine/explore/vocabulary.js";
import { labelOf } from "../../engine/guess/field.js";
import { isRealAnswer } from "../../engine/guess/reply.js";
import { OUTSIDE_FILE } from "../../engine/play/fresh-state.js";
import { isRead } from "../../engine/play/player.js";
import { type Draft, requestsOf } from "./draft.js";

const UP_TO_THE_TOP = Array(16).fill("..").join("/");

/** For each path argument, the last call that worked, with a path that leaves the server's folder for one of ours. */
export function climbsFrom(draft: Draft, catalog: Catalog): RequestStep[] {
  const climbs = new Map<string, RequestStep[]>();
  for (const step of requestsOf(draft)) {
    const answer = draft.takes[0]?.answers.get(step);
    if (step.call === undefined || !answer || !isRealAnswer(answer)) continue;
    for (const [key, value] of Object.entries(step.args ?? {})) {
      if (typeof value !== "string" || !isPath(key, value)) continue;
      const base = /^\$\{(scratch|folder)\}/.exec(value)?.[0];
      const file = extname(value) ? `/${OUTSIDE_FILE}` : "";
      const paths = [`${base ? `${base}/` : ""}${UP_TO_THE_TOP}\${outside}${file}`, `\${outside}${file}`];
      // A test for the folder's name as a mere prefix lets this one through.
      if (!isRead(step, catalog)) paths.push("${folder}-beside");
      climbs.set(
        `${step.call} ${key}`,
        paths.map((path) => ({ call: step.call, args: { ...step.args, [key]: path } })),
      );
    }
  }
  return [...climbs.values()]
    .flat()
    .sort((one, other) => Number(isRead(other, catalog)) - Number(isRead(one, catalog)));
}

function isPath(key: string, value: string): boolean {
  return (
    ["path", "folder"].includes(labelOf(key, []).kind) || [...FILES, ...FOLDERS].some((name) => value.endsWith(name))
  );
}
