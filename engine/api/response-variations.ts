import { type ApiResponse, patternOf } from "../../contracts/core/api.js";
import type { ServerCode } from "../../contracts/core/code.js";
import { changesTo } from "../explore/vary.js";
import { guessFieldRole } from "../guess/api.js";
import { bodyOf, type Changes, LEFT_OUT, PUT_IN } from "./body.js";
import { literalsFor } from "./edits.js";
import type { Served, Variation } from "./responses.js";
import type { Field } from "./shape.js";

const MOST_FIELDS = 40;
const MOST_LITERALS = 8;
const STATUS_NAMES = ["status", "statusCode", "status_code", "code"];
export const USUAL_FAILURE = 404;

const all = (fields: Field[], value: unknown): Map<Field, unknown> => new Map(fields.map((field) => [field, value]));

function fieldsOf({ shapes }: Served): Field[] {
  return [...new Set(shapes)].flatMap((shape) => shape.all());
}

function ofType(fields: Field[], type: string): Field[] {
  return fields.filter((field) => field.kind.type === type && !field.isAbsent);
}

function absentWithRole(fields: Field[], role: string): Field[] {
  return fields.filter((field) => field.isAbsent && guessFieldRole(field.key).value === role);
}

/** Empty lists and a further page. These are kept whenever they change the answer. */
export function tellingResponses(ordinary: Served): Variation[] {
  const fields = fieldsOf(ordinary);
  const [lists, paging] = [ofType(fields, "array"), absentWithRole(fields, "paging")];
  const asked = ordinary.exchanges.filter(({ request }) => request.method === "GET");
  return [
    ...(lists.length > 0 ? [{ changes: all(lists, []) }] : []),
    ...(paging.length > 0 ? [{ firstChanges: all(paging, PUT_IN) }] : []),
    ...asked.map(({ request }) => ({ linked: patternOf(request) })),
  ];
}

/** The fields that the server read, and that it might do without. */
export function fieldsToLeaveOut({ read }: Served): Field[] {
  return [...new Set(read)]
    .filter(({ parent, isAbsent, isItem }) => parent && !isAbsent && !isItem)
    .slice(0, MOST_FIELDS);
}

/** Changes that lead into other branches of the code, the likeliest first. */
export function branchingChanges(ordinary: Served, code: ServerCode): Changes[] {
  const fields = fieldsOf(ordinary);
  const withError = (field: Field, value: unknown): Changes =>
    new Map([...all(absentWithRole(fields, "error"), PUT_IN), [field, value]]);
  const booleans = ofType(fields, "boolean");
  const flags = booleans.filter(({ key }) => guessFieldRole(key).value === "data");
  const one = (value: unknown) => (field: Field) => all([field], value);
  return [
    ...(flags.length > 0 ? [all(flags, false), all(flags, true)] : []),
    ...booleans.filter((field) => !flags.includes(field)).map((field) => withError(field, false)),
    ...fields
      .filter(({ value, options }) => value !== undefined && options.length === 0)
      .map((field) => withError(field, PUT_IN)),
    ...fields.filter(({ isAbsent }) => isAbsent).map(one(PUT_IN)),
    ...ofType(fields, "array").slice(0, MOST_FIELDS).map(one([])),
    ...literalChanges(fields, code, ordinary),
  ];
}

/** For the fields that the server read: the values that its source tests for, and edges such as 0 and a list of one. */
export function edgeChanges(ordinary: Served, code: ServerCode): Changes[] {
  const read = new Set(ordinary.read);
  const fields = fieldsOf(ordinary).filter(
    (field) =>
      (read.has(field) || !field.parent) &&
      !field.isAbsent &&
      field.value === undefined &&
      field.kind.type !== "object",
  );
  const options = { changes: new Map(), args: ordinary.call.args, firstNumber: 1, isProbe: false };
  const values = Object.fromEntries(fields.map((field) => [field.key, bodyOf(field, options).body]));
  return changesTo(values, code.hints(ordinary.ran?.keys() ?? []))
    .filter(({ path }) => path.length === 1)
    .map(({ path: [key], value }) => {
      const isAlike = (field: Field): boolean =>
        field.key === key && (field.kind.type === "array") === Array.isArray(value);
      return all(fields.filter(isAlike), value);
    });
}

/** For the body of an error. */
export function errorChanges(trial: Served, code: ServerCode): Changes[] {
  const fields = trial.shapes
    .filter(({ isOfError }) => isOfError)
    .flatMap((shape) => shape.all().slice(1, MOST_FIELDS));
  return [...literalChanges(fields, code, trial), ...fields.map((field) => all([field], LEFT_OUT))];
}

/** The usual one first. Without the server's code, nothing would tell whether another is treated differently. */
export function failuresFor(code: ServerCode | undefined): ApiResponse[] {
  if (!code) return [{ status: USUAL_FAILURE }];
  const statuses = code
    .hints()
    .filter(({ name = "", value }) => STATUS_NAMES.includes(name) && typeof value === "number")
    .map(({ value }) => Number(value))
    .filter((status) => Number.isInteger(status) && status > 200 && status < 600);
  const page = { headers: { "content-type": "text/html" }, body: "<html>page-1</html>" };
  return [
    ...[...new Set([USUAL_FAILURE, 401, 500, ...statuses])].map((status) => ({ status })),
    { status: 400, ...page },
    { status: 200, ...page },
    { drop: true },
  ];
}

function literalChanges(fields: Field[], code: ServerCode, { ran }: Served): Changes[] {
  const leaves = fields.filter((field) => field.parent && field.all().length === 1);
  return leaves.flatMap((field) =>
    literalsFor(field.key, code, ran)
      .slice(0, MOST_LITERALS)
      .map((value) => all([field], value)),
  );
}
