// Rows in prose. A line and a template are both split into words and punctuation, so no pattern meets a server's text.
import { stripVTControlCharacters } from "node:util";

export interface Token {
  text: string;
  start: number;
  isWord: boolean;
}

/** Some lines under a heading. */
export interface Paragraph {
  heading: string;
  lines: string[];
}

export const LONGEST_LINE = 4096;
/** A `-` between two addresses is no part of either. */
const TOKEN = /(0x[\da-f]{1,16}(?=-0x)|(?:[^\s|│,;=()[\]<>"'`!:*-]|-(?!0x|>))+)|\S/gi;
const HOLE = /^\{(\w*|\.\.\.)\}$/;
/** These take all the tokens between their neighbours. */
const STRETCHING = ["{...}", "{text}"];
const RULE = /^[\s|:+]*[-=─━═]{3}[\s|:+=─━═-]*$/;

export function tokensOf(line: string): Token[] {
  return Array.from(line.matchAll(TOKEN), (match) => ({
    text: match[0],
    start: match.index,
    isWord: match[1] !== undefined,
  }));
}

/** A heading starts with `#`, is underlined, or is a few words and a colon. A line that is too long is left out. */
export function paragraphsOf(text: string): Paragraph[] {
  const lines = stripVTControlCharacters(text)
    .split(/\r?\n/)
    .filter((line) => line.length <= LONGEST_LINE && line.trim() !== "" && !line.startsWith("```"));
  const paragraphs: Paragraph[] = [{ heading: "", lines: [] }];
  for (const [index, line] of lines.entries()) {
    if (RULE.test(line)) continue;
    const isUnderlined = RULE.test(lines[index + 1] ?? "") && !/0x[\da-f]/i.test(line);
    const isHeading = isUnderlined || /^(#{1,6} |={2,9} |\**[A-Za-z][^:"]{0,80}:\**$)/.test(line);
    if (!isHeading) paragraphs.at(-1)?.lines.push(line);
    // The names of a table's columns belong to the heading above them.
    else if (!(isUnderlined && paragraphs.at(-1)?.heading && paragraphs.at(-1)?.lines.length === 0))
      paragraphs.push({ heading: line, lines: [] });
  }
  return paragraphs;
}

/** A heading's words up to its first number or colon, which stay the same for every file. */
export function titleOf(heading: string): string {
  return /[A-Za-z][^\d(:=]*/.exec(heading)?.[0].split(/\s+/).join(" ").trim() ?? "";
}

/** Makes the function that gives a line's fields, or nothing for a line of another form. */
export function lineReader(template: string): (line: string, tokens?: Token[]) => Record<string, string> | undefined {
  const parts = tokensOf(template).map(({ text }) => text);
  const stretch = parts.findIndex((part) => STRETCHING.includes(part));
  const names = parts.map((part) => HOLE.exec(part)?.[1]);
  return (line, tokens = tokensOf(line)) => {
    const extra = tokens.length - parts.length;
    if (stretch < 0 ? extra !== 0 : extra < -1) return undefined;
    const fields: Record<string, string> = {};
    for (const [index, part] of parts.entries()) {
      if (index === stretch) continue;
      const [token, name] = [tokens[index < stretch ? index : index + extra] as Token, names[index]];
      if (name === undefined ? token.text !== part : !token.isWord) return undefined;
      if (name) fields[name] = token.text;
    }
    if (parts[stretch] === "{text}") {
      const [before, after] = [tokens[stretch - 1], tokens[stretch + extra + 1]];
      fields.text = line.slice(before ? before.start + before.text.length : 0, after?.start).trim();
    }
    return fields;
  };
}

/** The values of lines such as `Entry point: 0x1040` and `arch   x86`, by their labels. The first of a label counts. */
export function labelledValues(text: string): Record<string, string> {
  const values = new Map<string, string>();
  for (const line of text.split("\n", 400)) {
    const plain = line
      .slice(0, 400)
      .replaceAll(/\*\*|`/g, "")
      .replace(/^[\s|*-]+/, "");
    const [, label, value] = /^([A-Za-z][\w .-]{0,40}?)(?: ?[:=|] *| {2,}\|? *|\t+)(\S.*)/.exec(plain) ?? [];
    if (label && value && !values.has(label)) values.set(label, (value.split("|")[0] ?? "").trim());
  }
  return Object.fromEntries(values);
}
