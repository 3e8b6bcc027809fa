// Which column holds which field. The checks' own comparisons decide, so whatever they accept confirms a column.
import type { JsonObject } from "../../../contracts/core/json.js";
import { sum } from "../../../contracts/core/lists.js";
import { tidied } from "../../../engine/binding/answers.js";
import { decoded, isInteger } from "../../../engine/binding/rows.js";
import { guessRowField } from "../../../engine/guess/binary-replies.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { compareList, type ListQuestion } from "../compare/lists.js";
import { isMissing } from "../compare/strictness.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { keyOf, type Table } from "./tables.js";

/** Some rows that the file is known to have. */
export interface KnownRows {
  input: BinaryInput;
  rows: ((column: string) => unknown)[];
}

export interface Columns {
  columns: Record<string, string>;
  hex: string[];
  guessed: string[];
}

interface Choice {
  column: string;
  isHex: boolean;
  /** For each file, how many rows agree with it. */
  agreeing: number[];
}

const FIELDS: Record<ListQuestion, string[]> = {
  sections: ["address", "size", "offset"],
  imports: ["library"],
  symbols: ["address", "size"],
  functions: ["address", "size"],
  strings: ["offset", "address"],
};
/** A value that no file has, which shows how many rows a field is judged in. */
const WRONG = { library: "libnever.so", number: 0x7fff_fff1 };

/** `mayGuess`: the tool is named as one that answers the question, so a column's name alone may suggest a field. */
export function chooseColumns(
  question: ListQuestion,
  table: Table,
  keyColumn: string,
  files: KnownRows[],
  mayGuess: boolean,
): Columns {
  const key = question === "strings" ? "text" : "name";
  const chosen: Columns = { columns: { [key]: keyColumn }, hex: [], guessed: [] };
  const free = (): string[] => table.columns.filter((column) => !Object.values(chosen.columns).includes(column));
  const wrongRows = (
    { input, rows }: KnownRows,
    field: string,
    valueIn: (row: KnownRows["rows"][0]) => unknown,
  ): number => {
    const reported = rows.map(
      (row): JsonObject => tidied(question, { [key]: row(keyColumn), [field]: valueIn(row) }, input.container),
    );
    return compareList(question, input, reported).mistakes.filter(
      (one) => !isMissing(one) && one.signature && one.code !== "strings-cut",
    ).length;
  };
  const unconfirmed: string[] = [];
  for (const field of FIELDS[question]) {
    const wrong = field === "library" ? WRONG.library : WRONG.number;
    const judged = files.map((file) => wrongRows(file, field, () => wrong));
    if (sum(judged) === 0) continue;
    const choices = free().flatMap((column) =>
      [false, true].flatMap((isHex): Choice | [] => {
        const valueIn = (row: KnownRows["rows"][0]): unknown =>
          decoded(row(column), field, { hex: isHex ? [field] : [] });
        const isUsable = (value: unknown): boolean =>
          field === "library"
            ? !isHex && typeof value === "string" && /\w\w/.test(value)
            : isInteger(value) && BigInt(value as string) !== 0n;
        const isSame = isHex && files.every(({ rows }) => rows.every((row) => valueIn(row) === row(column)));
        if (isSame || !files.some(({ rows }) => rows.some((row) => isUsable(valueIn(row))))) return [];
        // A zero agrees with too much, so it counts as wrong here.
        const told = (row: KnownRows["rows"][0]): unknown => (isUsable(valueIn(row)) ? valueIn(row) : wrong);
        return {
          column,
          isHex,
          agreeing: files.map((file, index) => (judged[index] ?? 0) - wrongRows(file, field, told)),
        };
      }),
    );
    const best = bestOf(
      choices,
      judged,
      (column) => guessRowField(keyOf(table, column)).value === field,
      (column) => suggestsOther(keyOf(table, column), field),
    );
    if (!best) unconfirmed.push(field);
    else add(chosen, field, best);
  }
  // One position is enough for a string.
  if (!mayGuess || (question === "strings" && unconfirmed.length < 2)) return chosen;
  for (const field of question === "strings"
    ? unconfirmed
    : unconfirmed.filter((one) => one === "address" || one === "size")) {
    const suggested = suggestedColumn(field, table, free(), files);
    if (!suggested || (question === "strings" && chosen.guessed.length > 0)) continue;
    add(chosen, field, suggested);
    chosen.guessed.push(field);
  }
  return chosen;
}

function add(chosen: Columns, field: string, { column, isHex }: Omit<Choice, "agreeing">): void {
  chosen.columns[field] = column;
  if (isHex) chosen.hex.push(field);
}

function suggestsOther(key: string, field: string): boolean {
  const suggested = guessRowField(key).value;
  return /rva/i.test(key) || (suggested !== undefined && suggested !== field);
}

/** Most rows must agree. In many files addresses equal offsets, so a column that is named otherwise must agree in each file. */
function bestOf(
  choices: Choice[],
  judged: number[],
  isNamedSo: (column: string) => boolean,
  isNamedOtherwise: (column: string) => boolean,
): Choice | undefined {
  const shares = ({ agreeing }: Choice): number[] =>
    agreeing.flatMap((count, index) => (judged[index] ? count / judged[index] : []));
  const score = (choice: Choice): number => sum(shares(choice)) + Number(isNamedSo(choice.column)) / 4;
  return choices
    .filter((choice) => sum(choice.agreeing) > sum(judged) / 2)
    .filter((choice) => !isNamedOtherwise(choice.column) || shares(choice).every((share) => share > 0.5))
    .sort((one, other) => score(other) - score(one))[0];
}

/** In prose with no labels, the first column of long hex numbers is taken for an address. */
function suggestedColumn(
  field: string,
  table: Table,
  columns: string[],
  files: KnownRows[],
): Omit<Choice, "agreeing"> | undefined {
  const valuesIn = (column: string): unknown[] => files.flatMap(({ rows }) => rows.map((row) => row(column)));
  const isNumbers = (column: string, pattern: RegExp): boolean =>
    valuesIn(column).every((value) => pattern.test(`${value}`));
  const isSuggested = (column: string): boolean => {
    const guess = guessRowField(keyOf(table, column));
    if (keyOf(table, column)) return field === "offset" ? guess.value === field : isLikely(guess, field);
    return (
      table.layout.line !== undefined && field !== "size" && isNumbers(column, /^(0x[\da-f]{3,16}|[\da-f]{8,16})$/i)
    );
  };
  // A tool that gives every row a zero does not know the value.
  const column = columns.find(
    (one) => isSuggested(one) && isNumbers(one, /^(0x)?[\da-f]{1,20}$/i) && !isNumbers(one, /^(0x)?0+$/),
  );
  return column === undefined ? undefined : { column, isHex: !valuesIn(column).every(isInteger) };
}
