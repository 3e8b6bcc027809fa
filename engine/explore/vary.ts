import type { SourceHint } from "../../contracts/core/code.js";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { remembering } from "../../contracts/core/remembering.js";
import { isWaitName, labelOf } from "../guess/field.js";
import { holdsAbsolutePath } from "../guess/file-role.js";
import { mayTakeAnyValue, namesAnAddress } from "../guess/source-hints.js";
import { termsOf } from "../guess/words.js";
import { textsMatching } from "../schema/pattern-texts.js";
import type { Random } from "./random.js";

const LONGEST_TEXT = 5000;
const LONGEST_LIST = 120;
const LONGEST_EXAMPLE = 200;
const MOST_LEAVES = 200;

const examplesOf = remembering((pattern: string): string[] =>
  textsMatching(pattern, 1, "xsmall")
    .filter(({ length }) => length <= LONGEST_EXAMPLE)
    .slice(0, 4),
);

/** A value anywhere in a call's arguments. */
interface Part {
  path: (string | number)[];
  /** The nearest key above it. */
  key: string;
  value: unknown;
}

/** Changes one thing in a call's arguments. The result may not fit the schema, so the caller validates it. */
export class Variations {
  /** How often each hint was used, by tool. */
  private readonly uses = new Map<string, number>();

  constructor(private readonly random: Random) {}

  /**
   * `other` holds other arguments for the same tool. `isFromReply` tells the values that must stay as they are, because
   * a changed copy of a random id could not be made again in a replay.
   */
  nearby(args: JsonObject, other: JsonObject, isFromReply: (value: unknown) => boolean): JsonObject {
    const { random } = this;
    const key = random.pick(Object.keys({ ...args, ...other }));
    const part = random.pick(changeableParts(args, isFromReply));
    if (part && random.chance(0.5)) return withPart(args, part.path, random.pick(neighboursOf(part.value)));
    return key === undefined ? args : withPart(args, [key], other[key]);
  }

  /** Puts in a text that an earlier call was given, so that both are about the same thing. The latest come first. */
  withBorrowed(args: JsonObject, earlier: JsonObject[]): JsonObject {
    const textsOf = (one: JsonObject): Part[] => changeableParts(one).filter(({ value }) => typeof value === "string");
    const own = textsOf(args);
    const offered = earlier.flatMap((one, index) => textsOf(one).map((from) => ({ from, recency: index + 1 })));
    const pairs = offered
      .filter(({ from }) => !own.some(({ value }) => value === from.value))
      .flatMap((offer) => own.map((part) => ({ ...offer, part })))
      .filter(({ part }) => !earlier.some((one) => one[part.key] === part.value));
    const chosen = this.random.pick(
      pairs,
      ({ from, part, recency }) => recency * (areAlike(from.key, part.key) ? 10 : 1),
    );
    return chosen ? withPart(args, chosen.part.path, chosen.from.value) : args;
  }

  /** Puts in a value that the server's source tests for. Each hint gets its turn, first where its name fits. */
  withHint(tool: string, args: JsonObject, hints: SourceHint[], isFromReply: (value: unknown) => boolean): JsonObject {
    const { random, uses } = this;
    const parts = changeableParts(args, isFromReply);
    const pairs = hints.flatMap((hint) =>
      parts.flatMap((part) => {
        const id = `${tool} ${part.key} ${hint.kind} ${hint.value}`;
        const weight = suitability(hint, part) / (1 + (uses.get(id) ?? 0)) ** 2;
        return weight > 0 ? [{ hint, part, id, weight }] : [];
      }),
    );
    const chosen = random.pick(pairs, ({ weight }) => weight);
    if (!chosen) return args;
    const used = uses.get(chosen.id) ?? 0;
    uses.set(chosen.id, used + 1);
    const values = valuesFor(chosen.hint, chosen.part).filter((value) => !namesAnAddress(value));
    return values.length > 0
      ? withPart(
          args,
          chosen.part.path,
          chosen.hint.kind === "bound" ? values[used % values.length] : random.pick(values),
        )
      : args;
  }
}

/** A part with another value. */
export interface Change extends Part {
  /** The same for the same change to another call of the tool. */
  id: string;
  weight: number;
}

/** Every change of one value: first to what the source tests a value of that name for, then to an edge, then to other hints. */
export function changesTo(args: JsonObject, hints: SourceHint[], nearOf = edgesOf): Change[] {
  const changes = changeableParts(args).flatMap((part) => {
    const place = part.path.map((key) => (typeof key === "string" ? key : "*")).join("/");
    const changed = (name: string, values: unknown[], weight: number): Change[] =>
      values.map((value, index) => ({ ...part, value, weight, id: `${place} ${name} ${index} of ${values.length}` }));
    const hinted = hints.flatMap((hint) => {
      const weight = suitability(hint, part);
      return weight > 0.5 ? changed(`${hint.kind} ${hint.value}`, valuesFor(hint, part), weight) : [];
    });
    return [...changed("near", nearOf(part.value), 5), ...hinted];
  });
  const sorted = changes.filter(({ value }) => !namesAnAddress(value)).sort((one, other) => other.weight - one.weight);
  return [...groupBy(sorted, ({ path, value }) => JSON.stringify([path, value])).values()].flatMap(
    ([first]) => first ?? [],
  );
}

