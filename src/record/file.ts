import { createScanner, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { isObject, sortedKeys } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import {
  EXPECTATION_KEYS,
  REQUEST_KINDS,
  type Scenario,
  type ScenarioFile,
  type Step,
} from "../../contracts/core/scenario.js";
import { oneLine } from "../../engine/play/compact-json.js";
import { stepText } from "./step-text.js";

const EMPTY_FILE = '{\n  "scenarios": {\n  }\n}\n';
const FORMAT_VERSION = 2;

/** A member of an object or a list, as it stands in the file. */
interface Member {
  /** The spaces and comments before it. */
  lead: string;
  text: string;
  node?: Node;
}

/**
 * The text of a file with these scenarios set, or removed where undefined. A new one goes in order of its tool. All else
 * stays as it was typed, and so does each step that has not changed.
 */
export function withScenarios(
  before: string | undefined,
  scenarios: ReadonlyMap<string, Scenario | undefined>,
  recorded?: { sandbox: boolean; seed: number },
): string {
  const original = before ?? EMPTY_FILE;
  const text = original.replaceAll("\r\n", "\n");
  const root = parseTree(text, [], { allowTrailingComma: true }) as Node;
  const file = getNodeValue(root) as ScenarioFile;
  // Version 1 lists the recorded scenarios, which have no mark of their own.
  const listed = file.recorded?.scenarios?.filter((name) => {
    const scenario = scenarios.get(name);
    return scenarios.has(name) ? scenario !== undefined && scenario.about === undefined : name in file.scenarios;
  });
  const { scenarios: _, ...how } = { ...file.recorded, ...recorded };
  const header = {
    recorded: (recorded ?? file.recorded) && { ...how, ...(listed?.length ? { scenarios: listed } : {}) },
    formatVersion: FORMAT_VERSION,
  };
  const edited = withMembers(text, root, "  ", (members) => {
    const result = members.map((member) =>
      nameOf(member) === "scenarios"
        ? withValue(member, text, scenariosText(text, valueNodeOf(member), scenarios))
        : member,
    );
    for (const [key, value] of Object.entries(header)) {
      const index = result.findIndex((member) => nameOf(member) === key);
      const member = result[index];
      if (value === undefined || (member && canonical(getNodeValue(valueNodeOf(member))) === canonical(value)))
        continue;
      if (member) result[index] = withValue(member, text, oneLine(value));
      else result.unshift({ lead: "\n  ", text: `"${key}": ${oneLine(value)}` });
    }
    return result;
  });
  const whole = text.slice(0, root.offset) + edited + text.slice(root.offset + root.length);
  return original.includes("\r\n") ? whole.replaceAll("\n", "\r\n") : whole;
}

function scenariosText(text: string, node: Node, scenarios: ReadonlyMap<string, Scenario | undefined>): string {
  return withMembers(text, node, "    ", (members) => {
    const places = new Map<Member, string>();
    const result = members.flatMap((member) => {
      const name = nameOf(member);
      const stored = getNodeValue(valueNodeOf(member));
      const scenario = scenarios.get(name);
      if (scenarios.has(name) && !scenario) return [];
      const kept = scenario ? withValue(member, text, scenarioText(scenario, text, valueNodeOf(member))) : member;
      if (isObject(stored) && typeof stored.about === "string") places.set(kept, placeOf(stored.about, name));
      return [kept];
    });
    const present = new Set(members.map(nameOf));
    for (const [name, scenario] of scenarios) {
      if (!scenario || present.has(name)) continue;
      const member = { lead: "\n    ", text: `${JSON.stringify(name)}: ${scenarioText(scenario, text)}` };
      const place = placeOf(scenario.about ?? "", name);
      const next = result.findIndex((other) => (places.get(other) ?? "") > place);
      places.set(member, place);
      result.splice(next === -1 ? result.length : next, 0, member);
    }
    return result;
  });
}

function placeOf(about: string, name: string): string {
  return `${about}\0${name}`;
}

function scenarioText({ about, recorded, shared, steps }: Scenario, text: string, stored?: Node): string {
  const storedSteps =
    stored?.type === "object"
      ? stored.children?.find((one) => one.children?.[0]?.value === "steps")?.children?.[1]
      : stored;
  const list = stepsText(steps, text, storedSteps);
  if (about === undefined) return list;
  const marks = { about, ...(recorded && { recorded }), ...(shared && { shared }) };
  if (stored && storedSteps && stored !== storedSteps) {
    const { steps: _, ...storedMarks } = getNodeValue(stored) as Scenario;
    const [from, to] = [storedSteps.offset, storedSteps.offset + storedSteps.length];
    if (canonical(storedMarks) === canonical(marks))
      return text.slice(stored.offset, from) + list + text.slice(to, stored.offset + stored.length);
  }
  return `${oneLine(marks).slice(0, -2)}, "steps": ${list} }`;
}

function stepsText(steps: readonly Step[], text: string, stored?: Node): string {
  const [source, node] = stored ? [text, stored] : ["[]", parseTree("[]") as Node];
  return withMembers(source, node, "      ", (members) => {
    const unchanged = groupBy(members, (member) => canonical(getNodeValue(member.node as Node)));
    return steps.map((step, index) => {
      const stored = asStored(step);
      const lead = members.length === steps.length ? members[index]?.lead : undefined;
      return unchanged.get(canonical(stored))?.shift() ?? { lead: lead ?? "\n      ", text: stepText(stored) };
    });
  });
}

const KEY_ORDER: string[] = [
  ...REQUEST_KINDS,
  "argument",
  "args",
  "file",
  "elicit",
  "http",
  ...EXPECTATION_KEYS,
  "save",
];

/** With its keys in the order in which they are read, and without its id. */
function asStored(step: Step): object {
  if ("parallel" in step) return { parallel: step.parallel.map(asStored) };
  const entries = Object.entries(step).filter(([key, value]) => key !== "id" && value !== undefined);
  return Object.fromEntries(entries.sort(([one], [other]) => KEY_ORDER.indexOf(one) - KEY_ORDER.indexOf(other)));
}

function canonical(value: unknown): string {
  return JSON.stringify(sortedKeys(value));
}

/** The text of an object or a list with other members. `indent` is that of the members. */
function withMembers(text: string, node: Node, indent: string, change: (members: Member[]) => Member[]): string {
  let end = node.offset + 1;
  const members = (node.children ?? []).map((child) => {
    const lead = withoutComma(text.slice(end, child.offset));
    end = child.offset + child.length;
    return { lead, text: text.slice(child.offset, end), node: child };
  });
  const close = node.offset + node.length - 1;
  const changed = change(members);
  const rest = text.slice(end, close);
  const tail =
    members.length === 0 && rest.trim() === ""
      ? `\n${indent.slice(2)}`
      : changed.length > 0
        ? rest
        : withoutComma(rest);
  return text[node.offset] + changed.map(({ lead, text: own }) => lead + own).join(",") + tail + text[close];
}

function withoutComma(gap: string): string {
  const scanner = createScanner(gap, true);
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return gap[offset] === "," ? gap.slice(0, offset) + gap.slice(offset + 1) : gap;
}

function nameOf({ node }: Member): string {
  return node?.children?.[0]?.value;
}

function valueNodeOf({ node }: Member): Node {
  return node?.children?.[1] as Node;
}

function withValue(member: Member, text: string, value: string): Member {
  return { ...member, text: text.slice(member.node?.offset, valueNodeOf(member).offset) + value };
}
