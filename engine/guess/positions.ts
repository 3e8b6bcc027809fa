import type { JsonObject } from "../../contracts/core/json.js";
import { certain, type Guess, likely, unsure } from "./guess.js";
import { phraseOf, startOf } from "./words.js";

/** A name that stands in a file. Lines and columns count from 0. */
export interface Position {
  name: string;
  line: number;
  column: number;
}

/** `position` is an object that holds a line and a column. */
export type PositionPart = "line" | "column" | "name" | "position";

/** Which part of a position in a file an argument is. */
export function guessPositionPart(key: string, schema: JsonObject): Guess<PositionPart | undefined> {
  const phrase = phraseOf(key);
  const isNumber = schema.type === "integer" || schema.type === "number";
  if (/^((start|end|from|to) )?line( number| no| num| start| end)?$/.test(phrase) && isNumber) return likely("line");
  if (/^((start|end) )?(column|col|character|char)( number)?$/.test(phrase) && isNumber) return likely("column");
  if (/^(position|range|location|start|end)$/.test(phrase) && schema.properties) return likely("position");
  if (schema.type !== "string" || schema.enum || String(schema.description).includes("=>")) return likely(undefined);
  if (/^(symbol|function|class|method|variable|identifier)( name)?$|^old name$/.test(phrase)) return likely("name");
  const isAboutSymbol = /\b(symbol|function|class|identifier)s?\b/i.test(startOf(String(schema.description ?? "")));
  return unsure(isAboutSymbol && /^(name|query)$/.test(phrase) ? "name" : undefined);
}

/** The number of the first line or column. Editors count from 1, and the Language Server Protocol from 0. */
export function guessFirstNumber({ description, minimum }: JsonObject): Guess<0 | 1> {
  const [, said] = /\b(0|1|zero|one)[- ](?:based|indexed)/i.exec(startOf(String(description ?? ""))) ?? [];
  if (said) return certain(/^(0|zero)$/i.test(said) ? 0 : 1);
  return minimum === 1 ? likely(1) : unsure(minimum === 0 ? 0 : 1);
}

const DECLARATION =
  /\b(function|def|fn|func|class|interface|struct|enum|trait|type|const|let|var)[ *]{1,3}([A-Za-z_]\w{1,60})/g;
const MOST_POSITIONS = 12;

/** Where the names that code declares stand, functions first. In a text that declares none, its words. */
export function positionsIn(text: string): Position[] {
  // A name in a comment or a string is no symbol.
  const lines = text.split("\n").map((line) => blanked(startOf(line)));
  const declared = [...lines.join("\n").matchAll(DECLARATION)];
  const isFunction = ([, keyword = ""]: RegExpMatchArray): number => Number(/^(f|def)/.test(keyword));
  const names = [
    ...new Set(declared.sort((one, other) => isFunction(other) - isFunction(one)).map(([, , name]) => name)),
  ];
  const words = lines.flatMap((content, line) =>
    [...content.matchAll(/[A-Za-z_]\w+/g)].map(({ 0: name, index: column }) => ({ name, line, column })),
  );
  const ofNames = names.flatMap((name) => words.filter((word) => word.name === name).slice(0, 2));
  return (ofNames.length > 0 ? ofNames : words).slice(0, MOST_POSITIONS);
}

function blanked(line: string): string {
  if (/^\s*(\/?\*|#)/.test(line)) return "";
  return line.replace(/"[^"]{0,200}"|'[^']{0,200}'|\/\/.*/g, ({ length }) => " ".repeat(length));
}
