import { parseJson } from "../../contracts/core/json.js";

const LONGEST_JSON_IN_LINES = 2000;

/** The lines of a text. JSON that runs to the end of a line counts as one item, its value, however it is laid out. */
export function linesOf(text: string): unknown[] {
  const lines = text.split("\n");
  const items: unknown[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    const start = line.search(/(?<!\S)(\{("|$)|\[([{"]|$))/);
    const json =
      start === -1
        ? undefined
        : jsonFrom([line.slice(start), ...lines.slice(index + 1, index + LONGEST_JSON_IN_LINES)]);
    if (!json) items.push(line);
    else items.push(...(start > 0 ? [line.slice(0, start)] : []), json.value);
    index += json?.moreLines ?? 0;
  }
  return items;
}

function jsonFrom(lines: string[]): { value: unknown; moreLines: number } | undefined {
  let depth = 0;
  const last = lines.findIndex((line) => {
    const marks = line.replace(/"(?:[^"\\]|\\.)*"/g, "");
    depth += marks.split(/[[{]/).length - marks.split(/[\]}]/).length;
    return depth <= 0;
  });
  const value = parseJson(lines.slice(0, last + 1).join("\n"));
  return value === undefined ? undefined : { value, moreLines: last };
}
