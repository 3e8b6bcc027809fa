import type { BodyRead, Wanted } from "../../contracts/core/api.js";
import { groupBy } from "../../contracts/core/lists.js";
import { type Complaint, guessFieldRole, guessFieldType, wantedOf } from "../guess/api.js";

const ITEM = "*";
const MOST_FIELDS = 2000;

/** What is known of one place in a response. The response as a whole is the field with no key. */
export class Field {
  /** Undefined while nothing but its key is known. */
  type?: string;
  format?: string;
  /** The value that it must have. */
  value?: unknown;
  /** The values that a validator allows. */
  options: unknown[] = [];
  /** It must have the value at this path of the arguments, in a call that has one. */
  argument?: (string | number)[];
  /** The server reads it, but an ordinary response leaves it out. */
  isAbsent = false;
  /** It was used as a text or as a list. */
  isSized = false;
  /** A validator has said what it wants here. The other members of a union would say otherwise. */
  private isDecided = false;
  private readonly inner = new Map<string, Field>();
  private readonly count: { fields: number };

  constructor(
    /** That of its list, for an item. */
    readonly key = "",
    readonly parent?: Field,
    /** It is part of an error response, where the fields of an error belong. */
    readonly isOfError: boolean = parent?.isOfError ?? false,
  ) {
    this.count = parent?.count ?? { fields: 0 };
    this.count.fields++;
  }

  get fields(): Field[] {
    return [...this.inner].filter(([key]) => key !== ITEM).map(([, field]) => field);
  }

  get item(): Field {
    return this.inside(ITEM);
  }

  /** It and the fields that it is in, the response itself last. */
  get lineage(): Field[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  get isItem(): boolean {
    return this.parent?.inner.get(ITEM) === this;
  }

  /** Its type, or the best guess. */
  get kind(): Wanted {
    if (this.type) return { type: this.type, format: this.format ?? guessFieldType(this.key).value.format };
    if (this.fields.length > 0) return { type: "object" };
    if (!this.parent) return { type: this.isSized ? "array" : "object" };
    return this.isItem && !this.parent.parent
      ? { type: "object" }
      : guessFieldType(this.key, this.isSized && !this.isItem).value;
  }

  /** It and all inside it, parents first. */
  all(): Field[] {
    const inner = this.kind.type === "array" ? [this.item] : this.kind.type === "object" ? this.fields : [];
    return [this, ...inner.flatMap((field) => field.all())];
  }

  /** Everything that is known, to see whether anything was learnt. */
  state(): string {
    const { type, format, value, argument, isAbsent, isSized } = this;
    const inner = [...this.inner].map(([key, field]) => key + field.state());
    return `${JSON.stringify([type, format, value, argument, isAbsent, isSized])}(${inner})`;
  }

  /** The field at a path, which is added if it is new. */
  at(path: string[]): Field {
    return path.reduce((field: Field, key) => field.inside(key), this);
  }

  /** Takes in what a hook reported of this response. */
  learnFromReads(reads: BodyRead[], wasRefused: boolean): void {
    const methods = new Set(reads.filter(({ use }) => use === "method").map(({ path }) => path.join("\0")));
    const ofFields = reads.filter(({ path }) => !path.some((_, end) => methods.has(path.slice(0, end + 1).join("\0"))));
    const usesByPath = [...groupBy(ofFields, ({ path }) => path.join("\0")).values()];
    const uses = usesByPath.map((same) => ({ field: this.at(same[0]?.path ?? []), same }));
    for (const { field, same } of uses) {
      const has = (use: BodyRead["use"]): boolean => same.some((read) => read.use === use);
      const wanted = same.flatMap((read) => read.wanted ?? []).map(inOurWords);
      field.isSized ||= has("sized");
      field.type ??= (["array", "string", "number"] as const).find(has);
      if (has("fraction")) [field.type, field.format] = ["number", "fraction"];
      // A union tries each of its members, and reports those that fail even if another fits.
      if (wanted.length > 0 && wasRefused && field.fields.length === 0)
        field.want(wanted.find(({ type }) => type !== "null") ?? (wanted[0] as Wanted));
      else if (has("object")) field.type ??= "object";
      else if (has("tested") && wanted.length === 0 && field.fields.length === 0) field.type ??= "array";
    }
  }

  /** Takes in what an error says. Where its path is not ours, because the server wrapped the body, we use its end. */
  learnFromComplaint({ path, wanted }: Complaint, mayAdd: boolean): void {
    // Go leaves the items of a list out of a path.
    const keys = path.filter((key) => key !== ITEM);
    const ending = (length: number): Field | undefined =>
      this.all().findLast((field) => field.isItem === (path.at(-1) === ITEM) && field.endsWith(keys.slice(-length)));
    const add = (field: Field, key: string): Field =>
      field.type === "array" && key !== ITEM ? add(field.item, key) : field.inside(key);
    const field = mayAdd ? path.reduce(add, this) : (this.find(path) ?? ending(keys.length) ?? ending(2));
    field?.want(wanted);
  }

  find(path: string[]): Field | undefined {
    return path.reduce((field: Field | undefined, key) => field?.inner.get(key), this);
  }

  /** The field of this key. If it is new, it is absent for now. */
  leftOut(key: string): Field {
    return this.find([key]) ?? Object.assign(this.inside(key), { isAbsent: true });
  }

  private want({ type, format, values }: Wanted): void {
    if (this.isAbsent && type !== "null") {
      this.isAbsent = false;
      // The field must be there, and must still say that there is no error and no further page.
      this.value = type === "boolean" ? false : null;
      this.type = type;
    } else if (values?.length && this.options.length === 0) {
      [this.options, this.value, this.type, this.isDecided] = [values, values[0], typeof values[0], true];
    } else if (format && !this.format) {
      [this.type, this.format] = ["string", format];
    } else if (type && this.value === null) {
      [this.type, this.value] = [type, { string: "", number: 0 }[type]];
    } else if (type && !this.isDecided) {
      [this.type, this.value, this.isDecided] = [type, undefined, true];
    }
  }

  private endsWith(keys: string[]): boolean {
    if (keys.length === 0) return true;
    if (this.isItem) return this.parent?.endsWith(keys) === true;
    return this.key === keys.at(-1) && this.parent?.endsWith(keys.slice(0, -1)) === true;
  }

  private inside(key: string): Field {
    const known = this.inner.get(key);
    if (known) return known;
    const field = new Field(key === ITEM ? this.key : key, this);
    const role = guessFieldRole(key).value;
    // A tree ends at its third level.
    const isDeep = key !== ITEM && this.lineage.filter((one) => one.key === key && !one.isItem).length > 1;
    field.isAbsent = isDeep || role === "paging" || (role === "error" && !this.isOfError);
    if (key === ITEM) this.type = "array";
    // A schema that refers to itself has no end.
    if (this.count.fields <= MOST_FIELDS) this.inner.set(key, field);
    return field;
  }
}

function inOurWords({ type, format, values }: Wanted): Wanted {
  if (values) return { values };
  return format ? { type: "string", format } : type ? wantedOf(type) : {};
}
