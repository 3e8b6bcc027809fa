import { type DescribedCall, PLACEHOLDERS, type Placeholder } from "../../contracts/binary/description.js";
import { type JsonObject, mapJson } from "../../contracts/core/json.js";
import { Skip } from "../../contracts/core/outcome.js";

export type Values = Partial<Record<Placeholder, string | number>>;

/** As in `{address}`, or `{address:number}` for a tool that takes another form of it. */
const PLACEHOLDER = /\{(\w{1,20})(?::(number|decimal|hex))?\}/g;

function isPlaceholder(name: string): name is Placeholder {
  return (PLACEHOLDERS as readonly string[]).includes(name);
}

/** The names in braces in a call's arguments, known or not. */
export function namesIn({ args }: Pick<DescribedCall, "args">): string[] {
  return Array.from(JSON.stringify(args ?? {}).matchAll(PLACEHOLDER), ([, name = ""]) => name);
}

export function placeholdersOf(call: DescribedCall): Placeholder[] {
  return namesIn(call).filter(isPlaceholder);
}

/** Throws a `Skip` if the question has no such value, or the tool's form cannot hold it. */
export function filledIn({ tool, args = {} }: DescribedCall, values: Values): JsonObject {
  const formatted = (name: Placeholder, form: string | undefined): string | number => {
    const value = values[name];
    if (value === undefined) throw new Skip(`${tool} takes {${name}}, and there is none here`);
    if (form === undefined) return value;
    if (form !== "number") return form === "hex" ? `0x${BigInt(value).toString(16)}` : BigInt(value).toString();
    if (Number.isSafeInteger(Number(value))) return Number(value);
    throw new Skip(`${tool} takes {${name}} as a number, which cannot hold ${value}`);
  };
  const leaf = (value: unknown): unknown => {
    // The first page has no cursor.
    if (value === "{cursor}") return values.cursor;
    if (typeof value !== "string") return value;
    const [[whole, name = "", form] = []] = value.matchAll(PLACEHOLDER);
    if (whole === value && isPlaceholder(name)) return formatted(name, form);
    return value.replace(PLACEHOLDER, (text, name, form) => (isPlaceholder(name) ? `${formatted(name, form)}` : text));
  };
  return mapJson(args, { leaf, entries: (entries) => entries.filter(([, value]) => value !== undefined) });
}
