import type { Answer } from "../../contracts/core/answer.js";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { ServerFault, Skip } from "../../contracts/core/outcome.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { guessKind, labelOf } from "../guess/field.js";
import { formsIn, valuesIn } from "../guess/hints.js";
import { guessIntent, type Intent, nounsOf } from "../guess/tool.js";
import { termsOf } from "../guess/words.js";
import { buildValue, type Member, type Strategy } from "../schema/build-value.js";
import { isNumeric, numberAt, propertiesOf, requiredOf, type Shape } from "../schema/shapes.js";
import { validatorFor } from "../schema/validator.js";
import { Memory, type Scalar } from "./memory.js";
import { Random, Trust } from "./random.js";
import { type Draw, scalarFor } from "./scalars.js";
import type { Slot } from "./slots.js";
import { isDeadline } from "./styles.js";
import { SLUGS } from "./vocabulary.js";

const TRIES = 6;
const MOST_COMPLAINTS = 4;
const LONGEST_REFUSAL = 400;
/** So many calls ignore what has been learnt, or none would be refused any more. */
const NAIVE = 0.06;
const LONGEST_LIST = 50;
/** The share of its optional arguments that a call gives, before anything is learnt. */
const DENSITIES = [0.03, 0.2, 0.2, 0.5, 0.5, 0.9];

export interface Wish {
  /** False for a tool that may change real data. */
  fedBack: boolean;
  intent?: Intent;
  /** The one optional argument to give. */
  only?: string;
  /** The values that the call should be about. */
  focus?: Scalar[];
}

interface Place {
  root: JsonObject;
  /** The tool's name and description. */
  prose: string;
  complaints: string[];
  id: string;
  key: string;
  owner: string[];
  description: string;
  depth: number;
  density: number;
  only?: string;
  isItem?: boolean;
}

/** Makes arguments from a small vocabulary and from what earlier calls showed, and learns which of them work. */
export class Values {
  readonly random: Random;
  private readonly trust = new Trust();
  private memory = new Memory();
  private folders?: string[];
  private readonly complaints = new Map<string, Set<string>>();
  private readonly draws = new WeakMap<JsonObject, Draw>();

  /** Paths are made up in `folders`. Without it there is no sandbox, and no path, host or URL is invented. */
  constructor({ seed, folders }: { seed: number; folders?: string[] }) {
    this.random = new Random(seed);
    this.folders = folders;
  }

  /** For a new launch. Which kinds of value work is still known. */
  forget(folders = this.folders): void {
    this.memory = new Memory();
    this.folders = this.folders && folders;
  }

  /** Other valid arguments on each use. Undefined if we find none. */
  argumentsFor(
    tool: Named,
    { fedBack, only, focus = [], intent = guessIntent(tool).value }: Wish,
  ): JsonObject | undefined {
    const root = isObject(tool.inputSchema) ? tool.inputSchema : {};
    const { random, folders } = this;
    const trust = random.chance(NAIVE) ? new Trust() : this.trust;
    const memory = fedBack ? this.memory : undefined;
    for (let tries = 0; tries < TRIES; tries++) {
      const draw: Draw = {
        random,
        trust,
        folders,
        memory,
        intent,
        focus,
        taken: [],
        anchors: [],
        choices: [],
        picks: [],
      };
      const density = random.pick(DENSITIES) ?? 0;
      const prose = `${tool.name} ${tool.description ?? ""}`;
      const place = { root, prose, id: tool.name, key: "", owner: nounsOf(tool.name), description: "", depth: 0 };
      const complaints = [...(this.complaints.get(tool.name) ?? [])];
      const args = buildValue<Place>(
        { type: "object", ...root },
        { ...place, density, only, complaints },
        randomly(draw),
      );
      if (!isObject(args) || !isValid(root, tool.name, args)) continue;
      this.draws.set(args, draw);
      return args;
    }
    return undefined;
  }

  /** Keeps the values of a call that worked, and returns those that say what it was about. */
  learn(call: ToolCall, answer?: Answer, intent = guessIntent({ name: call.tool }).value): Scalar[] {
    return answer?.refused ? [] : this.memory.learn(call, answer, intent);
  }

