import { setImmediate } from "node:timers/promises";
import { bounded } from "../../contracts/core/bounded.js";
import { isObject, type JsonObject, pointerTo } from "../../contracts/core/json.js";
import { Skip } from "../../contracts/core/outcome.js";
import type { Named } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import { LATE } from "../../contracts/core/time.js";
import { isWaitName } from "../guess/field.js";
import { breaksOf, NEGATIVE } from "../schema/breaks.js";
import { isNumeric, numberAt, propertiesOf, type Shape, shapesOf } from "../schema/shapes.js";
import { type Place, placeOf, validValue } from "../schema/valid-value.js";
import { validatorFor } from "../schema/validator.js";

const PLANNING_MS = 10_000;
const MOST_PROBES = 200;
const MOST_CANDIDATES = 2000;
const LONGEST_PROBE = 100_000;

export interface Probe {
  /** The tool, the argument and the constraint. */
  subject: string;
  path: (string | number)[];
  constraint: string;
  args: JsonObject;
  /** The same call with that one value mended. */
  twin?: JsonObject;
  /** `lax`: a parser may convert it. `unbounded`: a negative page, which the schema happens to allow. */
  kind: "invalid" | "lax" | "unbounded";
}

/** An argument's schema, and a valid value for it if we have one. */
export interface Parameter {
  name: string;
  shape: Shape;
  value: unknown;
}

/** The calls that can be made up from one tool's schema alone. */
export interface ToolPlan {
  tool: string;
  /** The smallest valid arguments. Absent if they would need a path, a host or a URL. */
  valid?: JsonObject;
  parameters: Parameter[];
  /** The arguments that say how long the tool is to take. */
  waits: Parameter[];
  isValid(args: JsonObject): boolean;
  /** The same arguments, asking for a short wait. */
  hurried(args: JsonObject): JsonObject;
  /** The ways to break these valid arguments, by default the smallest. */
  probes(given?: JsonObject): Probe[];
}

/** Several checks ask for them. A catalog is read for one command, so a tool stands for its seed too. */
const plans = new WeakMap<Named, Promise<ToolPlan>>();
let lastPlanned: Promise<unknown> = Promise.resolve();

export function planFor(tool: Named, { settings }: { settings: Pick<Settings, "seed"> }): Promise<ToolPlan> {
  const known = plans.get(tool);
  if (known) return known;
  // Signals and replies get their turn between two tools.
  const plan = lastPlanned.then(() => setImmediate()).then(() => newPlan(tool, settings.seed));
  lastPlanned = plan.catch(() => {});
  plans.set(tool, plan);
  return plan;
}

async function newPlan(tool: Named, seed: number): Promise<ToolPlan> {
  const root = tool.inputSchema;
  if (!isObject(root)) throw new Skip("it has no input schema");
  const validate = validatorFor(root, tool.name);
  const isValid = (args: unknown): args is JsonObject => isObject(args) && !validate(JSON.parse(JSON.stringify(args)));
  const place: Place = {
    root,
    path: [],
    inLocator: false,
    seed,
    texts: new Map(),
  };
  const { smallest, parameters } = inTime(() => {
    const [shape = {}] = shapesOf(root, root);
    const described = Object.entries(propertiesOf(shape)).map(([name, schema]) => ({
      name,
      shape: shapesOf(schema, root)[0] ?? {},
      value: validValue(schema, placeOf(name, shape, place)),
    }));
    const args = validValue(root, place);
    return { smallest: isValid(args) ? args : undefined, parameters: described };
  });
  const waits = parameters.filter(
    ({ name, shape, value }) => isWaitName(name) && isNumeric(shape) && value !== undefined,
  );
  const hurried = (args: JsonObject): JsonObject => {
    const longer = waits.filter(
      ({ name, shape, value }) => Number(args[name] ?? numberAt(shape, "default")) > Number(value),
    );
    const shortened = { ...args, ...Object.fromEntries(longer.map(({ name, value }) => [name, value])) };
    return longer.length > 0 && isValid(shortened) ? shortened : args;
  };
  const valid = smallest && hurried(smallest);
  const known = new Map<string | undefined, Probe[]>();
  const probes = (given = valid): Probe[] => {
    const key = JSON.stringify(given);
    const made = known.get(key) ?? inTime(() => probesOf(tool.name, place, isValid(given) ? given : valid, isValid));
    known.set(key, made);
    return made;
  };
  return { tool: tool.name, valid, parameters, waits, isValid, hurried, probes };
}

function probesOf(tool: string, place: Place, given: unknown, isValid: (args: unknown) => args is JsonObject): Probe[] {
  const probes = new Map<string, Probe>();
  let candidates = 0;
  for (const { path, constraint, broken, mended, lax } of breaksOf(place.root, place, given)) {
    if (++candidates > MOST_CANDIDATES) break;
    const key = JSON.stringify(broken);
    if (probes.has(key) || key.length > LONGEST_PROBE) continue;
    const allowed = isValid(broken);
    if (allowed && constraint !== NEGATIVE) continue;
    const subject = `${tool} ${pointerTo(path) || "/"} ${constraint}`;
    const kind = allowed ? "unbounded" : lax ? "lax" : "invalid";
    probes.set(key, {
      subject,
      path,
      constraint,
      args: JSON.parse(key),
      twin: isValid(mended) ? mended : undefined,
      kind,
    });
  }
  // Where a schema is too large to try whole, its outer arguments matter most.
  const depth = ({ path }: Probe): number => Math.max(1, path.length);
  return [...probes.values()].sort((first, second) => depth(first) - depth(second)).slice(0, MOST_PROBES);
}

function inTime<Result>(work: () => Result): Result {
  const result = bounded(PLANNING_MS, work);
  if (result === LATE) throw new Skip("its input schema has too many branches to explore");
  return result;
}
