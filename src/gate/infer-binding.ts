import type { Description } from "../../contracts/binary/binding.js";
import { BINDING_KEYS } from "../../contracts/binding-keys.js";
import { familyOf } from "../../contracts/core/check.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { AnyBinding, AnyCheck } from "../../contracts/index.js";
import { isAboutBinaries, NOT_ABOUT_BINARIES } from "../../engine/explore/binary-access.js";
import { mayBeInferred, withInferred } from "../target/choose-binding.js";
import { Scope } from "../target/scope.js";
import type { Target } from "../target/target.js";

/** What the server's replies show of its tools, or why they show nothing. */
export type Inference = Description | string;

const inferences = new WeakMap<Target, Promise<Inference>>();

/** Whether a check asks a question about binaries that the binding has no answer for. */
export function needsInference({ id, needs }: AnyCheck, { chosen }: Target): boolean {
  const lacking = needs.filter((need) => need in BINDING_KEYS && !chosen.binding[need as keyof AnyBinding]);
  return lacking.length > 0 ? lacking.every(mayBeInferred) : familyOf(id) === "binary" && needs.length === 0;
}

/** Adds to the target's binding the questions that it leaves out and some tool is seen to answer. It works once in a run. */
export function inferBinding(target: Target): Promise<Inference> {
  const inference = inferences.get(target) ?? infer(target);
  inferences.set(target, inference);
  return inference;
}

async function infer(target: Target): Promise<Inference> {
  const { settings, inferred } = target.setup;
  const server = target.probed.facts;
  if (!isAboutBinaries({ settings, server })) return NOT_ABOUT_BINARIES;
  const description = inferred ?? (await survey(target));
  if (typeof description !== "string")
    target.chosen = withInferred(target.chosen, description, settings, server.catalog.tools);
  return description;
}

async function survey(target: Target): Promise<Inference> {
  const { surveyTools } = await import("../../suites/binary/infer/survey.js");
  const found = await target
    .scoped(new Scope(target.pool, "binary.no-throw"), (context) => context.observe(surveyTools))
    .catch(caught(Skip, ServerFault));
  return found instanceof Error ? found.message : found.description;
}
