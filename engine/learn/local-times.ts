import { groupBy } from "../../contracts/core/lists.js";
import { findTimes, partsOfDate, type Time } from "../guess/times.js";
import { HOLES } from "../play/marks.js";

const SECOND_MS = 1000;
const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const DAY_MS = 86_400_000;
/** Nearly every time zone is a whole number of these from UTC. */
const ZONE_STEP_MS = 30 * MINUTE_MS;
const EPOCH = /(?<![\d.])\d{10}(?:\d{3}){0,3}(?:\.\d{1,9})?(?!\d)/g;

/** The moments that belong to this recording or to this checkout, in milliseconds since 1970. */
export interface Moments {
  /** When the recording began and ended. */
  present: [from: number, to: number];
  /** When the project's files were made and changed. */
  fileTimes: number[];
  /** The server was seen with another clock, so a year or a time of day that stayed the same is a constant. */
  clockWasMoved: boolean;
}

/** Finds the times that all runs here agree on, and that a checkout on another day will not have. */
export class LocalTimes {
  private readonly fileSeconds: Set<number>;
  private readonly fileTimesByDay: Map<string, number[]>;
  private readonly todays: number[];

  constructor(private readonly moments: Moments) {
    const [from, to] = moments.present;
    this.fileSeconds = new Set(moments.fileTimes.map((time) => Math.floor(time / SECOND_MS)));
    const wholeSeconds = [...this.fileSeconds].map((second) => second * SECOND_MS);
    this.fileTimesByDay = groupBy(wholeSeconds, (time) => String(dayOf(time)));
    // A server that was given another clock shows the real one only in the time of a file.
    const zones = moments.clockWasMoved ? [0] : [-12 * HOUR_MS, 0, 14 * HOUR_MS];
    this.todays = [...new Set(zones.flatMap((offset) => [dayOf(from + offset), dayOf(to + offset)]))];
  }

  hasNumber(value: number): boolean {
    if (this.isThisYear([value])) return true;
    return value > 1e9 && [SECOND_MS, 1, 1e-3, 1e-6].some((unit) => this.isLocal(value * unit));
  }

  /** Puts a hole in place of each such time. Of today's date with another time of day, only the date goes. */
  masked(text: string): string {
    if (!/\d/.test(text)) return text;
    let masked = "";
    let end = 0;
    for (const time of findTimes(text)) {
      masked += this.maskedNumbers(text.slice(end, time.start)) + this.maskedTime(time);
      end = time.start + time.text.length;
    }
    return masked + this.maskedNumbers(text.slice(end));
  }

  /** Seconds since 1970, and a year that stands alone or with its month. */
  private maskedNumbers(text: string): string {
    return text
      .replace(EPOCH, (digits) => (this.hasNumber(Number(digits)) ? HOLES.number : digits))
      .replace(/(?<![\w.:/-])(\d{4})(?:-(\d\d))?(?![\w/-]|\.\d)/g, (found, year: string, month?: string) =>
        this.isThisYear([Number(year), ...(month ? [Number(month)] : [])])
          ? found.replace(/\d+/g, HOLES.number)
          : found,
      );
  }

  private maskedTime({ text, date }: Time): string {
    const clock = clockOf(text.slice(date?.length ?? 0));
    const [from, to] = this.moments.present;
    if (!date) {
      const isNow = clock && !this.moments.clockWasMoved && fallsIn(clock, from, to, DAY_MS);
      return isNow ? HOLES.time : text;
    }
    const parts = partsOfDate(date);
    if (parts.length < 3) return this.isThisYear(parts) ? HOLES.time : text;
    const isToday = this.todays.some((day) => isDay(parts, day));
    const ofFiles = [...this.fileTimesByDay].flatMap(([day, times]) => (isDay(parts, Number(day)) ? times : []));
    if (!clock) return isToday || ofFiles.length > 0 ? HOLES.time + text.slice(date.length) : text;
    if (ofFiles.some((time) => fallsIn(clock, time, time + SECOND_MS, ZONE_STEP_MS))) return HOLES.time;
    if (!isToday) return text;
    return HOLES.time + (fallsIn(clock, from, to, ZONE_STEP_MS) ? "" : text.slice(date.length));
  }

  private isLocal(moment: number): boolean {
    const [from, to] = this.moments.present;
    const second = Math.floor(moment / SECOND_MS);
    return (
      (moment >= from - MINUTE_MS && moment <= to + MINUTE_MS) ||
      this.fileSeconds.has(second) ||
      this.fileSeconds.has(second - 1)
    );
  }

  /** The year alone, or with the month. */
  private isThisYear(parts: number[]): boolean {
    if (this.moments.clockWasMoved) return false;
    return this.todays.some((day) => {
      const [year = 0, month] = partsOfDay(day);
      return parts.includes(year) && parts.every((part) => part === year || part === month);
    });
  }
}

interface Clock {
  sinceMidnightMs: number;
  precisionMs: number;
}

function clockOf(text: string): Clock | undefined {
  const [, hours, minutes, seconds] = /(\d\d?)[:-](\d\d)(?:[:-](\d\d))?/.exec(text) ?? [];
  if (!hours) return undefined;
  const hour = /[AP]M/.test(text) ? (Number(hours) % 12) + (text.includes("PM") ? 12 : 0) : Number(hours);
  const sinceMidnightMs = hour * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds ?? 0) * SECOND_MS;
  return { sinceMidnightMs, precisionMs: seconds ? SECOND_MS : MINUTE_MS };
}

/** Whether a clock shows a moment between these two, give or take a whole number of periods. */
function fallsIn({ sinceMidnightMs, precisionMs }: Clock, from: number, to: number, periodMs: number): boolean {
  const earliest = from - precisionMs + 1;
  return (((sinceMidnightMs - earliest) % periodMs) + periodMs) % periodMs <= to - earliest;
}

function dayOf(moment: number): number {
  return Math.floor(moment / DAY_MS);
}

function partsOfDay(day: number): number[] {
  const date = new Date(day * DAY_MS);
  return [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
}

/** The day and the month may come in either order, unless the year comes first. */
function isDay(parts: number[], day: number): boolean {
  const [year, month, date] = partsOfDay(day);
  return [`${year},${month},${date}`, `${month},${date},${year}`, `${date},${month},${year}`].includes(parts.join());
}
