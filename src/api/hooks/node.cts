// Loaded into a Node server while its API's responses are being learnt. It reports how the server reads marked JSON.
import fs = require("node:fs");

type Use = string;
interface Mark {
  id: number;
  absent?: string[];
}
interface Place {
  mark: Mark;
  path: string[];
}
/** As Zod 3 and 4 and Valibot make them. */
type Issue = Record<string, unknown>;

const MARKED = /^[[{]\r\t\r\t([ \t]+)\r/;
const DEEPEST = 12;
const METHODS: Record<string, string[]> = {
  array:
    "map forEach filter reduce flatMap flat find findIndex findLast some every sort toSorted reverse join push pop shift".split(
      " ",
    ),
  string:
    "trim trimStart trimEnd split toLowerCase toUpperCase replace replaceAll startsWith endsWith substring substr match matchAll padStart padEnd charAt localeCompare normalize".split(
      " ",
    ),
  number: ["toLocaleString"],
  fraction: ["toFixed", "toPrecision"],
  sized: ["slice", "includes", "indexOf", "concat", "at"],
};
/** What promises, test libraries and loggers look for on any value. */
const NO_FIELD = /^(then|catch|toJSON|inspect|nodeType|_meta|structuredContent|\$\$typeof|__.*)$/;
/** Valid as a text, and as a date. */
const TEXT = "2020-01-02";

const log = fs.openSync(process.env.MCP_CROSSCHECK_READS as string, "a");
const { parse, stringify } = JSON;
const { isArray } = Array;
const { push } = Array.prototype;
const placeholders = new WeakMap<object, Place>();
/** The value that was looked at last, which is the one that a validator complains of. */
let latest: (Place & { value: unknown }) | undefined;
let isWatchingValidators = false;

function report({ mark, path }: Place, use: Use, wanted?: object): void {
  fs.writeSync(log, `${stringify({ id: mark.id, path, use, wanted })}\n`);
}

function lookedAt(place: Place, value: unknown): void {
  // A validator that runs later, such as that of the tool's result, is about something else.
  if (!latest) queueMicrotask(() => (latest = undefined));
  latest = { ...place, value };
}

function inside({ mark, path }: Place, key: string): Place {
  return { mark, path: [...path, /^\d+$/.test(key) ? "*" : key] };
}

function isAbsent({ mark, path }: Place, key: string): boolean {
  // A tree, such as `children` in `children`, has no end.
  const isDeep = path.length >= DEEPEST || path.filter((one) => one === key).length > 1;
  return !mark.absent || mark.absent.includes(key) || isDeep;
}

function watched(value: unknown, place: Place): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (place.mark.absent && !isArray(value) && Object.keys(value).length === 0) return placeholder(place);
  const target = value as Record<string, unknown>;
  for (const key of Object.keys(target)) target[key] = watched(target[key], inside(place, key));

  if (isArray(value)) return value;
  return new Proxy(target, {
    get(_, key) {
      if (typeof key === "symbol" || (!Object.hasOwn(target, key) && (key in target || NO_FIELD.test(key))))
        return Reflect.get(target, key);
      return field(target, place, key);
    },
    has: (_, key) => key in target || (typeof key === "string" && field(target, place, key) !== undefined),
  });
}

function field(target: Record<string, unknown>, owner: Place, key: string): unknown {
  const place = inside(owner, key);
  report(place, "read");
  const value = Object.hasOwn(target, key) ? target[key] : isAbsent(owner, key) ? undefined : placeholder(place, owner);
  lookedAt(place, value);
  return value;
}

/** A value of no type yet. If its key is also the name of a method, a call shows that it was meant as that. */
function placeholder(place: Place, owner?: Place): unknown {
  const name = place.path.at(-1) ?? "";
  const [ownerUse] = (owner && Object.entries(METHODS).find(([, names]) => names.includes(name))) ?? [];
  const assigned: Record<string, unknown> = {};
  const items = (): unknown[] => [placeholder(inside(place, "*"))];
  const using = <Value,>(use: Use, value: Value): Value => {
    report(place, use);
    return value;
  };
  const proxy: object = new Proxy(ownerUse ? () => {} : {}, {
    get(_, key) {
      if (key === Symbol.iterator) return () => using("array", items())[Symbol.iterator]();
      if (key === Symbol.toPrimitive) return (hint: string) => (hint === "number" ? using("number", 1) : TEXT);
      if (key === "toJSON" || key === "toString") return () => TEXT;
      if (typeof key === "symbol" || key in Object.prototype || NO_FIELD.test(key)) return Reflect.get({}, key);
      if (key === "length") return using("sized", 1);
      if (/^\d+$/.test(key)) return using("array", items())[Number(key)];
      return field(assigned, place, key);
    },
    set: (_, key, value) => Reflect.set(assigned, key, value),
    has: (_, key) => typeof key === "string" && field(assigned, place, key) !== undefined,
    ownKeys: (target) => using("object", Reflect.ownKeys(target)),
    apply(_, self, args) {
      report(place, "method");
      report(owner as Place, ownerUse as Use);
      if (ownerUse === "sized")
        return name === "slice" || name === "concat" ? self : placeholder(inside(owner as Place, "*"));
      const sample =
        ownerUse === "array" ? [placeholder(inside(owner as Place, "*"))] : ownerUse === "string" ? TEXT : 1;
      return Reflect.apply(Reflect.get(Object(sample), name), sample, args);
    },
  });
  placeholders.set(proxy, place);
  return proxy;
}

/** A validator asks whether a value is a list, and adds what it finds wrong to a list of issues. */
function watchValidators(): void {
  isWatchingValidators = true;
  Array.isArray = (value: unknown): value is unknown[] => {
    const place = placeholders.get(value as object);
    if (place) {
      report(place, "tested");
      lookedAt(place, value);
    }
    return isArray(value);
  };
  Object.defineProperty(Array.prototype, "push", {
    value(this: unknown[], ...items: unknown[]) {
      const [item] = items;
      if (typeof item === "object" && item && Object.hasOwn(item, "code")) reportIssue(item as Issue);
      return push.apply(this, items);
    },
  });
}

function reportIssue(issue: Issue): void {
  // A field of the API's may be called `code` too, and reading it must not count.
  const own = (key: string): unknown => Object.getOwnPropertyDescriptor(issue, key)?.value;
  const [code, path, expected] = [own("code"), own("path"), own("expected")];
  if (typeof code !== "string" || !code.startsWith("invalid_")) return;
  const isLatest = Object.hasOwn(issue, "input")
    ? issue.input === latest?.value
    : placeholders.has(latest?.value as object) || (isArray(path) && path.at(-1) === latest?.path.at(-1));
  const place = placeholders.get(own("input") as object) ?? (isLatest ? latest : undefined);
  const options =
    typeof expected === "string" && /^'.*'$/.test(expected) ? expected.slice(1, -1).split("' | '") : undefined;
  const values = own("options") ?? own("values") ?? (code === "invalid_literal" ? [expected] : options);
  const format = own("format") ?? own("validation");
  const wanted = isArray(values)
    ? { values }
    : { type: expected, format: typeof format === "string" ? format : undefined };
  if (place) report(place, "rejected", wanted);
}

JSON.parse = (text, reviver) => {
  const value = parse(text, reviver);
  const bits = typeof text === "string" ? MARKED.exec(text)?.[1] : undefined;
  if (!bits) return value;
  const bytes = bits.match(/.{8}/g)?.map((byte) => Number.parseInt(byte.replaceAll(" ", "0").replaceAll("\t", "1"), 2));
  const place = { mark: parse(Buffer.from(bytes ?? []).toString()), path: [] };
  if (!isWatchingValidators) watchValidators();
  report(place, "read");
  return watched(value, place);
};
