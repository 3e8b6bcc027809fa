import { rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { excerpt } from "../../contracts/core/json.js";
import { targetOf } from "../../contracts/core/scenario.js";
import { escapeRegExp } from "../../contracts/core/wording.js";
import { outlineOf } from "../../engine/explore/comparable.js";
import { namesSeveral } from "../../engine/guess/folders.js";
import { placeOf } from "../../engine/learn/expectations.js";
import { isRead } from "../../engine/play/player.js";
import { filled, namesIn } from "../../engine/play/variables.js";
import { atExit } from "../driver/at-exit.js";
import { writeWhole } from "../files/write.js";
import type { Redact } from "../report/redact.js";
import {
  answersTo,
  type Candidate,
  mapRequests,
  type NumberedStep,
  type Replay,
  requestsOf,
  without,
} from "./candidate.js";

const DECOY = "crosscheck-recording-";
const LISTS_PROJECT = "it lists your project, which changes with every commit";
const SEARCHES_PROJECT = "it searches your project, where it would find the recording itself";

/** Leaves out the reads that list the project's own folder, and holds no file that was made from it. `path` is the file to be written. */
export function withoutProjectListings(
  candidate: Candidate,
  path: string,
  { settings, ports, server }: Context,
): Candidate {
  const projects = [settings.cwd ?? process.cwd(), dirname(resolve(path))];
  const sent = JSON.stringify(candidate.steps);
  const entries = [...new Set(projects.flatMap((folder) => ports.files.list(folder)))];
  const holdsProject = (value: unknown): boolean =>
    value !== "" && projects.some((project) => `${project}/`.startsWith(`${value}/`));
  const showsProject = (step: NumberedStep, text: string): boolean => {
    const args = filled(step.args ?? {}, candidate.replays[0]?.variables ?? new Map()) as object;
    return Object.values(args).flat().some(holdsProject) || namesSeveral(entries, text, sent);
  };
  const withOwnFiles = mapRequests(candidate, (step) =>
    step.file && showsProject(step, answersTo(step, candidate)[0]?.content ?? "") ? { ...step, file: undefined } : step,
  );
  return without(withOwnFiles, server.catalog, (step) => {
    const [answer] = answersTo(step, candidate);
    if (!answer || answer.refused || !isRead(step, server.catalog)) return undefined;
    // The page of an MCP App is a bundle of code, which may name any file.
    if (step.read?.startsWith("ui://")) return undefined;
    return showsProject(step, answer.text) ? LISTS_PROJECT : undefined;
  });
}

/** The places (see `placeOf`) with a success in the sandbox that shows the project's path, or was given `${outside}`. */
export function placesThatUseLocalPaths(candidates: Candidate[]): Set<string> {
  const showing = candidates.flatMap(({ replays: [first], steps }) =>
    requestsOf({ steps }).filter((step) => {
      const times = timesProjectShows(step, first);
      return times !== undefined && (times > 0 || namesIn(step).includes("outside"));
    }),
  );
  return new Set(showing.map(placeOf));
}

/**
 * Whether a replay under a `pathPrefix` differs only in paths, numbers and ids. A server that is tied to the real paths
 * refuses the others or ignores them, and such a replay would loosen what never varies.
 */
export function followsPrefix({ replays: [first], steps }: Candidate, prefixed: Replay, pathPrefix: string): boolean {
  const outlineIn = ({ id }: NumberedStep, replay?: Replay): string => {
    const { refused, text, value } = replay?.played.get(id)?.answer ?? {};
    const said = JSON.stringify([refused, text, value]).replaceAll(pathPrefix, "");
    // A slug or a URL may hold the path in another spelling, and a table's columns follow its width.
    const withoutSlugs = said.replace(/[\w%-]+/g, (word) => (word.split(/[%-]/).length > 2 ? "0" : word));
    return outlineOf(withoutSlugs).replace(/[ ─━═]+/g, "");
  };
  return requestsOf({ steps }).every(
    (step) =>
      outlineIn(step, prefixed) === outlineIn(step, first) &&
      timesProjectShows(step, prefixed) === timesProjectShows(step, first),
  );
}

/** Undefined unless the step succeeded. */
function timesProjectShows({ id }: NumberedStep, replay?: Replay): number | undefined {
  const [answer, project] = [replay?.played.get(id)?.answer, replay?.variables.get("project")];
  if (!answer || answer.refused || typeof project !== "string") return undefined;
  return JSON.stringify([answer.result, answer.content]).split(project).length - 1;
}

/** Runs `work` with a file beside `path` that has the words of the recording to come. */
export async function withDecoy<Result>(
  candidates: Candidate[],
  path: string,
  redact: Redact,
  work: () => Promise<Result>,
): Promise<Result> {
  const decoy = join(dirname(path), `${DECOY}${process.pid}.json`);
  const { actual: said } = redact({
    actual: candidates.flatMap((candidate) =>
      requestsOf(candidate).map((step) => ({
        sent: Object.values(step.args ?? {}).flat(),
        heard: excerpt(answersTo(step, candidate)[0]?.text, 300),
      })),
    ),
  });
  const words = JSON.stringify(said).match(/\p{L}{2,}/gu) ?? [];
  const remove = (): void => rmSync(decoy, { force: true });
  const withdraw = atExit(remove, { folder: decoy });
  try {
    writeWhole(decoy, JSON.stringify([...new Set([...words, ...said.flatMap(({ sent }) => sent)])]));
    return await work();
  } finally {
    remove();
    withdraw();
  }
}

/**
 * Leaves out the steps that noticed the decoy of the second and third replay, and their tool's other calls on the project.
 * `earlier` were replayed before these, and count as evidence.
 */
export function withoutProjectSearches(
  candidates: Candidate[],
  { settings, server }: Context,
  earlier: Candidate[] = [],
): Candidate[] {
  const project = new RegExp(`${escapeRegExp(settings.cwd ?? process.cwd())}/?(?![\\w./-])`);
  const textsOf = (step: NumberedStep, candidate: Candidate): string[] =>
    answersTo(step, candidate).map((answer) => answer?.text ?? "");
  const isOnProject = (texts: string[]): boolean => texts.some((text) => text.includes(DECOY) || project.test(text));
  const signs = [...earlier, ...candidates].flatMap((candidate) =>
    requestsOf(candidate).flatMap((step, index, steps) => {
      const texts = textsOf(step, candidate);
      const [before, first = "", second] = texts;
      const namesDecoy = first.includes(DECOY);
      if (!namesDecoy && !(isOnProject(texts) && first === second && first !== before)) return [];
      // A race in an earlier write changes an answer too, though seldom in two scenarios.
      const isSure = namesDecoy || steps.slice(0, index).every((one) => isRead(one, server.catalog));
      return [{ tool: targetOf(step), scenario: candidate.name, isSure }];
    }),
  );
  const tools = new Set(
    signs
      .filter((one) => one.isSure || signs.some(({ tool, scenario }) => tool === one.tool && scenario !== one.scenario))
      .map(({ tool }) => tool),
  );
  return candidates.map((candidate) =>
    without(candidate, server.catalog, (step) =>
      tools.has(targetOf(step)) && isOnProject(textsOf(step, candidate)) ? SEARCHES_PROJECT : undefined,
    ),
  );
}
