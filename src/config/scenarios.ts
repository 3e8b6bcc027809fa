import { basename } from "node:path";
import type { JSONPath } from "jsonc-parser";
import { at, isObject } from "../../contracts/core/json.js";
import {
  EXPECTATION_KEYS,
  type Scenario,
  type ScenarioFile,
  type Step,
  scenariosIn,
} from "../../contracts/core/scenario.js";
import { UsageError } from "../usage-error.js";
import { readJsonFile } from "./json-file.js";
import { validateScenarios } from "./scenario-schema.js";

/** Files, or scenarios by name. */
export type ScenarioSource = string | string[] | Record<string, Step[]>;

interface LoadedScenarios {
  scenarios: Scenario[];
  /** A file that was recorded in the sandbox, and so must be replayed there. */
  sandboxFile?: string;
  /** It was recorded without the data that no checkout holds, as every version after 1 is. */
  checkoutOnly?: boolean;
}

export function loadScenarios(source: ScenarioSource, origin: string): LoadedScenarios {
  if (isObject(source)) return { scenarios: scenariosIn(validateScenarios({ scenarios: source }, origin)) };
  const all: Scenario[] = [];
  let sandboxFile: string | undefined;
  let checkoutOnly = false;
  for (const path of new Set([source].flat())) {
    const file = readScenarioFile(path);
    const scenarios = scenariosIn(file, path);
    if (scenarios.length === 0) throw new UsageError(`${path}: has no scenarios`);
    if (file.recorded?.sandbox && scenarios.some(({ recorded }) => recorded)) sandboxFile = path;
    checkoutOnly ||= sandboxFile === path && file.formatVersion !== 1;
    // A name is all that a report and a baseline know a scenario by.
    const isTaken = (name: string): boolean => all.some((other) => other.name === name);
    const unique = (name: string): string => (isTaken(name) ? unique(`${name} (${basename(path)})`) : name);
    for (const scenario of scenarios) all.push({ ...scenario, name: unique(scenario.name) });
  }
  return { scenarios: all, sandboxFile, checkoutOnly };
}

export function readScenarioFile(path: string): ScenarioFile {
  return validateScenarios(readJsonFile(path, { keepsDigits: isExpectedByHand }), path);
}

/** Whether a place in a file is in an expectation that a person wrote. In a recording, a number may be a rounded one. */
export function isExpectedByHand([section, name = "", ...keys]: JSONPath, file: unknown): boolean {
  const listed = [at(file, "recorded", "scenarios")].flat();
  if (section !== "scenarios" || listed.includes(name) || at(file, section, name, "recorded")) return false;
  const part = keys.find((key) => typeof key === "string" && !["steps", "parallel"].includes(key));
  return EXPECTATION_KEYS.some((key) => key === part);
}
