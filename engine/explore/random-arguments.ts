import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { guessKind, isConfirmation, labelOf } from "../guess/field.js";
import { guessNumberForm } from "../guess/forms.js";
import { guessFirstNumber, guessPositionPart } from "../guess/positions.js";
import { namesATable } from "../guess/sql.js";
import { choosesAction } from "../guess/together.js";
import { termsOf } from "../guess/words.js";
import type { Member, Strategy } from "../schema/build-value.js";
import { type InnerOption, mayHold } from "../schema/combinations.js";
import { isNumeric, numberAt, propertiesOf, requiredOf, type Shape, shapesOf } from "../schema/shapes.js";
import { isValid } from "../schema/validator.js";
import type { ArgumentRules } from "./argument-rules.js";
import type { Scalar } from "./memory.js";
import { type Draw, scalarFor } from "./scalars.js";
import type { Slot } from "./slots.js";
import { NEW_KEYS } from "./sql.js";
import { SLUGS } from "./vocabulary.js";

const LONGEST_LIST = 50;

/** Where in a tool's arguments a value is being made. */
export interface Place {
  root: JsonObject;
  tool: string;
  rulesOf(id: string, shape: Shape, description: string): ArgumentRules;
  siblings: string[];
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
  values?: JsonObject;
  /** What the value is to hold, by the keys from here. */
  inner?: InnerOption;
  isItem?: boolean;
}

/** Makes each decision by chance, weighted by what has worked. */
export function randomly(draw: Draw): Strategy<Place> {
  const { random } = draw;
  const described = (shape: Shape, place: Place): Place => ({
    ...place,
    description: `${place.description} ${shape.description ?? ""}`,
  });
  return {
    branches(shapes, place) {
      const { inner, root } = place;
      const fitting = inner ? shapes.filter((one) => mayHold(one, inner, root)) : [];
      const shape = random.pick(fitting.length > 0 ? fitting : shapes, ({ type }) => (type === "null" ? 0.15 : 1));
      const takesAnything = shape && ["type", "enum", "const", "properties"].every((keyword) => !(keyword in shape));
      const properties = takesAnything && propertiesRead(place, draw, { mayBeAny: place.isItem === true });
      if (properties && random.chance(0.6)) return [{ type: "object", properties, required: Object.keys(properties) }];
      return shape ? [shape] : [];
    },
    option: (options, _shape, { inner }) => inner?.value ?? random.pick(options),
    scalar: (shape, place) =>
      place.inner?.value ??
      (shape.type === "boolean" ? random.chance(0.5) : textOrNumberFor(shape, described(shape, place), draw)),
    items: (shape, place) => itemsOf(shape, described(shape, place), draw),
    members: (shape, place, built) => membersOf(shape, described(shape, place), built, draw),
  };
}

/** The variable that holds an argument may be named after its key, or after the action that `membersOf` has put in its id. */
function propertiesRead({ key, id }: Place, draw: Draw, { mayBeAny }: { mayBeAny: boolean }): JsonObject | undefined {
  return draw.openObjects?.propertiesFor({ id, names: [key, ...(id.match(/(?<=:)[^/]+/g) ?? [])], mayBeAny }, draw);
}

function textOrNumberFor(shape: Shape, place: Place, draw: Draw): Scalar | undefined {
  const { id, key, owner, description, prose, isItem = false } = place;
  const label = labelOf(key, owner);
  // What one tool accepts as a `taskId`, every tool does. So it is with an argument that they describe alike.
  const isShared = label.kind === "id" && label.words.length > 1;
  const slot: Slot = {
    ...label,
    kind: guessKind(key, { format: shape.format, description }, prose).value,
    id: isShared ? key : description.trim() === "" ? id : `${key} ${draw.intent === "create"} ${description}`,
    key,
    shape,
    description,
    complaints: place.complaints.filter((text) => mayBeAbout(text, key, place.root)).join("\n"),
    tool: place.tool,
    siblings: place.siblings,
    toolProse: prose,
    isItem,
  };
  const fits = fitting(shape, id);
  const inBinary = draw.files?.binaries?.valueFor(slot, draw);
  if (inBinary !== undefined && fits(inBinary)) return inBinary;
  const inFile = draw.random.chance(0.97) ? valueInFile(slot, draw) : undefined;
  return inFile !== undefined && fits(inFile) ? inFile : scalarFor(slot, fits, draw);
}

