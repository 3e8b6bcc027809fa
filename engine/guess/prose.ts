import { withoutTimes } from "./times.js";

const LONGEST_LINE = 400;

/** A value that a line of prose shows, with the words around it that say what it is. */
export interface Token {
  key: string;
  /** The word before an id, as in "task 7". */
  owner: string;
  value: string;
}

/** Each has the group `value` or `inLine`, and `key` or `owner` where the prose names it. */
const TOKENS: [key: string, pattern: RegExp][] = [
  ["path", /^(?<value>\/(?![/*])[^:]*[^\s:.]):?$|(?<=[\s"'`(])(?<inLine>\/[^\s"'`,:)]*[^\s"'`,:).])/g],
  [
    "",
    /\b(?<key>(?:[A-Za-z]{1,30}[ _])?[A-Za-z]{1,30})["'*`]{0,3}\s?[:=]["'*`\s]{0,8}(?<value>[\w-]+(?:[.=+/][\w=-]+)*)(?![\w:/])/g,
  ],
  // Such as `Your connectionId is "main"`.
  [
    "",
    /\b(?<key>[A-Za-z]{0,30}[ _]?(?:I[dD]|id|[hH]andle|[tT]oken))["'`]? (?:is )?["'`](?<value>[^"'`\s]{1,80})["'`]/g,
  ],
  ["id", /(?:\b(?<owner>[A-Za-z]{1,30}):? [#[("'`]{0,3})?(?<![\w./-])(?<value>[A-Za-z_-]*\d[\w-]*)(?![\w/-]|\.\w)/g],
  ["id", /\b(?:id|ID) ["'`]?(?<value>[\w-]{4,})/g],
  ["name", /["'`](?<value>[^"'`]{2,40})["'`]|^\s{0,8}(?:[-*•]|\[\w+\]) (?<inLine>[^:|]{1,40})$/g],
];

/** The paths, ids, names and labelled values in a line, such as the `e7` of `button "Send" [ref=e7]`. */
export function tokensIn(whole: string): Token[] {
  const line = withoutTimes(whole.slice(0, LONGEST_LINE), "…", { evenInWords: false });
  return TOKENS.flatMap(([key, pattern]) =>
    [...line.matchAll(pattern)].map(({ groups = {} }) => ({
      key: groups.key ?? key,
      owner: groups.owner ?? "",
      value: groups.value ?? groups.inLine ?? "",
    })),
  ).filter(({ value }) => !/^(true|false|null|error|\/\W*)$/i.test(value));
}

/** Whether a text is a page or an XML file, whose attributes and colours would pass for ids. */
export function isMarkup(text: string): boolean {
  return /^\s{0,8}<(!doctype|html|\?xml|svg)\b/i.test(text);
}

/** Whether a number in a reply says which thing is meant. Most are measurements, which differ from run to run. */
export function isOrdinalName(words: string[]): boolean {
  return /^(number|index|offset|version|page|line|pid)$/.test(words.at(-1) ?? "");
}
