import type { BlockCounts, ServerCode } from "../../contracts/core/code.js";
import { isObject } from "../../contracts/core/json.js";
import { partsOf } from "../explore/vary.js";
import { GOOD_STATUSES, guessFieldRole, soundsGood } from "../guess/api.js";
import { isNaming, labelOf } from "../guess/field.js";
import { type Responses, type Served, scoreOf } from "./responses.js";
import type { Field } from "./shape.js";

/** How many of the fields that were read last may be the one that the server stopped at. */
const SUSPECTS = 4;
const MOST_LITERALS = 8;
const OTHER_KINDS = [
  ...["string", "number", "array", "object", "boolean"].map((type) => ({ type, format: undefined })),
  ...["datetime", "url", "digits", "json"].map((format) => ({ type: "string", format })),
];
const USUAL_ENVELOPES: [string, unknown][] = [
  ["ok", true],
  ["success", true],
  ["status", "OK"],
  ["status", "success"],
  ["data", {}],
];

/** One change to the responses, which may be what the server is waiting for. */
export interface Edit {
  /** Returns the function that takes it back. */
  apply(): () => void;
  keepsTypes?: boolean;
}

/** What the server's source compares a property of this name with. Those in code that a trial ran come first. */
export function literalsFor(key: string, code: ServerCode | undefined, ran?: BlockCounts): (string | number)[] {
  const hints =
    code?.hints().filter(({ kind, name, ofLength }) => kind === "equals" && name === key && !ofLength) ?? [];
  return [...new Set([...hints.filter(({ block }) => ran?.has(block)), ...hints].map(({ value }) => value))];
}

/** The likeliest first. */
export function* editsFor(
  trial: Served,
  responses: Responses,
  code: ServerCode | undefined,
  hasHook: boolean,
): Iterable<Edit> {
  const { answer, call, shapes, values } = trial;
  const isRefused = scoreOf(trial) === 0;
  const text = answer?.text ?? "";
  const named = isRefused ? [...values].flatMap(([value, field]) => (text.includes(value) ? field : [])) : [];
  const latest = trial.read.toReversed().filter(({ isAbsent, parent }) => parent && !isAbsent);
  const suspects = [...new Set([...named, ...[...new Set(latest)].slice(0, SUSPECTS)])];
  const leaves = [...new Set([...suspects, ...latest])].filter(
    (field) => field.fields.length === 0 && field.kind.type !== "array",
  );

  const isPolling = trial.fault !== undefined || new Set(shapes).size < shapes.length;
  for (const field of leaves) {
    const literals = literalsFor(field.key, code, trial.ran).sort(
      (one, other) => Number(soundsGood(other)) - Number(soundsGood(one)),
    );
    const usual =
      guessFieldRole(field.key).value === "status" ? [...(isPolling ? ["completed"] : []), ...GOOD_STATUSES] : [];
    const flags = field.kind.type === "boolean" && suspects.includes(field) ? [false, true] : [];
    for (const value of new Set([...literals.slice(0, MOST_LITERALS), ...usual, ...flags]))
      if (value !== field.value) yield { ...setting(field, { value }), keepsTypes: !usual.includes(value as string) };
  }

  // The server may look in a list for the item that an argument names.
  const scalars = partsOf(call.args).filter(({ value }) => ["string", "number"].includes(typeof value));
  const mentioned = scalars.filter(({ value }) => text.includes(String(value)));
  const naming = leaves
    .filter(({ key }) => isNaming(labelOf(key, [])))
    .sort((one, other) => one.lineage.length - other.lineage.length);
  for (const field of new Set([...naming, ...leaves.filter((one) => suspects.includes(one))]))
    for (const { path: argument } of mentioned.length > 0 ? mentioned : scalars)
      if (!field.argument) yield { ...setting(field, { argument, value: undefined }), keepsTypes: true };

  const last = shapes.at(-1) as Field;
  if (!hasHook) {
    if (!isRefused) yield { apply: () => mirror(answer?.value, last) };
    yield setting(last, { type: last.type === "array" ? "object" : "array" });
    for (const [key, value] of isRefused && last.kind.type === "object" ? USUAL_ENVELOPES : [])
      yield setting(last.leftOut(key), { value, isAbsent: false });
  }
  if (!isRefused) return;
  const route = [...responses.routes.values()].find(({ shape }) => shape === last);
  for (const status of [201, 202, 204]) if (route) yield setting(route, { status });
  const missed = trial.read.slice(-2 * SUSPECTS).filter(({ isAbsent }) => isAbsent);
  for (const field of new Set(missed))
    for (const value of [...literalsFor(field.key, code, trial.ran).slice(0, MOST_LITERALS), [], null])
      yield setting(field, { isAbsent: false, value });
  for (const field of suspects) yield setting(field, { isAbsent: true });
  for (const field of suspects.filter((one) => leaves.includes(one)))
    for (const kind of OTHER_KINDS) yield setting(field, { ...kind, value: undefined });
  // As a last resort the tool does without the part that it stops at.
  for (const field of suspects[0]?.lineage.slice(1, -1).filter(({ isItem }) => !isItem) ?? [])
    yield setting(field, field.kind.type === "array" ? { value: [] } : { isAbsent: true });
}

function setting<Target extends object>(target: Target, changes: Partial<Target>): Edit {
  return {
    apply() {
      const before = Object.fromEntries(Object.keys(changes).map((key) => [key, target[key as keyof Target]]));
      Object.assign(target, changes);
      return () => void Object.assign(target, before);
    },
  };
}

/** A server that decodes into a structure of its own often answers with that structure, empty. It shows the fields. */
function mirror(answer: unknown, root: Field): () => void {
  const added: Field[] = [];
  const copy = (value: unknown, field: Field): void => {
    if (Array.isArray(value)) {
      if (value.length > 0) copy(value[0], field.item);
      else field.type ??= "array";
    } else if (isObject(value)) {
      for (const [key, inner] of Object.entries(value)) {
        if (inner === null || field.find([key])) continue;
        added.push(field.at([key]));
        copy(inner, field.at([key]));
      }
    } else field.type ??= typeof value;
  };
  const inList = root.type === "array" && !Array.isArray(answer);
  if (typeof answer === "object" && answer && (root.type === "array" || !Array.isArray(answer)))
    copy(answer, inList ? root.item : root);
  return () => {
    for (const field of added) field.isAbsent = true;
  };
}
