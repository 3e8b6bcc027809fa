import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import type { Finding } from "../../../contracts/core/outcome.js";
import type { Heard } from "../../../contracts/core/session.js";

/** A rule that needs to know more than the message itself. */
type Watcher = (message: JsonObject, heard: Heard) => Finding[];

/** A list's pages must agree on who may cache them. */
export function scopeWatcher(): Watcher {
  const scopeAt = new Map<string, unknown>();
  return ({ result }, { request, session }) => {
    if (!request?.method.endsWith("/list") || !isObject(result) || session.era === "legacy") return [];
    const page = (cursor: unknown): string => JSON.stringify([request.method, cursor]);
    const expected = scopeAt.get(page(at(request.params, "cursor"))) ?? result.cacheScope;
    if (result.nextCursor !== undefined) scopeAt.set(page(result.nextCursor), result.cacheScope);
    if (expected === result.cacheScope) return [];
    const message = "every page of a list must have the same cacheScope";
    return [
      {
        code: "cache-scopes-differ",
        subject: `modern ${request.method}`,
        message,
        expected,
        actual: result.cacheScope,
      },
    ];
  };
}
