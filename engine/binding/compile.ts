import { basename } from "node:path";
import type {
  Asker,
  BinaryBinding,
  Described,
  Description,
  OpenFile,
  Question,
  Resource,
  Source,
  Written,
} from "../../contracts/binary/binding.js";
import type { DescribedQuestion } from "../../contracts/binary/description.js";
import { BINDING_KEYS } from "../../contracts/binding-keys.js";
import { Declined } from "../../contracts/core/declined.js";
import { caught } from "../../contracts/core/outcome.js";
import type { Named } from "../../contracts/core/session.js";
import { guessCause } from "../guess/cause.js";
import { numberAt, propertiesOf, shapesOf } from "../schema/shapes.js";
import { answerIn, shifted } from "./answers.js";
import { filledIn, placeholdersOf, type Values } from "./arguments.js";
import { type Caller, openFile, type Pages, readPages } from "./calls.js";
import { rowsIn } from "./rows.js";

type Ask = Asker<unknown, Values & { file?: OpenFile; shift?: bigint }>;

/** Gives each described question a function. The functions that the binding has already stay as they are. */
export function compileBinding<Bound extends BinaryBinding>(
  written: Written<Bound>,
  tools: Named[],
  isInferred = false,
): Bound {
  const { open, close, loadAddress, disassemblers, ...rest } = written;
  const calls: DescribedQuestion[] = [];
  const compiled = (question: Question, given: unknown): unknown => {
    if (typeof given !== "object" || given === null) return given;
    const described = [given as Described].flat();
    calls.push(...described);
    const sources = described.map((one) => ({
      ...sourceOf(question, one, { open, close }, tools),
      loadAddress: loadAddress ? BigInt(loadAddress) : undefined,
      isInferred,
    }));
    const ask: Ask = (server, asked) => {
      const fitting = sources.find(({ containers }) => containers?.includes(asked.container ?? "elf")) ?? sources[0];
      return (fitting as Source<Ask>).ask(server, asked);
    };
    return Object.assign(ask, { sources });
  };
  const entries = Object.entries(rest).map(([key, given]) => [
    key,
    BINDING_KEYS[key as Question] === "question" ? compiled(key as Question, given) : given,
  ]);
  const named = Object.entries(disassemblers ?? {}).map(([name, given]) => [name, compiled("disassemblers", given)]);
  const file = fileResource({ open, close }, calls);
  return {
    ...(file && { resources: { file } }),
    ...Object.fromEntries(entries),
    ...(disassemblers && { disassemblers: Object.fromEntries(named) }),
  };
}

function sourceOf(question: Question, described: DescribedQuestion, files: Description, tools: Named[]): Source<Ask> {
  const { tool, containers, machines, missing, unknown, guessed } = described;
  const listed = tools.find(({ name }) => name === tool);
  const ask: Ask = async (server, { container = "elf", onCut, file, shift = 0n, ...asked }) => {
    const values = withinBounds({ ...shifted(asked, shift), fileName: basename(asked.path) }, described, listed, onCut);
    const pages = await pagesOf(server, described, files, values, file).catch(caught(Declined));
    if (pages instanceof Declined) {
      // Refusing is how many tools say that a file has no inventory or build info.
      const mayBeNone = question === "inventory" || question === "goModules";
      if (mayBeNone && guessCause(pages.message).value !== "bug") return null;
      throw pages;
    }
    if (pages.isCut) onCut?.();
    const answer = answerIn(question, described, pages.replies, container);
    // A listing's text has addresses too, so it keeps the server's.
    if (shift === 0n || question === "disassemblers" || typeof answer !== "object" || answer === null) return answer;
    return Array.isArray(answer) ? answer.map((row) => shifted(row, -shift)) : shifted(answer, -shift);
  };
  const takes = placeholdersOf(described);
  return { ask, tool, takes, containers, machines, missing, unknown, guessed, opens: files.open !== undefined };
}

/** Asks for no more of a long function than the tool's schema allows. */
function withinBounds(values: Values, { args = {} }: DescribedQuestion, tool?: Named, onCut?: () => void): Values {
  const bounded = { ...values };
  const root = Object(tool?.inputSchema);
  for (const name of ["length", "instructions"] as const) {
    const key = Object.keys(args).find((one) => args[one] === `{${name}}`);
    const [shape = {}] = key ? shapesOf(propertiesOf(root)[key], root) : [];
    const most = numberAt(shape, "maximum") ?? Number.POSITIVE_INFINITY;
    if (Number(values[name] ?? 0) <= most) continue;
    bounded[name] = most;
    onCut?.();
  }
  return bounded;
}

/** Opens the file, reads every page, and closes the file. A `file` that is given stays open. */
async function pagesOf(
  server: Caller,
  described: DescribedQuestion,
  files: Description,
  asked: Values,
  file?: OpenFile,
): Promise<Pages> {
  const isTheOpening = described.tool === [files.open].flat()[0]?.tool;
  const opened: Awaited<ReturnType<typeof openFile>> | Declined =
    file?.isOpen && !isTheOpening
      ? { values: { ...asked, handle: file.handle } }
      : await openFile(server, files, asked).catch(caught(Declined));
  // A tool that is given the path may read a file that the server does not open.
  if (opened instanceof Declined && (isTheOpening || !placeholdersOf(described).includes("path"))) throw opened;
  const { values, reply } = opened instanceof Declined ? { values: asked, reply: undefined } : opened;
  if (file && reply) Object.assign(file, { isOpen: true, handle: values.handle });
  const countRows = (page: Pages["replies"][0], isFirst: boolean): number | undefined =>
    described.rows === undefined && described.line === undefined ? undefined : rowsIn(described, page, isFirst).length;
  const pages =
    isTheOpening && reply
      ? ({ replies: [reply], isCut: false } satisfies Pages)
      : await readPages(server, described, values, countRows).catch(caught(Declined));
  if (reply && files.close && !file) await server.call(files.close.tool, filledIn(files.close, values));
  if (pages instanceof Declined) throw pages;
  return pages;
}

/** A file that is opened and closed is a resource, if some question needs nothing but the open file. */
function fileResource(files: Description, questions: DescribedQuestion[]): Resource | undefined {
  const { open, close } = files;
  const firstPage = { skip: 0, page: 1, pageIndex: 0 };
  const use = questions.find(
    (one) =>
      (one.containers ?? ["elf"]).includes("elf") &&
      placeholdersOf(one).every((name) => name === "handle" || name === "cursor" || name in firstPage),
  );
  if (!open || !close || !use) return undefined;
  return {
    open: async (server, { path }) =>
      JSON.stringify((await openFile(server, files, { path, fileName: basename(path) })).values),
    use: (server, id) => server.call(use.tool, filledIn(use, { ...JSON.parse(id), ...firstPage })),
    close: (server, id) => server.call(close.tool, filledIn(close, JSON.parse(id))),
  };
}
