import { remembering } from "../../contracts/core/remembering.js";
import { wordsOf } from "./words.js";

const DAY_MS = 86_400_000;
/** A due date or an expiry that a server counts from today falls within this. */
const NEAR_MS = 100 * DAY_MS;

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\\.?";
const WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?";
const ZONE = "(?:Z|\\s?(?:GMT|UTC)?[+-]\\d\\d:?\\d\\d|\\s(?:GMT|UTC))?(?: \\([A-Z][\\w +:-]{1,60}\\))?";
const CLOCK = `\\d\\d?[:-]\\d\\d(?:[:-]\\d\\d(?:[.,-]\\d{1,12})?)?(?:\\s?[AP]M)?${ZONE}`;
const DATES = [
  "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?",
  "\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}",
  `${WEEKDAY}${MONTH} {1,2}\\d\\d?(?:st|nd|rd|th)?,?(?: ${CLOCK})? \\d{4}`,
  `${WEEKDAY}(?:\\d\\d? )?${MONTH},? \\d{4}`,
  "20\\d\\d[01]\\d[0-3]\\d(?:[T_-]?\\d{4,6}Z?)?",
];
const UNIT = "(?:second|minute|min|hour|day|week|month|year|[smhd])s?";
const TIME = new RegExp(
  [
    `(?<!\\d)(?:(?<date>${DATES.join("|")})(?:(?:T|_|,? (?:at )?)${CLOCK})?`,
    "(?<epoch>\\d{10}(?:\\d{3}){0,3}(?:\\.\\d{1,20})?)",
    "(?<![\\w.-])(?<year>20\\d\\d(?:-\\d\\d)?)(?!\\w)",
    `(?<![\\w:])\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d{1,20})?(?:\\s?[AP]M)?|\\s?[AP]M)${ZONE}`,
    `\\b(?:\\d{1,6} ?${UNIT} ago|[Jj]ust now)\\b`,
    "(?<![\\w.-])\\d{1,15}(?:\\.\\d{1,20})?(?: ?(?:ms|µs|milliseconds)|(?<=\\.\\d{1,20}) ?(?:s|seconds))\\b)(?!\\d)",
  ].join("|"),
  "g",
);

export interface TimeOptions {
  /** The moments that count as now. */
  nows?: number[];
  /** Every date counts, however old. */
  anyDate?: boolean;
  /** False leaves a time that is part of a longer word, such as an id. */
  evenInWords?: boolean;
}

/** Whether a number is a moment near now, in seconds or in a finer unit since 1970. */
export function isEpoch(value: number, nows = [Date.now()]): boolean {
  return [1000, 1, 1e-3, 1e-6].some((unit) => isNear(value * unit, nows));
}

function isNear(moment: number, nows: number[]): boolean {
  return nows.some((now) => Math.abs(moment - now) < NEAR_MS);
}

/** Puts `mark` in place of each date near now, each time of day and each measured duration. */
export function withoutTimes(text: string, mark: string, options: TimeOptions = {}): string {
  if (!/\d|ust now/.test(text)) return text;
  const { nows = [Date.now()], anyDate = false, evenInWords = true } = options;
  const isNearYear = (digits: string): boolean =>
    nows.some((now) => [-NEAR_MS, NEAR_MS].some((off) => digits.includes(String(new Date(now + off).getFullYear()))));
  return text.replace(TIME, (found: string, date?: string, epoch?: string, year?: string, ...rest: unknown[]) => {
    const start = rest[0] as number;
    if (!evenInWords && /[\w-]/.test(`${text[start - 1] ?? ""}${text[start + found.length] ?? ""}`)) return found;
    if (epoch) return isEpoch(Number(epoch), nows) ? mark : found;
    if (year) return nows.some((now) => year.startsWith(String(new Date(now).getFullYear()))) ? mark : found;
    if (!date || anyDate) return mark;
    return (/^\d{4}-\d\d-\d\d$/.test(date) ? isNear(Date.parse(date), nows) : isNearYear(date)) ? mark : found;
  });
}

export function isTime(text: string): boolean {
  return text !== "" && withoutTimes(text, "") === "";
}

export function isWordOfADate(word: string): boolean {
  return /^(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[ap]m|utc|gmt)$/i.test(word);
}

/** A date, a time of day, both, or how long ago something was. */
export interface Time {
  start: number;
  text: string;
  /** The start of the text, if that is a date. */
  date?: string;
}

/** Where a text has the form of a time. That does not say whether it varies. */
export function findTimes(text: string): Time[] {
  if (!/\d[-/.:]\d|\d{4}| ago|ust now/.test(text)) return [];
  return [...text.matchAll(TIME)]
    .filter(({ 0: found, groups }) => groups?.date ?? /:| ago|ust now/.test(found))
    .map(({ 0: found, index, groups }) => ({ start: index, text: found, date: groups?.date }));
}

const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

/** The numbers of a date's year, month and day, in the order in which it has them. The day may be missing. */
export function partsOfDate(date: string): number[] {
  const spelt = date
    .replace(/^(20\d\d)(\d\d)(\d\d).*/, "$1 $2 $3")
    .replace(new RegExp(` ${CLOCK}(?= \\d{4}$)`), "")
    .replace(new RegExp(MONTH), (name) => ` ${MONTHS.indexOf(name.slice(0, 3)) / 3 + 1} `);
  return (spelt.match(/\d+/g) ?? []).map(Number);
}

const MEASUREMENT =
  /\b(elapsed|took|latency|uptime|duration(?! (in )?(min|hour|day))|pid|rss|heap|inode|ino|ms|(execution|response|processing) time)\b/;
const FILE_TIME = /\b(modified|accessed|[macb]time|birthtime)\b/i;

const spaced = remembering((key: string) => wordsOf(key).join(" "));

/** Whether a number is a measurement or a moment near now, by its key and its size. */
export function isLikelyToVary(value: number, key: string, nows?: number[]): boolean {
  return MEASUREMENT.test(spaced(key)) || isEpoch(value, nows) || (FILE_TIME.test(spaced(key)) && value > 1e8);
}

/** Like `withoutTimes`, and the time of a file counts however old it is. */
export function withoutLikelyTimes(line: string, key: string, mark: string, nows?: number[]): string {
  return withoutTimes(line, mark, { nows, anyDate: FILE_TIME.test(`${spaced(key)} ${line}`) });
}
