// Finds the lists of sections, imports, exports, functions and strings in a tool's replies.
import type { DescribedQuestion } from "../../../contracts/binary/description.js";
import { groupBy, sum } from "../../../contracts/core/lists.js";
import {
  guessList,
  guessRowField,
  isDemangled,
  isMadeUpFunctionName,
  isMadeUpSectionName,
  mentionsList,
} from "../../../engine/guess/binary-replies.js";
import { firstSentenceOf, isPlainlyNamed } from "../../../engine/guess/binary-tools.js";
import { LIST_QUESTIONS, type ListQuestion } from "../compare/lists.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { describedBy, type Inferred, type Samples } from "./attempt.js";
import { chooseColumns, type KnownRows } from "./columns.js";
import { isToolOfList, missingRule } from "./completeness.js";
import { knownIn, knownName, type NamedList } from "./known-names.js";
import { cellsOf, jsonTables, keyOf, layoutOf, ownColumns, proseTables, type Table } from "./tables.js";

/** How well one column of a table fits one of the file's lists. */
interface Fit {
  question: ListQuestion;
  table: Table;
  column: string;
  /** The share of the rows that the file has, and the share of the file's that are among the rows. Each file counts alike. */
  precision: number;
  recall: number;
  files: KnownRows[];
  /** The tool's name, or what the table stands under, speaks of this list. */
  isNamed: boolean;
}

/** A column is tried on this many of each file's rows. */
const TRIED_ROWS = 40;
const MOST_ROWS = 3000;
const FEWEST_ROWS = 3;

export function inferLists(samples: Samples): Inferred[] {
  const fits = tablesIn(samples).flatMap((table) => bestFit(table, samples) ?? []);
  const byQuestion = [...groupBy(fits, ({ question }) => question).values()].map(
    (same) => same.sort(byMerit)[0] as Fit,
  );
  // The rows of a list that is named are no other list as well.
  const named = byQuestion.filter(({ isNamed }) => isNamed);
  const chosen =
    named.length > 0
      ? named
      : byQuestion
          .sort(byMerit)
          .filter((fit, index, all) => all.findIndex((other) => isSamePlace(fit, other)) === index);
  return chosen.flatMap((fit) => {
    const described = describe(fit, samples);
    return described ? { question: fit.question, described } : [];
  });
}

function isSamePlace({ table: one }: Fit, { table: other }: Fit): boolean {
  const isApart = one.layout.rows !== other.layout.rows || one.layout.under !== other.layout.under;
  return !isApart || one.names.length === 0 || other.names.length === 0;
}

function tablesIn(samples: Samples): Table[] {
  const replies = samples.flatMap(({ replies }) => replies.slice(0, 1));
  const inputs = samples.map(({ input }) => input);
  const sentences = inputs.flatMap((input) => knownIn(input).sentences);
  const ofNames = (["sections", "imports", "symbols", "functions"] as const).flatMap((question) =>
    proseTables(replies, { isWord: (word) => inputs.some((input) => knownName(question, word, input)) }),
  );
  const ofStrings = proseTables(replies, { textIn: (line) => sentences.find((text) => line.includes(text)) });
  const all = [...jsonTables(replies), ...ofNames, ...ofStrings];
  return [...new Map(all.map((table) => [JSON.stringify(table.layout), table])).values()];
}

function namedList({ names }: Table, [{ signature }]: Samples): string | undefined {
  const { tool } = signature;
  return guessList([tool.name, ...names]).value ?? guessList([firstSentenceOf(tool)]).value;
}

/** The list that the names speak of, if half of the rows agree. Otherwise the one that the rows are most like. */
function bestFit(table: Table, samples: Samples): Fit | undefined {
  const files = samples.map(({ input, replies }) => ({ input, rows: cellsOf(table, replies).slice(0, MOST_ROWS) }));
  const named = namedList(table, samples);
  const isOfText = table.layout.line?.includes("{text}");
  const fits = LIST_QUESTIONS.filter((question) => isOfText === undefined || isOfText === (question === "strings"))
    .flatMap((question) => ownColumns(table).map((column) => fitOf(question, table, column, files, question === named)))
    .filter(({ precision }) => precision >= 0.5);
  const strings = fits.find(({ question, files }) => question === "strings" && files.length > 0);
  // Among a file's strings are all its names.
  if (named === "strings" || (strings && !fits.some(({ isNamed }) => isNamed)))
    return fits.filter(({ question }) => question === "strings").sort(byMerit)[0];
  return fits.sort(byMerit)[0];
}

function fitOf(question: ListQuestion, table: Table, column: string, all: KnownRows[], isNamed: boolean): Fit {
  const perFile = all.flatMap(({ input, rows }) => {
    const told = (question === "strings" ? evenly(rows, TRIED_ROWS) : rows).filter(
      (row) => !isNeutral(question, row(column), input),
    );
    const found = told.filter((row) => isKnown(question, row(column), input));
    const distinct = new Set(found.map((row) => row(column))).size;
    const recall =
      question === "strings"
        ? Math.min(1, rows.length / MOST_ROWS)
        : distinct / Math.max(distinct, knownIn(input).counts[question], 1);
    return told.length === 0 ? [] : { input, found, precision: found.length / told.length, recall };
  });
  const mean = (values: number[]): number => sum(values) / Math.max(values.length, 1);
  const hasSentence = (): boolean =>
    all.some(({ input, rows }) => rows.some((row) => isPartOfSentence(row(column), input)));
  const isPlausible = question !== "strings" || hasSentence();
  return {
    ...{ question, table, column, isNamed },
    precision: isPlausible ? mean(perFile.map(({ precision }) => precision)) : 0,
    recall: sum(perFile.map(({ recall }) => recall)) / all.length,
    files: perFile.map(({ input, found }) => ({ input, rows: evenly(found, TRIED_ROWS) })),
  };
}

