import { groupBy } from "../../contracts/core/lists.js";
import { commonLength } from "../../contracts/core/wording.js";
import { compareAnswers } from "./answers.js";
import { byMetric, bySide, METRICS, type MetricName, SIDES, type SideName } from "./metrics.js";
import { changesBetween } from "./receipts/changes.js";
import type { Receipts } from "./receipts/folder.js";
import type { CatalogRecord, Cohort, Condition, Criteria, Receipt, SideRecord } from "./receipts/format.js";
import { conditionName, slotsLeft } from "./receipts/slots.js";
import type { CompareReport, ConditionResult, MetricComparison, SideSummary } from "./report.js";
import { everyPairIsOver, FEWEST_PAIRS, isClear, rangeOf, typicalSpread } from "./statistics.js";
import { judge } from "./verdict.js";

type ReceiptPair = Record<SideName, Receipt>;

interface Group {
  condition: Condition;
  receipts: Receipt[];
  pairs: ReceiptPair[];
}

/** A pure function of the receipts. */
export function summarise({ folder, cohort, trials }: Receipts, criteria: Criteria): CompareReport {
  const groups = cohort.conditions.map((condition) => {
    const receipts = trials.filter((trial) => trial.condition === condition).map(({ receipt }) => receipt);
    return { condition, receipts, pairs: soundPairs(receipts) };
  });
  const spreads = byMetric((name) =>
    typicalSpread(groups.flatMap(({ pairs }) => SIDES.flatMap((side) => rangeOf(valuesOf(pairs, side, name)) ?? []))),
  );
  const conditions = groups.map((group) => {
    // A pair that has yet to run may be under a limit.
    const limits = group.pairs.length === cohort.plan.pairs ? criteria.maxRatio : {};
    const metrics = byMetric((name) => compareMetric(name, group.pairs, spreads[name], limits[name]));
    return { ...outcomeOf(group, cohort, criteria), metrics };
  });
  const { sandbox, cpus, host, toolOutputTokens, pairs } = cohort.plan;
  const left = slotsLeft(cohort, trials).length;
  return {
    formatVersion: 1,
    ...judge(conditions, criteria, left),
    receipts: folder,
    startedAt: cohort.startedAt,
    machine: cohort.machine,
    ...bySide((side) => describeSide(cohort.sides[side])),
    ...{ sandbox, cpus, host, toolOutputTokens, pairs },
    trials: { done: trials.length, left },
    ...criteria,
    conditions,
    notes: [...cohort.notes, ...catalogNotes(cohort), ...trialNotes(groups), ...caveats(cohort)],
  };
}

function soundPairs(receipts: Receipt[]): ReceiptPair[] {
  const sound = receipts.filter(({ failure }) => !failure);
  return [...groupBy(sound, ({ pair }) => String(pair)).values()].flatMap((both) => {
    const { before, after } = bySide((name) => both.find(({ side }) => side === name));
    return before && after ? [{ before, after }] : [];
  });
}

function valuesOf(pairs: ReceiptPair[], side: SideName, name: MetricName): number[] {
  return pairs.flatMap((pair) => pair[side].metrics[name] ?? []);
}

function compareMetric(name: MetricName, all: ReceiptPair[], spread: number, limit?: number): MetricComparison {
  const { before, after } = bySide((side) => rangeOf(valuesOf(all, side, name)));
  const pairs = all.flatMap((pair) => {
    const values = bySide((side) => pair[side].metrics[name] ?? null);
    return values.before === null || values.after === null ? [] : [{ before: values.before, after: values.after }];
  });
  const noise = { unit: METRICS[name].unit, pairs: pairs.length, spread };
  return {
    before,
    after,
    ratio: before?.median && after ? after.median / before.median : null,
    clear: before !== null && after !== null && isClear(before, after, noise),
    pairs,
    overLimit: limit !== undefined && everyPairIsOver(pairs, limit),
  };
}

