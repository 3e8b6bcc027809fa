import { at, excerpt, isObject, type JsonObject, parseJson } from "../../../contracts/core/json.js";
import { Skip } from "../../../contracts/core/outcome.js";
import type { Exchange, ToolReply } from "../../../contracts/core/session.js";
import type { Parameter, ToolPlan } from "../../../engine/explore/tool-plan.js";
import { guessKind } from "../../../engine/guess/field.js";
import { isLikely } from "../../../engine/guess/guess.js";
import type { Field } from "../../../engine/guess/page-fields.js";
import {
  guessPagingRole,
  isCursorName,
  isLimitName,
  isOffsetName,
  isPagingName,
  mayBeLimitName,
} from "../../../engine/guess/paging.js";
import { saysNo } from "../../../engine/guess/reply.js";
import { isNumeric } from "../../../engine/schema/shapes.js";
import { keptExchange } from "./attempt.js";
import type { Caller } from "./caller.js";

export interface List {
  path: string[];
  rows: unknown[];
}

export function valueIn({ structured, text }: Pick<ToolReply, "structured" | "text">): unknown {
  // Python's SDK, and others, wrap JSON text as the one field of a structured value.
  const [only, ...more] = isObject(structured) ? Object.values(structured) : [];
  const inner = typeof only === "string" && more.length === 0 ? parseJson(only) : undefined;
  return typeof inner === "object" && inner !== null ? inner : (structured ?? parseJson(text));
}

/** Every list in a value that is not inside another list. */
export function listsIn(value: unknown, path: string[] = []): List[] {
  if (Array.isArray(value)) return [{ path, rows: value }];
  return isObject(value) ? Object.entries(value).flatMap(([key, inner]) => listsIn(inner, [...path, key])) : [];
}

export function rowsAt(value: unknown, path: string[]): unknown[] {
  const rows = at(value, ...path);
  return Array.isArray(rows) ? rows : [];
}

/** The scalars that describe the list at `listPath`: those beside or above it, but none that is nearer to another list. */
export function fieldsAbout(value: unknown, listPath: string[], path: string[] = []): Field[] {
  if (!isObject(value)) return [];
  const isAbove = path.every((key, index) => listPath[index] === key);
  if (!isAbove && listsIn(value).length > 0) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    typeof inner === "object" && inner !== null
      ? fieldsAbout(inner, listPath, [...path, key])
      : [{ path: [...path, key], value: inner }],
  );
}

/** A tool's refusal of a page. */
export class PageRefused extends Skip {
  constructor(
    readonly text: string,
    readonly exchange: Exchange,
  ) {
    super(`it refuses a page: "${excerpt(text, 80)}"`);
  }
}

export interface Page {
  value: unknown;
  exchange: Exchange;
}

/** Asks one tool for pages, each only once. */
export class Pager {
  readonly offset?: Parameter;
  readonly limit?: Parameter;
  readonly cursor?: Parameter;
  private readonly base: JsonObject;
  private readonly known = new Map<string, Promise<Page>>();

  constructor(
    readonly plan: ToolPlan,
    args: JsonObject,
    private readonly caller: Caller,
  ) {
    const numbers = plan.parameters.filter(({ shape }) => isNumeric(shape));
    this.offset = numbers.find(({ name }) => isOffsetName(name));
    this.limit = numbers.find(({ name }) => isLimitName(name)) ?? numbers.find(({ name }) => mayBeLimitName(name));
    this.cursor = plan.parameters.find(({ name, shape }) => isLikely(guessKind(name, shape), "cursor"));
    const unpaged = Object.entries(args).filter(
      ([name]) => !isPagingName(name) && !isCursorName(name) && name !== this.limit?.name,
    );
    this.base = { ...plan.valid, ...Object.fromEntries(unpaged) };
  }

  /** Whether there is a way to ask for the rows after the first page. */
  get isPaged(): boolean {
    return (
      Boolean(this.offset ?? this.cursor) ||
      this.plan.parameters.some(({ name }) => guessPagingRole(name).value === "page")
    );
  }

  /** With `again`, it is asked anew, to see whether the rows change by themselves. */
  page(paging: JsonObject, again = false): Promise<Page> {
    const key = JSON.stringify([paging, again]);
    const page = this.known.get(key) ?? this.ask({ ...this.base, ...paging });
    this.known.set(key, page);
    return page;
  }

  async ask(args: JsonObject): Promise<Page> {
    const reply = await this.caller.ask({ tool: this.plan.tool, args });
    if (saysNo(reply)) throw new PageRefused(reply.text, keptExchange(reply));
    return { value: valueIn(reply), exchange: keptExchange(reply) };
  }
}
