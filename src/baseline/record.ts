import { familyOf } from "../../contracts/core/check.js";
import { sortedKeys } from "../../contracts/core/json.js";
import { sortedBy } from "../../contracts/core/lists.js";
import type { Named } from "../../contracts/core/session.js";
import type { CheckResult, OfferCoverage, ReportedFinding } from "../report/report.js";
import type { Baseline, KnownFailure } from "./baseline.js";
import { failureKeys } from "./names.js";

/** A finished run, with this machine's paths and secrets already taken out of all but `checks`. */
export interface Run extends Omit<Baseline, "formatVersion" | "failures" | "passed" | "answeredOffers"> {
  checks: CheckResult[];
  /** The checks that `--only` or `--skip` kept from running. */
  leftOut: ReadonlySet<string>;
  /** The checks that skip or not by the load of the machine, or by chance. */
  timed: ReadonlySet<string>;
  /** The tools that the user's settings let us call, and that we did not call. */
  withheld: string[];
  /** The tools that sent a success, though we may have read an error in it. */
  succeeded: string[];
  offers: OfferCoverage[];
  /** Takes this machine's paths out of a text. */
  portable(text: string): string;
}

/** A known failure would hide every later change in its scenario. `--update-scenarios` accepts a changed answer. */
export function isExcusable(check: string): boolean {
  return familyOf(check) !== "scenario";
}

/** A skip that a flag forbids is no fault of the server's, so no baseline records it. */
export function isRecordable({ severity, refusedSkip }: ReportedFinding): boolean {
  return severity === "fail" && !refusedSkip;
}

/** A finding as the file would hold it. A user's check need not give a code. */
export function entryOf(check: string, finding: ReportedFinding, { portable }: Run): KnownFailure {
  const { code = "unspecified", subject, signature, intermittent, shownBy } = finding;
  return {
    check,
    code,
    subject: portable(subject),
    signature: signature && portable(signature),
    intermittent,
    shownBy,
  };
}

/** What `earlier` says of the checks that were left out of this run is kept, and so are its races. */
export function recordOf(run: Run, earlier: Baseline | undefined): Baseline {
  const { seed, defaultProfile, renamedTools, catalog, checks, leftOut } = run;
  const unseen = (...ids: (string | undefined)[]): boolean => ids.some((id) => id !== undefined && leftOut.has(id));
  const listed = new Set(catalog.tools.map(({ name }) => name));
  const kept = {
    failures: earlier?.failures.filter(({ check, shownBy }) => unseen(check, shownBy)) ?? [],
    races: earlier?.failures.filter(({ intermittent }) => intermittent) ?? [],
    passed: earlier?.passed.filter((id) => unseen(id)) ?? [],
    answered: earlier?.answered.filter(({ shownBy }) => unseen(shownBy)) ?? [],
  };
  const timing = unseen("output.valid-calls")
    ? (earlier?.answered ?? [])
    : lastOfEach([...kept.answered, ...run.answered], ({ tool }) => tool);
  const late = timing.filter(({ timedOut }) => timedOut);
  const answered = lastOfEach([...late, ...run.answered, ...kept.answered], ({ tool }) => tool)
    .filter(({ tool }) => listed.has(tool))
    .map((one) => ({ ...one, timedOut: late.some(({ tool }) => tool === one.tool) || undefined }));
  const failures = checks.flatMap(({ id, findings }) =>
    isExcusable(id) ? findings.filter(isRecordable).map((finding) => entryOf(id, finding, run)) : [],
  );
  const passed = checks
    .filter(({ id, status }) => status === "pass" || status === "warn" || (status === "fail" && !isExcusable(id)))
    .map(({ id }) => id)
    .filter((id) => !run.timed.has(id));
  const answeredEarlier = new Set(earlier?.answeredOffers?.map(offerKey));
  const offers = run.offers
    .filter(
      (offer) => offer.status === "answered" || (offer.status === "not-called" && answeredEarlier.has(offerKey(offer))),
    )
    .map(({ kind, name }) => ({ kind, name }));
  return {
    formatVersion: 2,
    release: run.release,
    seed,
    defaultProfile,
    renamedTools: sortedKeys(renamedTools),
    failures: lastOfEach([...kept.races, ...failures, ...kept.failures], failureKeys(run).identity),
    passed: lastOfEach([...passed, ...kept.passed], (id) => id),
    answered,
    answeredOffers: offers.length > 0 ? lastOfEach(offers, offerKey) : undefined,
    catalog: {
      tools: reviewable(catalog.tools),
      prompts: reviewable(catalog.prompts),
      resources: catalog.resources && reviewable(catalog.resources, "uri"),
      resourceTemplates: catalog.resourceTemplates && reviewable(catalog.resourceTemplates, "uriTemplate"),
    },
  };
}

export function offerKey({ kind, name }: Pick<OfferCoverage, "kind" | "name">): string {
  return `${kind} ${name}`;
}

function lastOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return sortedBy([...new Map(items.map((item) => [keyOf(item), item])).values()], keyOf);
}

/** Sorted, with each name first. */
function reviewable(entries: Named[], key = "name"): Named[] {
  const sorted = sortedBy(entries, (entry) => String(entry[key]));
  return sorted.map((entry) => Object.assign({ name: entry.name }, sortedKeys(entry)));
}