function isPartOfSentence(cell: unknown, input: BinaryInput): boolean {
  const isLongEnough = typeof cell === "string" && cell.length >= 10 && cell.includes(" ");
  return isLongEnough && knownIn(input).sentences.some((text) => text.includes(cell));
}

function evenly<Row>(rows: Row[], most: number): Row[] {
  return rows.filter((_, index) => index % Math.ceil(rows.length / most) === 0);
}

function isKnown(question: ListQuestion, cell: unknown, input: BinaryInput): boolean {
  if (question !== "strings") return knownName(question, cell, input) !== undefined;
  return typeof cell === "string" && knownIn(input).bytes.includes(cell.split("\\", 1)[0] ?? cell);
}

/** A name that the file need not have says nothing for or against a column. */
function isNeutral(question: ListQuestion, cell: unknown, input: BinaryInput): boolean {
  if (typeof cell !== "string" || isKnown(question, cell, input)) return false;
  if (question === "functions")
    return isMadeUpFunctionName(cell) || isDemangled(cell) || knownName("imports", cell, input) !== undefined;
  return (
    cell === "" || isDemangled(cell) || /ordinal/i.test(cell) || (question === "sections" && isMadeUpSectionName(cell))
  );
}

/** A named list comes first, then one that holds more of the file's rows and less else, and then one with more columns. */
function byMerit(one: Fit, other: Fit): number {
  const merit = ({ precision, recall }: Fit): number => Math.round(100 * recall * (0.8 + 0.2 * precision)) / 100;
  const wildcardsIn = ({ table }: Fit): number => table.layout.rows?.split("*").length ?? 0;
  const isOpen = ({ table }: Fit): number => Number(table.layout.line?.includes("{...}") ?? false);
  return (
    Number(other.isNamed) - Number(one.isNamed) ||
    merit(other) - merit(one) ||
    other.precision - one.precision ||
    Number(one.table.layout.line !== undefined) - Number(other.table.layout.line !== undefined) ||
    other.table.columns.length - one.table.columns.length ||
    isOpen(one) - isOpen(other) ||
    wildcardsIn(one) - wildcardsIn(other)
  );
}

function describe(
  { question, table, column, files, isNamed, precision, recall }: Fit,
  samples: Samples,
): DescribedQuestion | undefined {
  const { tool } = samples[0].signature;
  const isItsTool = isNamed && isToolOfList(tool, question) && (mentionsList(tool.name, question) || recall >= 0.5);
  // Any reply may mention a name or two.
  if (!isItsTool && !files.some(({ rows }) => new Set(rows.map((row) => row(column))).size >= FEWEST_ROWS))
    return undefined;
  const isOnlyThat =
    question === "strings" || (precision >= 0.95 && recall >= 0.5 && (isNamed || question === "sections"));
  // A list of all symbols holds a file's exports, and much else.
  const isMixed = !isItsTool && !isOnlyThat;
  const { columns, hex, guessed } = chooseColumns(question, table, column, files, isNamed && !isMixed);
  if (isMixed && !columns.address) return undefined;
  const described = describedBy(samples, layoutOf(table, columns, hex));
  return {
    ...described,
    ...(question !== "strings" && missingRule(question, described, samples, isNamed && !isMixed)),
    ...(isMixed && { unknown: "ignore" }),
    ...(guessed.length > 0 && { guessed }),
  };
}

/** For a tool that is plainly named as a list, and whose rows are none or all wrong. `like` is its list in another container. */
export function guessListByName(samples: Samples, like?: Inferred): Inferred | undefined {
  const [{ signature, replies }] = samples;
  if (like) {
    const { tool: _tool, args: _args, containers: _containers, missing: _missing, ...layout } = like.described;
    const described = describedBy(samples, layout);
    const isEmpty = samples.every((sample) => cellsOf({ layout, columns: [], names: [] }, sample.replies).length === 0);
    const rule = missingRule(like.question as NamedList, described, samples, like.described.unknown === undefined);
    if (!isEmpty || rule.missing === "ignore") return undefined;
    return { question: like.question, described: { ...described, missing: "warn" } };
  }
  const question = guessList([signature.tool.name]).value as ListQuestion | undefined;
  const table = jsonTables(replies.slice(0, 1)).find((one) => namedList(one, samples) === question);
  if (!question || !table || !isPlainlyNamed(signature.tool)) return undefined;
  const key = question === "strings" ? "text" : "name";
  const column = table.columns.find((one) => one === "." || guessRowField(keyOf(table, one)).value === key);
  if (column === undefined && table.columns.length > 0) return undefined;
  return { question, described: describedBy(samples, { ...layoutOf(table, { [key]: column ?? key }), guessed: true }) };
}
