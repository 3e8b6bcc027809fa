import type { ApiLog, ApiRoute } from "../../contracts/core/api.js";
import type { Context } from "../../contracts/core/context.js";
import { mapJson } from "../../contracts/core/json.js";
import type { Ports } from "../../contracts/core/ports.js";
import { someRequestHolds } from "../../engine/api/first-request.js";
import type { Config } from "../config/config.js";
import { isMadeUp, madeUpLike } from "../config/made-up.js";
import { resolveConfig } from "../config/resolve.js";
import { withServer } from "../run/with-server.js";
import { UsageError } from "../usage-error.js";
import { showStatus } from "./output.js";
import { withoutSecrets } from "./starter.js";

/** Most servers that ask their API as they start only want to hear that the key is good. */
const START_UP_BODIES = [{ ok: true, success: true, id: "id-1", name: "name-1", data: {} }, []];
const MOST_STARTS = 6;
const MOST_SECONDS = 60;
/** All the starts together get this share of --max-seconds. */
const TIME_SHARE = 0.25;

/**
 * The flags with a made-up value in the place of each secret, if the server sends its key to a remote API. The sandbox
 * has no use for the real one, and CI then needs none. They also get the routes without which it does not start.
 */
export async function withMadeUpKeys(
  base: string | undefined,
  flags: Config,
  givenRoutes: ApiRoute[],
): Promise<Config> {
  const { config: masked, secrets } = withoutSecrets(flags);
  const madeUp = new Map(
    Object.entries(secrets).map(([name, value], index) => [name, madeUpLike(name, value, index + 1)]),
  );
  const fill = (text: unknown): unknown =>
    typeof text === "string"
      ? text.replace(/\$\{env:(\w+)\}/g, (all, name: string) => madeUp.get(name) ?? secrets[name] ?? all)
      : text;
  const { command, env } = mapJson({ command: masked.command, env: masked.env }, { leaf: fill });
  const values = [...madeUp.values(), ...Object.values(flags.env ?? {}).filter(isMadeUp)].filter(
    (value) => value !== undefined,
  );
  if (values.length === 0) return flags;

  showStatus("trying made-up keys");
  const routes: ApiRoute[] = [];
  const signal = flags.maxSeconds ? AbortSignal.timeout(Math.ceil(flags.maxSeconds * TIME_SHARE * 1000)) : undefined;
  for (let start = 0; start < MOST_STARTS && !signal?.aborted; start++) {
    const tried = {
      ...flags,
      command,
      env,
      ...(routes.length > 0 && { api: { routes: [...givenRoutes, ...routes] } }),
    };
    const { sendsKey, log } = await tryOut({ ...tried, config: base }, values, signal);
    if (sendsKey !== undefined) return sendsKey || routes.length > 0 ? tried : flags;
    const [pattern] = [...(log?.routes ?? [])].find(([, isProvided]) => !isProvided) ?? [];
    const last = routes.at(-1);
    const [method, url = ""] = pattern?.split(" ") ?? [];
    if (pattern) routes.push({ method, url, body: START_UP_BODIES[0] });
    else if (last && last.body === START_UP_BODIES[0]) last.body = START_UP_BODIES[1];
    else break;
  }
  return flags;
}

/** `sendsKey` is undefined if the server did not start. */
async function tryOut(
  invocation: Config & { config?: string },
  keys: string[],
  signal?: AbortSignal,
): Promise<{ sendsKey?: boolean; log?: ApiLog }> {
  let log: ApiLog | undefined;
  const ports = (real: Ports): Ports => {
    log = real.api;
    return real;
  };
  const resolved = await resolveConfig({ ...invocation, maxSeconds: MOST_SECONDS }, { isRecording: true });
  try {
    return {
      sendsKey: await withServer(resolved, { ports, signal }, (context: Context) => someRequestHolds(context, keys)),
    };
  } catch (error) {
    // The run with the real values will meet it again, and report it.
    if (error instanceof UsageError) return { log };
    throw error;
  }
}
