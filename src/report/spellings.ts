/** A regular expression has a limit on its size. */
const LONGEST_PIECE = 400;
/** JSON within JSON doubles its backslashes at each level. */
const MOST_BACKSLASHES = 8;
const BACKSLASHES = `\\\\{1,${MOST_BACKSLASHES}}`;
const SHORT_ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f" };
const OTHER_FORMS: Record<string, string[]> = {
  " ": ["+"],
  "'": ["'\\''", `'"'"'`, "&#39;", "&#x27;"],
  '"': ["&quot;", "&#34;"],
  "&": ["&amp;"],
  "<": ["&lt;"],
  ">": ["&gt;"],
};

/** Patterns that find a text however JSON, a URL, a shell, HTML or Python's `repr` spells each of its characters. */
export function patternsOf(text: string): RegExp[] {
  const characters = [...text];
  const pieces = Math.ceil(characters.length / LONGEST_PIECE);
  const edge = (index: number): number => Math.round((index * characters.length) / pieces);
  return Array.from({ length: pieces }, (_, index) => {
    const piece = characters.slice(edge(index), edge(index + 1)).join("");
    // A run of backslashes is matched as one, so that it cannot be split in many ways.
    const source = piece.replace(/\\+|[^A-Za-z0-9]/gu, (found) =>
      found.startsWith("\\") ? `(?:\\\\|%5[Cc]){1,${found.length * MOST_BACKSLASHES}}` : anySpelling(found),
    );
    return new RegExp(source, "g");
  });
}

function anySpelling(character: string): string {
  const hex = (code: number, digits: number): string =>
    code
      .toString(16)
      .padStart(digits, "0")
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  const forms = [
    ...(OTHER_FORMS[character] ?? []).map(literal),
    units.map((unit) => `${BACKSLASHES}(?:u${hex(unit, 4)}|x${hex(unit, 2)})`).join(""),
    [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    BACKSLASHES + (SHORT_ESCAPES[character] ?? literal(character)),
    literal(character),
  ];
  return `(?:${forms.join("|")})`;
}

function literal(text: string): string {
  return text.replace(/[^\w]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** As it is, as JSON, as JSON in a text block, as JSON in ASCII, and in a URL. */
export function commonSpellings(text: string): string[] {
  const escaped = (inner: string): string => JSON.stringify(inner).slice(1, -1);
  const inAscii = escaped(text).replace(/[^ -~]|[&<>]/g, literal);
  const inUrl = new URLSearchParams({ v: text }).toString().slice(2);
  return [text, escaped(text), escaped(escaped(text)), inAscii, escaped(inAscii), inUrl];
}
