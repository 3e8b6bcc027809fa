import { type Answer, jsonIn } from "../../contracts/core/answer.js";
import { mapJson, pointerTo } from "../../contracts/core/json.js";
import type { RequestStep, Save } from "../../contracts/core/scenario.js";
import { labelOf } from "../guess/field.js";
import { Marker, written } from "../play/marks.js";
import { saveFromProse } from "../play/save-from-prose.js";
import { type Field, fieldsOfAnswer } from "./memory.js";

const MOST_SAVES_OF_A_STEP = 40;
const SHORTEST_PART = 6;

/**
 * Links the steps of one episode. Whatever the server first came up with is saved, and later steps refer to it,
 * because only a replay will show which of those values differ from run to run.
 */
export class Linker {
  private readonly seen = new Set<unknown>();
  private readonly names = new Map<string, string>();
  private readonly parts: [string, unknown][];

  /** `variables` are those of the launch, and gain what is saved. A word that `isConstant` is sent as it is. */
  constructor(
    private readonly variables: Map<string, unknown>,
    private readonly isConstant: (word: string) => boolean,
  ) {
    this.parts = [...variables].filter(([name]) => name !== "port");
    for (const [name, port] of this.parts) if (name.startsWith("port:")) this.names.set(String(port), name);
  }

  /** The step with variables in place of their values. */
  spelt(step: RequestStep): RequestStep {
    const spell = (value: unknown, key: string): unknown => {
      this.seen.add(value);
      // Prose gives a number back as a text. A short one may well be a new id.
      if (typeof value === "number" && String(value).length >= 4) this.seen.add(String(value));
      const isSmall = String(value).length < 4 && !["id", "cursor"].includes(labelOf(key, []).kind);
      // An id is sent as the type that the tool wants, and a short one that changed its type is taken to be a count.
      const name = isSmall ? undefined : this.names.get(String(value));
      if (name && (String(value).length >= 4 || this.variables.get(name) === value)) return `\${${name}}`;
      if (typeof value !== "string") return value;
      const inside = this.parts.filter(([, part]) => value.includes(String(part)));
      // A sample's placeholders mean the same in a scenario.
      return written(new Marker(inside).marked(value)).replace(/\$(\$\{(?:scratch|port[^}]*)\})/g, "$1");
    };
    return {
      ...step,
      ...(step.args && { args: mapJson(step.args, { leaf: spell }) }),
      ...(step.read && { read: spell(step.read, "") }),
      ...(step.file && { file: spell(step.file, "") }),
    } as RequestStep;
  }

  /** The step, saving each value that its answer is the first to show. */
  withSaves(step: RequestStep, tool: string, answer: Answer): RequestStep {
    const saves: Record<string, Save> = {};
    for (const field of answer.refused ? [] : fieldsOfAnswer(tool, answer)) {
      const { value } = field;
      if (this.seen.has(value) || Object.keys(saves).length >= MOST_SAVES_OF_A_STEP) continue;
      this.seen.add(value);
      const isWanted = mayVary(field) && !this.isConstant(String(value));
      const save = isWanted && (pointerToValue(answer.value, value) || saveFromProse(String(value), answer.text));
      if (save === undefined || save === false) continue;
      const name = `${field.words.join("_") || "value"}_${this.variables.size}`;
      saves[name] = save;
      this.variables.set(name, value);
      this.names.set(String(value), name);
      // The home folder of root is short, and is another one for any other user.
      if (String(value).length >= SHORTEST_PART || value === "/root") this.parts.push([name, value]);
    }
    return Object.keys(saves).length > 0 ? { ...step, save: saves } : step;
  }
}

function mayVary({ kind, value }: Field): boolean {
  if (value === "") return false;
  return (
    kind === "id" ||
    kind === "cursor" ||
    (typeof value === "string" && (value.startsWith("/") || (!/\s/.test(value) && /\d|.{5}/.test(value))))
  );
}

function pointerToValue(tree: unknown, wanted: unknown, path: string[] = []): string | undefined {
  if (tree === wanted) return pointerTo(path);
  const opened = typeof tree === "string" ? jsonIn(tree) : tree;
  if (typeof opened !== "object" || opened === null) return undefined;
  // Several fields may hold the same small number, and the id is the one that is meant.
  const isId = ([key]: [string, unknown]): number => Number(labelOf(key, []).kind === "id");
  for (const [key, inner] of Object.entries(opened).sort((one, other) => isId(other) - isId(one))) {
    const pointer = pointerToValue(inner, wanted, [...path, key]);
    if (pointer !== undefined) return written(pointer);
  }
  return undefined;
}