function outcomeOf(
  { condition, receipts, pairs }: Group,
  cohort: Cohort,
  { identical }: Criteria,
): Omit<ConditionResult, "metrics"> {
  const { task, profile, cache } = condition;
  const failures = receipts.flatMap(({ side, pair, failure }) => (failure ? [{ side, pair, ...failure }] : []));
  const sound = receipts.filter(({ failure }) => !failure);
  const { compared, differences } = compareAnswers(sound, { ignoring: namesOfBuilds(cohort), exact: identical });
  const catalogs = catalogsFor(cohort, profile);
  const ids = sound.map(({ evidenceIds }) => evidenceIds?.join());
  return {
    ...{ task, profile, cache, pairs: pairs.length },
    answersEqual: pairs.length > 0 && failures.length === 0 && differences.length === 0,
    answersCompared: compared,
    differences,
    failures,
    catalogsEqual: catalogs.before?.digest === catalogs.after?.digest,
    evidenceIdsEqual: pairs.length > 0 && ids.some(Boolean) ? new Set(ids).size === 1 : null,
  };
}

/** What two builds may each say of themselves: a version, and the folder of its files. */
function namesOfBuilds({ sides }: Cohort): string[] {
  return SIDES.flatMap((side) => {
    const { server, runtime } = sides[side];
    const paths = Object.keys(runtime?.files ?? {}).sort();
    const [first = "", last = ""] = [paths[0], paths.at(-1)];
    const folder = first.slice(0, first.lastIndexOf("/", commonLength(first, last) - 1) + 1).slice(0, -1);
    return [/ (\d+\.\d+\.\d\S*)$/.exec(server ?? "")?.[1] ?? "", folder];
  });
}

function catalogsFor({ sides }: Cohort, wanted: string | null): Record<SideName, CatalogRecord["inAnyEra"]> {
  return bySide((side) => {
    const catalog = sides[side].catalogs.find(({ profile }) => profile === wanted);
    return catalog?.inAnyEra ?? catalog;
  });
}

function describeSide({ configFile, command, server, era, detail, runtime }: SideRecord): SideSummary {
  const bound = runtime && { digest: runtime.digest, files: Object.keys(runtime.files).length };
  return { configFile, command, server, era, detail, runtime: bound };
}

function catalogNotes(cohort: Cohort): string[] {
  return cohort.sides.before.catalogs.flatMap(({ profile }) => {
    const { before, after } = catalogsFor(cohort, profile);
    if (before?.digest === after?.digest) return [];
    const changes = changesBetween(before?.entries ?? {}, after?.entries ?? {}) || "the order is another";
    return [`The ${profile ? `${profile} ` : ""}catalogs differ: ${changes}.`];
  });
}

function trialNotes(groups: Group[]): string[] {
  const notes = groups.flatMap(({ condition, receipts, pairs }) => [
    ...receipts.flatMap(({ side, notes }) => notes.map((note) => `The ${side} server ${note}.`)),
    ...pairs
      .filter(({ before, after }) => before.runStartedAt !== after.runStartedAt)
      .map(({ before }) => `An interruption fell inside pair ${before.pair} of ${conditionName(condition)}.`),
  ]);
  return [...new Set(notes)];
}

function caveats({ plan, sides }: Cohort): string[] {
  const { before, after } = sides;
  const isOneBuild = before.config === after.config && before.runtime?.digest === after.runtime?.digest;
  return [
    isOneBuild && "Both sides have the same config and runtime.",
    ...SIDES.filter((side) => !sides[side].runtime).map(
      (side) => `The runtime of ${side} is unbound: a change to it would go unseen. Name its files with "runtime".`,
    ),
    plan.host && "Host tokens count the serialized JSON of every request to the model, not what a model would bill.",
    plan.pairs < FEWEST_PAIRS && `With fewer than ${FEWEST_PAIRS} pairs, no difference in time or memory is clear.`,
  ].filter((note) => typeof note === "string");
}
