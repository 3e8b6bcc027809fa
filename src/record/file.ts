import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree } from "jsonc-parser";
import type { ScenarioFile, Step } from "../../contracts/core/scenario.js";
import { compactJson } from "../../engine/play/compact-json.js";

const WIDTH = 120;
const KEY_ORDER = [
  "call",
  "read",
  "prompt",
  "complete",
  "argument",
  "args",
  "elicit",
  "refused",
  "expect",
  "result",
  "save",
];
const EMPTY_FILE = '{\n  "formatVersion": 1,\n  "recorded": {},\n  "scenarios": {}\n}\n';

export function stepText(step: Step): string {
  const ordered = Object.entries(step).sort(([one], [other]) => KEY_ORDER.indexOf(one) - KEY_ORDER.indexOf(other));
  return `      ${compactJson(Object.fromEntries(ordered), WIDTH, "      ")}`;
}

/** The text of a file with these scenarios set, or removed where undefined. All else in it stays as it was typed. */
export function withScenarios(
  before: string | undefined,
  scenarios: Map<string, Step[] | undefined>,
  recorded?: ScenarioFile["recorded"],
): string {
  let text = before ?? EMPTY_FILE;
  if (recorded) text = withPart(text, ["recorded"], compactJson(recorded, WIDTH, "  ", 14));
  for (const [name, steps] of scenarios)
    text = withPart(text, ["scenarios", name], steps && `[\n${steps.map(stepText).join(",\n")}\n    ]`);
  return text;
}

function withPart(text: string, path: JSONPath, part: string | undefined): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const nodeAt = (where: JSONPath): ReturnType<typeof parseTree> => {
    const tree = parseTree(text, [], { allowTrailingComma: true });
    return tree && findNodeAtLocation(tree, where);
  };
  const edited = (offset: number, length: number, content: string): string =>
    applyEdits(text, [{ offset, length, content: content.replaceAll("\n", eol) }]);
  if (part === undefined) return applyEdits(text, modify(text, path, undefined, {}));
  const node = nodeAt(path);
  if (node) return edited(node.offset, node.length, part);
  // The library would lay out the neighbouring lines anew.
  const parent = nodeAt(path.slice(0, -1));
  const last = parent?.children?.at(-1);
  const indent = "  ".repeat(path.length);
  const entry = `\n${indent}${JSON.stringify(path.at(-1))}: ${part}`;
  if (last) return edited(last.offset + last.length, 0, `,${entry}`);
  return edited((parent?.offset ?? 0) + 1, 0, `${entry}\n${indent.slice(2)}`);
}