  /** A refusal often points at one argument, which then takes all the blame, and may say what would be accepted. */
  hearRefusal({ tool, args }: ToolCall, answer: Answer): void {
    const text = answer.text.slice(0, LONGEST_REFUSAL);
    const picks = this.draws.get(args)?.picks ?? [];
    const echoed = picks.filter(({ value }) => typeof value === "string" && value.length > 2 && text.includes(value));
    const own = echoed.reduce((rest, { value }) => rest.replaceAll(String(value), ""), text);
    const named = picks.filter(({ slot }) => slot.words.every((word) => termsOf(own).includes(word)));
    const blamed = echoed.length > 0 ? echoed : named;
    if (blamed.length === 0) this.credit(args, 0);
    for (const choice of blamed.flatMap(({ choices }) => choices)) this.trust.note(choice, 0, true);

    const known = this.complaints.get(tool) ?? new Set();
    const lists = /valid|one of|must be|expected|supported/i.test(own) && valuesIn(own).length > 1;
    if ((lists || formsIn(own).length > 0) && known.size < MOST_COMPLAINTS) this.complaints.set(tool, known.add(own));
  }

  /** Says how well arguments from `argumentsFor` did, from 0 to 1. */
  credit(args: JsonObject, reward: number): void {
    for (const choice of this.draws.get(args)?.choices ?? []) this.trust.note(choice, reward);
  }
}

/** A schema that cannot be used is for the catalog checks to report, and the server is then the judge. */
function isValid(schema: JsonObject, tool: string, args: JsonObject): boolean {
  try {
    return validatorFor(schema, tool)(args) === undefined;
  } catch (error) {
    if (error instanceof Skip || error instanceof ServerFault) return error instanceof Skip;
    throw error;
  }
}

function randomly(draw: Draw): Strategy<Place> {
  const { random } = draw;
  const described = (shape: Shape, place: Place): Place => ({
    ...place,
    description: `${place.description} ${shape.description ?? ""}`,
  });
  return {
    branches(shapes) {
      const shape = random.pick(shapes, ({ type }) => (type === "null" ? 0.15 : 1));
      return shape ? [shape] : [];
    },
    option: (options) => random.pick(options),
    scalar: (shape, place) =>
      shape.type === "boolean" ? random.chance(0.5) : textOrNumberFor(shape, described(shape, place), draw),
    items: (shape, place) => itemsOf(shape, described(shape, place), draw),
    members: (shape, place, built) => membersOf(shape, place, built, draw),
  };
}

function textOrNumberFor(shape: Shape, place: Place, draw: Draw): Scalar | undefined {
  const { id, key, owner, description, prose, isItem = false } = place;
  const label = labelOf(key, owner);
  // What one tool accepts as a `taskId`, every tool does.
  const isShared = label.kind === "id" && label.words.length > 1;
  const slot: Slot = {
    ...label,
    kind: guessKind(key, { format: shape.format, description }, prose).value,
    id: isShared ? key : id,
    key,
    shape,
    description,
    complaints: place.complaints.filter((text) => mayBeAbout(text, key, place.root)).join("\n"),
    context: termsOf(prose),
    isItem,
  };
  return scalarFor(slot, fitting(shape, id), draw);
}

/** A refusal that names some of a tool's arguments is about those. */
function mayBeAbout(complaint: string, key: string, root: JsonObject): boolean {
  const terms = termsOf(complaint);
  const isNamed = (name: string): boolean => termsOf(name).every((term) => terms.includes(term));
  return isNamed(key) || !Object.keys(propertiesOf(root)).some(isNamed);
}

/** By the constraints of a text or a number. Large catalogs repeat a few of them thousands of times. */
const tests = new Map<string, (value: Scalar) => boolean>();

function fitting(shape: Shape, subject: string): (value: Scalar) => boolean {
  const constraints = Object.entries(shape).filter(([key]) =>
    /^(type|pattern|multipleOf|(exclusive)?(min|max).*)$/i.test(key),
  );
  const form = { date: /^\d{4}-\d\d-\d\d$/, "date-time": /^\d{4}-\d\d-\d\dT/ }[String(shape.format)];
  const key = JSON.stringify([constraints, String(form)]);
  const schema = { properties: { value: Object.fromEntries(constraints) } };
  const isFree = constraints.length <= 1 && shape.type === "string";
  const holds = (value: Scalar): boolean =>
    isNumeric(shape) === (typeof value === "number") &&
    (form?.test(String(value)) ?? true) &&
    (isFree || isValid(schema, subject, { value }));
  const test = tests.get(key) ?? (isFree ? holds : remembering(holds));
  tests.set(key, test);
  return test;
}