export function partsOf(args: JsonObject): Part[] {
  const parts: Part[] = Object.entries(args).map(([key, value]) => ({ path: [key], key, value }));
  for (const { path, key, value } of parts) {
    if (parts.length > MOST_LEAVES) break;
    if (Array.isArray(value)) parts.push(...value.map((item, index) => ({ path: [...path, index], key, value: item })));
    else if (isObject(value))
      parts.push(...Object.entries(value).map(([name, inner]) => ({ path: [...path, name], key: name, value: inner })));
  }
  return parts;
}

function changeableParts(args: JsonObject, isFromReply: (value: unknown) => boolean = () => false): Part[] {
  return partsOf(args).filter(
    ({ key, value }) => !isObject(value) && !isFromReply(value) && mayTakeAnyValue(key) && !isWaitName(key),
  );
}

function areAlike(one: string, other: string): boolean {
  const { kind } = labelOf(one, []);
  return (kind !== "name" && kind === labelOf(other, []).kind) || shareATerm(one, other);
}

function shareATerm(one: string, other: string): boolean {
  return termsOf(one).some((term) => termsOf(other).includes(term));
}

/** Undefined removes the part. */
export function withPart(args: JsonObject, path: Part["path"], value: unknown): JsonObject {
  const copy = structuredClone(args);
  const parent = at(copy, ...path.slice(0, -1)) as JsonObject;
  const key = path.at(-1) ?? "";
  if (value === undefined && !Array.isArray(parent)) delete parent[key];
  else if (value !== undefined) parent[key] = value;
  return copy;
}

/** What a test for emptiness, a plural or a sort would treat differently. */
function edgesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return [[], value.slice(0, 1), value.toReversed()];
  return typeof value === "number" ? [0, 1] : typeof value === "string" ? [""] : [];
}

/** The values that a boundary, a trim, a change of case or a test for duplicates would treat differently. */
export function neighboursOf(value: unknown): unknown[] {
  if (typeof value === "boolean") return [!value];
  if (typeof value === "number") return [value + 1, value - 1, 0, 1, -1];
  if (Array.isArray(value)) return [[], value.slice(0, 1), [...value, ...value.slice(0, 1)], value.toReversed()];
  if (typeof value !== "string") return [];
  if (value.startsWith("/")) return [`${value}/`, value.replace(/\/(?=[^/]*$)/, "/./")];
  // A date or a code that is cut short is mere noise, and a changed path would no longer be known as this machine's.
  if (/\d/.test(value) || holdsAbsolutePath(value)) return ["", " "];
  return [value.toUpperCase(), value.toLowerCase(), ` ${value} `, value.slice(0, -1), value.slice(1), "", " "];
}

/** 0 if the hint cannot be about this part. */
function suitability({ kind, value, name, ofLength }: SourceHint, part: Part): number {
  const isNamed = name !== undefined && shareATerm(name, part.key);
  const isText = typeof part.value === "string";
  if (typeof value === "number") {
    if (typeof part.value === "number") return ofLength ? 0 : isNamed ? 10 : 1;
    // Texts are often cut or measured under another name, and a short one has been tried anyway.
    return (isText || Array.isArray(part.value)) && kind === "bound" && value > 3 ? (isNamed ? 10 : 0.5) : 0;
  }
  if (!isText) return 0;
  if (isNamed) return 10;
  if (kind === "equals") return name === undefined ? 0.5 : 0.1;
  // Syntax is mostly parsed out of free text.
  return labelOf(part.key, []).kind === "text" ? 2 : 0.5;
}

function valuesFor({ kind, value }: SourceHint, { key, value: old }: Part): unknown[] {
  if (typeof value === "number") {
    const around = kind === "equals" ? [value] : [value, value + 1, value - 1];
    if (typeof old === "number") return around;
    if (Array.isArray(old))
      return value > LONGEST_LIST || old.length === 0
        ? []
        : around.map((length) => Array.from({ length }, (_, index) => old[index % old.length]));
    return value > LONGEST_TEXT
      ? []
      : around.map((length) => String(old).padEnd(length, " and so on").slice(0, length));
  }
  const text = String(old);
  const pieces = kind === "pattern" ? examplesOf(value) : [value];
  // A path stays in its folder.
  if (text.startsWith("/"))
    return pieces.flatMap((piece) => [text + piece, text.replace(/[^/]*$/, (last) => piece + last)]);
  if (kind === "equals") return pieces;
  const isFreeText = labelOf(key, []).kind === "text";
  const within = (piece: string): string[] =>
    isFreeText ? [`${text} ${piece} end`, `${text}\n${piece}\n`] : [text + piece + text];
  return pieces.flatMap((piece) => [piece, piece + text, text + piece, ...within(piece)]);
}
