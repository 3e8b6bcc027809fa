import { groupBy } from "../../contracts/core/lists.js";
import { guessFileRole } from "../guess/file-role.js";
import { guessReadStyle, type SeenEffects } from "../guess/tool.js";
import { outlineOf } from "./comparable.js";
import type { CallResult, EpisodeRun } from "./episode-run.js";
import { fieldsOfAnswer } from "./memory.js";

/** The data files that a sandboxed server has written so far, as one text to compare. */
export function dataFilesOf({ player }: EpisodeRun): string {
  const written = [...(player.session.child?.launch.sandbox?.writtenFiles() ?? [])];
  return JSON.stringify(
    written.flatMap(([path, { digest }]) => (guessFileRole(path).value === "data" ? [path, digest] : [])),
  );
}

/** What the same call, made several times in a row, shows about its tool. */
export function effectsOf(results: CallResult[], wroteFiles: boolean): SeenEffects {
  const texts = results.map(({ explored }) => explored.answer);
  const ids = results.map(({ explored, answer }) =>
    String(fieldsOfAnswer(explored.call.tool, answer).flatMap(({ kind, value }) => (kind === "id" ? value : []))),
  );
  // A write may answer "Done" each time, so only a list or several lines count as data.
  const isData = results.every(
    ({ answer, explored }) => Object.keys(explored.call.args).length === 0 || /\n|\[[[{"]|^\[\]$/.test(answer.text),
  );
  return {
    changedState: wroteFiles || counts(texts),
    gaveNewIds: new Set(ids).size > 1,
    gaveSameData: isData && texts.length > 1 && new Set(texts).size === 1,
  };
}

/** Whether the same call, made three times, told of the calls before it: it said more each time, or counted them. */
export function logsItsOwnCalls(tool: string, results: CallResult[]): boolean {
  const [first = "", second = "", third = second] = results.map(({ explored }) => explored.answer);
  if (first === second || second === third) return false;
  if (extendsText(second, first) && extendsText(third, second)) return true;
  // A list may only bear the number of its request, and among words that vary, a number may grow by chance.
  if (guessReadStyle(tool).value === "list" || outlineOf(second) !== outlineOf(third)) return false;
  // The first answer may have no count yet, or have it in another place.
  const [ones = [], twos = [], threes = []] = [first, second, third].map(numbersIn);
  return twos.some((number, index) => threes[index] === number + 1 && (number === 1 || ones.includes(number - 1)));
}

/** Whether it has each word of the earlier text at least as often, and more. */
function extendsText(text: string, earlier: string): boolean {
  const [words = [], before = []] = [text, earlier].map((one): string[] => outlineOf(one).match(/\p{L}+/gu) ?? []);
  const now = groupBy(words, String);
  const isKept = ([word, same]: [string, string[]]): boolean => same.length <= (now.get(word)?.length ?? 0);
  return words.length > before.length && [...groupBy(before, String)].every(isKept);
}

function numbersIn(text: string): number[] {
  return (text.match(/(?<![\w.])\d{1,9}(?![\w.])/g) ?? []).map(Number);
}

/** Whether a number moves by the same step from each text to the next, which a random one hardly does. */
function counts(texts: string[]): boolean {
  if (texts.length < 3 || new Set(texts.map(outlineOf)).size > 1) return false;
  const [first = [], second = [], third = []] = texts.map(numbersIn);
  return first.some((number, index) => second[index] === number + 1 && third[index] === number + 2);
}
