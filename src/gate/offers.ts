import { at } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { Heard } from "../../contracts/core/session.js";
import { fitsTemplate } from "../../engine/schema/uri-template.js";
import type { CheckResult, OfferCoverage, OfferKind } from "../report/report.js";
import type { Target } from "../target/target.js";

/** These ask in earnest. Another check may send only requests that it expects to be refused. */
const ASKED_BY: Record<OfferKind, string> = {
  resource: "resources.listed-readable",
  template: "resources.templates-readable",
  prompt: "prompts.listed-gettable",
};

/** Which resources, templates and prompts were asked for, and which of them answered. */
export function offersOf({ probed, pool }: Target, results: CheckResult[]): OfferCoverage[] {
  const { prompts, resources = [], resourceTemplates = [] } = probed.facts.catalog;
  const repliesBy = (method: string, key: string): Map<string, Heard[]> =>
    groupBy(
      pool.traffic.heard.filter(({ request }) => request?.method === method),
      ({ request }) => String(at(request?.params, key)),
    );
  const [gets, reads] = [repliesBy("prompts/get", "name"), repliesBy("resources/read", "uri")];
  const offer = (kind: OfferKind, name: string, replies: Heard[] = []): OfferCoverage => {
    if (replies.some(({ succeeded }) => succeeded)) return { kind, name, status: "answered" };
    const wasAsked = replies.length > 0 && results.some(({ id }) => id === ASKED_BY[kind]);
    return { kind, name, status: wasAsked ? "unanswered" : "not-called" };
  };
  const readsOf = (template: string): Heard[] =>
    [...reads].flatMap(([uri, replies]) => (fitsTemplate(uri, template) ? replies : []));
  return [
    ...resources.map(({ uri }) => offer("resource", String(uri), reads.get(String(uri)))),
    ...resourceTemplates.map(({ uriTemplate }) => offer("template", String(uriTemplate), readsOf(String(uriTemplate)))),
    ...prompts.map(({ name }) => offer("prompt", name, gets.get(name))),
  ];
}
