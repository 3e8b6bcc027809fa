// Finds where a tool's replies state a file's digest, size, format, architecture or entry point.
import type { ReportedFile } from "../../../contracts/binary/answers.js";
import { pointerTo } from "../../../contracts/core/json.js";
import { groupBy, sum } from "../../../contracts/core/lists.js";
import type { ToolReply } from "../../../contracts/core/session.js";
import { fieldsAtTop } from "../../../engine/binding/answers.js";
import { placeholdersOf } from "../../../engine/binding/arguments.js";
import { scalarsIn, topOf } from "../../../engine/binding/rows.js";
import { guessFileField } from "../../../engine/guess/binary-replies.js";
import { describesWholeFile } from "../../../engine/guess/binary-tools.js";
import { compareFileInfo } from "../compare/file-info.js";
import { assumesMachine } from "./arguments.js";
import { type Attempt, describedBy, type Inferred, type Samples } from "./attempt.js";

interface Statement {
  field: string;
  place: string;
  key: string;
  /** The key has no other usual meaning. */
  isPlain: boolean;
  /** In how many samples it could be compared, and in how many it was right. */
  judged: number;
  right: number;
}

const DIGESTS: Record<number, string> = { 32: "md5", 40: "sha1", 64: "sha256" };

/** `attempts` are all that one tool answered, in any container. */
export function inferFileInfo(attempts: Samples): Inferred[] {
  const { signature, call } = attempts[0];
  const statements = statementsIn(attempts).filter(
    ({ field }) => field !== "architecture" || !assumesMachine(signature),
  );
  const confirmed = statements.filter(({ judged, right }) => right > 0 && right >= judged / 2);
  const isAboutFile = confirmed.some(({ field }) => field !== "architecture");
  // With nothing else about the file, an architecture may be that of the server's machine.
  if (!isAboutFile && !placeholdersOf(call).includes("path")) return [];
  const isSuggested = ({ field, key, isPlain, judged }: Statement): boolean =>
    isPlain &&
    judged > 0 &&
    describesWholeFile(signature.tool) &&
    (field !== "size" || isAboutFile || /file/i.test(key));
  const suggested = statements.filter((one) => isSuggested(one) && !confirmed.some(({ field }) => field === one.field));

  return [...groupBy(attempts, ({ input }) => input.container).values()].flatMap((same) => {
    const stated = [...confirmed, ...suggested].filter((one) =>
      same.some((attempt) => verdictOn(one, attempt) !== undefined),
    );
    const best = [...groupBy(stated, ({ field }) => field).values()].map(
      (ones) =>
        ones.sort(
          (one, other) => Number(other.isPlain) - Number(one.isPlain) || other.right - one.right,
        )[0] as Statement,
    );
    if (best.length === 0) return [];
    const fields = Object.fromEntries(best.map(({ field, place }) => [field, place]));
    const guessed = best.filter((one) => suggested.includes(one)).map(({ field }) => field);
    const described = describedBy(same as Samples, { fields, guessed: guessed.length > 0 ? guessed : undefined });
    return { question: "fileInfo", described };
  });
}

function statementsIn(attempts: Samples): Statement[] {
  const { tool } = attempts[0].signature;
  const found = new Map<string, Statement>();
  for (const { path, value } of attempts.flatMap(({ replies }) => scalarsIn(topOf(replies[0] as ToolReply).value))) {
    // A reply that is one value is named by its tool.
    const isWhole = path.length === 0 || path.join() === "result";
    const key = isWhole ? tool.name.replace(/^(get|show|read|compute)[\W_]?/i, "") : (path.at(-1) ?? "");
    const guess = guessFileField(key);
    const field = guess.value ?? (/^[\da-f]+$/i.test(`${value}`) ? DIGESTS[`${value}`.length] : undefined);
    const place = pointerTo(path) || ".";
    if (!field || found.has(place)) continue;
    const isPlain = guess.value !== undefined && guess.sure !== "unsure" && path.length <= 3 && !path.includes("0");
    const verdicts = attempts.map((attempt) => verdictOn({ field, place }, attempt));
    const [judged, right] = [
      sum(verdicts.map((one) => Number(one !== undefined))),
      sum(verdicts.map((one) => Number(one === true))),
    ];
    found.set(place, { field, place, key, isPlain, judged, right });
  }
  return [...found.values()];
}

/** Undefined where the reply or the file states nothing. */
function verdictOn(
  { field, place }: Pick<Statement, "field" | "place">,
  { input, replies }: Attempt,
): boolean | undefined {
  const reported = fieldsAtTop({ fields: { [field]: place } }, replies[0] as ToolReply) as ReportedFile;
  const { compared, mistakes } = compareFileInfo(input.slices, reported);
  return compared === 0 ? undefined : mistakes.length === 0;
}
