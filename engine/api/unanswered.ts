import type { ApiLog } from "../../contracts/core/api.js";
import { patternOf } from "../../contracts/core/api.js";
import { excerpt } from "../../contracts/core/json.js";
import { firstFew } from "../../contracts/core/wording.js";
import type { Trial } from "./caller.js";

/** The entry of `api.routes` that would answer the requests of a pattern. */
export function routeToGive(pattern: string): string {
  const [method, url] = pattern.split(" ");
  return `{ "method": "${method}", "url": ${JSON.stringify(url)}, "body": ... }`;
}

/** For a call that made requests and got no real answer. */
export function whyUnanswered({ answer, fault, exchanges }: Trial): string {
  const said = excerpt((fault?.message ?? answer?.text ?? "").replace(/\s+/g, " "), 120);
  const last = exchanges.findLast(({ isProvided }) => !isProvided);
  if (!last) return `it did not accept the response of its route or mock: ${said}`;
  return `it accepted no made-up response (${said}); give one under api.routes: ${routeToGive(patternOf(last.request))}`;
}

export function whyDistrusted({ distrusted }: ApiLog): string | undefined {
  if (distrusted.size === 0) return undefined;
  const cure =
    "make its HTTP client read SSL_CERT_FILE or the system's authorities, or give it an http:// address for its API";
  return `the server does not trust the stand-in for ${firstFew([...distrusted].sort(), 3)}; ${cure}`;
}