function itemsOf(shape: Shape, place: Place, draw: Draw): Place[] {
  const least = numberAt(shape, "minItems") ?? 0;
  const worked = (length: number): number => draw.trust.of(`${place.id} length`, length) ** 2;
  const wanted = draw.random.chance(0.04) && place.depth > 1 ? 0 : (draw.random.pick([1, 1, 2, 2, 3], worked) ?? 1);
  draw.choices.push([`${place.id} length`, wanted]);
  const length = Math.min(Math.max(wanted, least), numberAt(shape, "maxItems") ?? Infinity, LONGEST_LIST);
  return Array(length).fill({ ...place, depth: place.depth + 1, isItem: true });
}

function* membersOf(shape: Shape, place: Place, built: JsonObject, draw: Draw): Generator<Member<Place>> {
  const { random, trust } = draw;
  const required = requiredOf(shape);
  const isFreeForm = place.depth > 0 && !shape.properties && shape.additionalProperties !== false;
  const free = isObject(shape.additionalProperties) ? shape.additionalProperties : { type: "string" };
  const properties = isFreeForm ? { name: free, [random.pick(SLUGS) ?? ""]: free } : propertiesOf(shape);
  const keys = [...new Set([...required, ...Object.keys(properties)])];
  const earlier = earlierObject(keys, required, place, draw);
  const owner = place.key ? termsOf(place.key) : place.owner;
  let { id } = place;
  for (const key of keys.toSorted((one, other) => Number(isConfirmation(one)) - Number(isConfirmation(other)))) {
    const isOptional = !required.includes(key) && !isFreeForm;
    if (isOptional && place.depth === 0 && place.only !== undefined) {
      if (key !== place.only) continue;
    } else if (isOptional) {
      const density = isDeadline({ words: termsOf(key) }) ? 0 : place.density / Math.max(1, place.depth - 1);
      const [given, left] = [trust.of(`${id}/${key} is`, "given") ** 3, trust.of(`${id}/${key} is`, "left out") ** 3];
      const isGiven = random.chance((density * given) / (density * given + (1 - density) * left));
      draw.choices.push([`${id}/${key} is`, isGiven ? "given" : "left out"]);
      if (!isGiven) continue;
    }
    const inner = { ...place, id: `${id}/${key}`, key, owner, description: "", depth: place.depth + 1, isItem: false };
    const schema = at(properties, key);
    yield { key, schema, place: inner, given: at(earlier, key) ?? confirmedValue(key, schema, built, draw) };
    // A tool that does several things wants other values for each.
    if (/^(action|operation|op|command|method)$/.test(key) && at(properties, key, "enum")) id += `:${built[key]}`;
  }
}

function isConfirmation(key: string): boolean {
  return termsOf(key).some((word) => word.startsWith("confirm"));
}

/** A tool that destroys something may want a value twice, as `path` and as `confirmPath`. */
function confirmedValue(key: string, schema: unknown, built: JsonObject, { folders, random }: Draw): unknown {
  if (!folders || !isConfirmation(key) || at(schema, "type") === "boolean") return undefined;
  const words = termsOf(key).filter((word) => !word.startsWith("confirm"));
  const original = Object.entries(built).find(([other]) => termsOf(other).join() === words.join());
  return random.chance(0.85) ? original?.[1] : undefined;
}

/** An object that was sent or heard before, whole or less one field, which is then made anew. */
function earlierObject(keys: string[], required: string[], place: Place, draw: Draw): JsonObject | undefined {
  const { random, memory, intent, focus } = draw;
  const often = intent === "remove" ? 0.65 : 0.25;
  if (
    !memory ||
    required.length < 2 ||
    keys.some((key) => labelOf(key, []).kind === "excerpt") ||
    !random.chance(place.depth > 0 ? often : often / 2)
  )
    return undefined;
  const alike = memory.rows.filter(({ object }) => object && required.every((key) => Object.hasOwn(object, key)));
  const row = random.pick(
    alike,
    (one) => memory.recency(one) * (focus.some((value) => one.values.has(value)) ? 10 : 1),
  );
  const changed = random.chance(0.55) ? random.pick(required) : undefined;
  const kept = keys.filter((key) => key !== changed).map((key) => [key, at(row?.object, key)]);
  return row && !/\.\.[/\\]|:\/\//.test(JSON.stringify(kept)) ? Object.fromEntries(kept) : undefined;
}
