import { rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { excerpt } from "../../contracts/core/json.js";
import { type RequestStep, targetOf } from "../../contracts/core/scenario.js";
import { escapeRegExp } from "../../engine/play/patterns.js";
import { isRead } from "../../engine/play/player.js";
import { filled } from "../../engine/play/variables.js";
import { atExit } from "../driver/at-exit.js";
import { writeWhole } from "../files/write.js";
import type { Redact } from "../report/redact.js";
import { type Draft, requestsOf } from "./draft.js";

const STAND_IN = "crosscheck-recording-";

/** The reads that list the project's own folder, which changes with every commit and with this very recording. */
export function projectReads(draft: Draft, path: string, { settings, ports, server }: Context): RequestStep[] {
  const [take] = draft.takes;
  const projects = [settings.cwd ?? process.cwd(), dirname(resolve(path))];
  const sent = JSON.stringify(requestsOf(draft).map(({ args }) => args));
  const entries = projects
    .flatMap((folder) => ports.files.list(folder))
    .filter((name) => /[._]/.test(name) && !sent.includes(name));
  const holdsProject = (value: unknown): boolean =>
    projects.some((project) => `${project}/`.startsWith(`${value}/`) && value !== "");
  return requestsOf(draft).filter((step) => {
    if (!take || !isRead(step, server.catalog)) return false;
    const text = take.answers.get(step)?.text ?? "";
    const values = Object.values(filled(step.args ?? {}, take.variables) as object).flat();
    return values.some(holdsProject) || new Set(entries.filter((name) => text.includes(name))).size > 1;
  });
}

/**
 * A tool that searches the project would find the recording itself. So `retake` runs with a file like it in place, and
 * this returns the steps that noticed, with their tool's other calls on the project.
 */
export async function projectSearches(
  drafts: Draft[],
  path: string,
  { settings }: Context,
  redact: Redact,
  retake: () => Promise<void>,
): Promise<Set<RequestStep>> {
  const standIn = join(dirname(path), `${STAND_IN}${process.pid}.json`);
  const heard = (): { step: RequestStep; texts: string[] }[] =>
    drafts.flatMap((draft) =>
      requestsOf(draft).map((step) => ({
        step,
        texts: draft.takes.map(({ answers }) => answers.get(step)?.text ?? ""),
      })),
    );
  const said = redact({ actual: heard().map(({ step, texts }) => [step.args, excerpt(texts[0], 300)]) });
  const words = JSON.stringify(said).match(/\p{L}{2,}/gu) ?? [];
  const sent = said.actual.flatMap(([args]) => Object.values(args ?? {}).flat());
  const remove = (): void => rmSync(standIn, { force: true });
  const withdraw = atExit(remove, { folder: standIn });
  try {
    writeWhole(standIn, JSON.stringify([...new Set([...words, ...sent])]));
    await retake();
  } finally {
    remove();
    withdraw();
  }
  const project = new RegExp(`${escapeRegExp(settings.cwd ?? process.cwd())}/?(?![\\w./-])`);
  const onProject = heard().filter(({ texts }) => texts.some((text) => text.includes(STAND_IN) || project.test(text)));
  const noticed = onProject.filter(
    ({ texts: [without, first = "", second] }) => first.includes(STAND_IN) || (first === second && first !== without),
  );
  const tools = new Set(noticed.map(({ step }) => targetOf(step)));
  return new Set(onProject.map(({ step }) => step).filter((step) => tools.has(targetOf(step))));
}