/** A line, a column, a name or an excerpt in the file that the call was given. All are about one position. */
function valueInFile({ key, kind, shape, description }: Slot, draw: Draw): Scalar | undefined {
  const { files, random, taken } = draw;
  const described = { ...shape, description };
  const part = kind === "excerpt" ? kind : guessPositionPart(key, described).value;
  if (!files || !part) return undefined;
  const named = files.all.find(({ relativePath }) => taken.some((value) => String(value).endsWith(relativePath)));
  const file = named ?? (part === "name" && taken.length === 0 ? random.pick(files.ofTypes(["code"])) : undefined);
  const positions = file?.positions ?? [];
  // Functions come first, and most tools for code have the most to say about those.
  draw.position ??= random.pick(positions, (one) => 1 / (1 + positions.indexOf(one)));
  if (!file || !draw.position) return undefined;
  const { name, line, column } = draw.position;
  if (part === "name") return name;
  if (part === "excerpt") return file.text?.split("\n")[line]?.trim();
  // The second letter is inside the name, whether columns count from 0 or from 1.
  if (part === "column") return column + 1;
  const first = guessFirstNumber(described);
  return line + (first.sure === "unsure" && random.chance(0.25) ? 1 - first.value : first.value);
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
  const worked = (length: number): number =>
    draw.trust.of(`${place.id} length`, length) ** 2 / length ** (draw.sharpness - 1);
  const wanted = draw.random.chance(0.04) && place.depth > 1 ? 0 : (draw.random.pick([1, 1, 2, 2, 3], worked) ?? 1);
  draw.choices.push([`${place.id} length`, wanted]);
  const length = Math.min(Math.max(wanted, least), numberAt(shape, "maxItems") ?? Infinity, LONGEST_LIST);
  return Array(length).fill({ ...place, depth: place.depth + 1, isItem: true });
}

function* membersOf(shape: Shape, place: Place, built: JsonObject, draw: Draw): Generator<Member<Place>> {
  const { random } = draw;
  const required = requiredOf(shape);
  const isOpen = shape.properties ? Boolean(shape.additionalProperties) : shape.additionalProperties !== false;
  const isFreeForm = place.depth > 0 && isOpen && Object.keys(propertiesOf(shape)).length === 0;
  const isRow = isFreeForm && draw.database?.tableNames.length && place.siblings.some(namesATable);
  const row = isRow && random.chance(0.85) && draw.database?.rowFor(place.key, draw.taken, random.pick(NEW_KEYS) ?? 0);
  if (row) return yield* Object.entries(row).map(([key, given]) => ({ key, schema: {}, place, given }));
  const free = isObject(shape.additionalProperties) ? shape.additionalProperties : { type: "string" };
  const takesAnyValue = isFreeForm && Object.keys(Object(shape.additionalProperties)).length === 0;
  const read = takesAnyValue ? propertiesRead(place, draw, { mayBeAny: false }) : undefined;
  const properties =
    read && random.chance(0.7)
      ? read
      : isFreeForm
        ? { name: free, [random.pick(SLUGS) ?? ""]: free }
        : propertiesOf(shape);
  const keys = [...new Set([...required, ...Object.keys(properties)])];
  const earlier = earlierObject(keys, required, place, draw);
  const owner = place.key ? termsOf(place.key) : place.owner;
  const rules = place.rulesOf(place.id, shape, place.depth === 0 ? place.prose : place.description);
  draw.objects.push({ rules, built });
  // An object with nothing in it says nothing.
  const isFilled = place.depth > 0 && required.length === 0 && random.chance(0.9);
  const [wanted, ...further] = place.inner?.keys ?? [];
  const only = wanted ?? (place.depth === 0 ? place.only : isFilled ? keys[0] : undefined);
  let { id } = place;
  let ruled: Map<string, boolean> | undefined;
  const turnOf = (key: string): number => turnOfMember(key, at(properties, key), place.root);
  for (const key of keys.toSorted((one, other) => turnOf(one) - turnOf(other))) {
    const schema = at(properties, key);
    const isAction = choosesAction(key, schema);
    if (!isAction) ruled ??= rules.choose(built, only, draw);
    const wished = place.depth === 0 ? at(place.values, key) : undefined;
    if (
      wished === undefined &&
      !required.includes(key) &&
      !isFreeForm &&
      !(ruled?.get(key) ?? isGivenByChance(`${id}/${key} is`, key, place, draw))
    )
      continue;
    const inner = {
      ...place,
      id: `${id}/${key}`,
      key,
      siblings: keys,
      owner,
      description: "",
      depth: place.depth + 1,
      isItem: false,
      inner: key === wanted ? { ...place.inner, keys: further } : undefined,
    };
    const given = key === wanted ? undefined : (wished ?? at(earlier, key) ?? confirmedValue(key, schema, built, draw));
    yield { key, schema, place: inner, given };
    // A tool that does several things wants other values for each.
    if (isAction) id += `:${built[key]}`;
  }
}

/** The action decides which arguments are needed, a position needs its file, and a confirmation needs its original. */
function turnOfMember(key: string, schema: unknown, root: JsonObject): number {
  if (choosesAction(key, schema)) return -1;
  if (isConfirmation(key)) return 2;
  return guessPositionPart(key, shapesOf(schema, root)[0] ?? {}).value ? 1 : 0;
}

function isGivenByChance(choice: string, key: string, place: Place, { random, trust, choices }: Draw): boolean {
  if (place.depth === 0 && place.only !== undefined) return key === place.only;
  // A short deadline would make the answer depend on the machine's speed.
  const density = guessNumberForm(key).value === "deadline" ? 0 : place.density / Math.max(1, place.depth - 1);
  const [given, left] = [trust.of(choice, "given") ** 3, trust.of(choice, "left out") ** 3];
  const isGiven = random.chance((density * given) / (density * given + (1 - density) * left));
  choices.push([choice, isGiven ? "given" : "left out"]);
  return isGiven;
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
