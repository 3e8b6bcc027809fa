import { bounded } from "../../contracts/core/bounded.js";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { LIMITS } from "../../contracts/core/limits.js";
import type { Named } from "../../contracts/core/session.js";
import { guessKind, isWaitName } from "../guess/field.js";
import { examplesIn } from "../guess/forms.js";
import { buildValue, type Strategy } from "../schema/build-value.js";
import { isNumeric, numberAt, propertiesOf, requiredOf, type Shape } from "../schema/shapes.js";
import { nameAt, type Place, placeOf, SMALLEST } from "../schema/valid-value.js";
import { distinctText } from "./body.js";

const DEEPEST_OPTIONAL = 4;
const FORMATS: Record<string, string> = { date: "datetime", url: "url", email: "email" };

export interface ArgumentPlan {
  /** The optional arguments to give: all, or those named. */
  optional: "all" | string[];
  /** Picks each enum's value, each union's branch and each boolean. */
  choice: number;
  /** Texts have capitals, spaces and characters that a URL must escape, and numbers are large. */
  isAwkward?: boolean;
  /** Texts are the examples that their descriptions give. */
  usesExamples?: boolean;
  /** Arguments that have these values. */
  given?: JsonObject;
}

/** Makes arguments in which each leaf has a value of its own, so that one in the wrong place shows in the request. */
export class DistinctArguments {
  private readonly texts: Place["texts"] = new Map();

  constructor(private readonly seed: number) {}

  /** Values are numbered from `firstNumber`. The result is not validated. */
  make({ inputSchema: root }: Named, plan: ArgumentPlan, firstNumber = 1): JsonObject | undefined {
    if (!isObject(root)) return undefined;
    const { choice, optional, given } = plan;
    let [number, booleans] = [firstNumber, 0];
    const strategy: Strategy<Place> = {
      branches(shapes) {
        const usable = shapes.filter(({ type }) => type !== "null");
        return [...usable.slice(choice % usable.length), ...shapes];
      },
      option: (options) => options[choice % options.length],
      scalar: (shape, place) =>
        shape.type === "boolean" ? (booleans++ + choice) % 2 === 0 : scalar(shape, place, number++, plan),
      items(shape, place) {
        const usual = Math.min(optional === "all" ? 2 : 1, numberAt(shape, "maxItems") ?? 2);
        const length = Math.min(Math.max(usual, numberAt(shape, "minItems") ?? 0), 100);
        return Array.from({ length }, (_, index) => placeOf(index, shape, place));
      },
      members(shape, place) {
        const properties = propertiesOf(shape);
        const isWanted = (key: string): boolean =>
          place.path.length < DEEPEST_OPTIONAL &&
          (optional === "all" || optional.includes(String(place.path[0] ?? key)));
        const keys = new Set([
          ...Object.keys(properties).filter((key) => requiredOf(shape).includes(key) || isWanted(key)),
          ...requiredOf(shape),
        ]);
        // An empty map would look the same in the request if it were lost.
        const isMap =
          keys.size === 0 && place.path.length > 0 && !shape.properties && shape.additionalProperties !== false;
        return [...(isMap ? ["key"] : keys)].map((key) => ({
          key,
          schema: isMap ? shape.additionalProperties : properties[key],
          place: placeOf(key, shape, place),
        }));
      },
    };
    const { seed, texts } = this;
    const args = buildValue(root, { root, path: [], inLocator: false, seed, texts }, strategy);
    return isObject(args) ? { ...args, ...given } : undefined;
  }
}

function scalar(shape: Shape, place: Place, number: number, { isAwkward, usesExamples }: ArgumentPlan): unknown {
  const name = nameAt(place);
  // In the sandbox a host or a path may be made up, which `SMALLEST` does not do.
  const smallest = (): unknown => SMALLEST.scalar(shape, { ...place, path: [], inLocator: false });
  if (isNumeric(shape)) {
    if (isWaitName(name) || "multipleOf" in shape) return smallest();
    const most = numberAt(shape, "maximum") ?? (numberAt(shape, "exclusiveMaximum") ?? Infinity) - 1;
    const value = Math.min(most, (isAwkward ? 1000 : 10) + number);
    return value >= Number(smallest()) ? value : smallest();
  }
  const isDay = /YYYY-MM-DD(?![T ]H)/i.test(String(shape.description).slice(0, 500));
  const format = String(shape.format ?? (isDay ? "date" : (FORMATS[guessKind(name, shape).value] ?? "")));
  const plain = distinctText(name, number, format);
  const text = isAwkward && format === "" ? ` ${plain.toUpperCase()}/a&b ` : plain;
  const examples = [...(Array.isArray(shape.examples) ? shape.examples : []), ...examplesIn(String(shape.description))];
  const inOrder = usesExamples ? [...examples, text, plain] : [text, plain, shape.default, ...examples];
  return inOrder.find((one) => fits(one, shape)) ?? smallest();
}

function fits(text: unknown, shape: Shape): boolean {
  const { pattern } = shape;
  if (typeof text !== "string") return false;
  if (text.length < (numberAt(shape, "minLength") ?? 0) || text.length > (numberAt(shape, "maxLength") ?? Infinity))
    return false;
  try {
    return typeof pattern !== "string" || bounded(LIMITS.validationMs, () => new RegExp(pattern).test(text)) === true;
  } catch {
    // It is no pattern in JavaScript.
    return true;
  }
}
