import { loadMeasure } from "../../engine/tokens.js";
import { realFiles } from "../driver/files.js";
import { UsageError } from "../usage-error.js";
import { assess } from "./assess.js";
import type { Cleaning } from "./cohort.js";
import { costInHost } from "./measure/through-host.js";
import type { Replied } from "./measure/transcript.js";
import { measureTrial } from "./measure/trial.js";
import type { SideName } from "./metrics.js";
import type { CompareOptions } from "./options.js";
import { type Prepared, workOf } from "./prepare.js";
import { type Receipts, writeReceipt } from "./receipts/folder.js";
import { FORMAT_VERSION } from "./receipts/format.js";
import { bindingFor, conditionName, slotsLeft } from "./receipts/slots.js";

export interface Bench {
  prepared: Prepared;
  cleaning: Cleaning;
  /** Throws if that side's files are no longer the cohort's. */
  requireSameBuild(side: SideName): Promise<void>;
  onProgress: CompareOptions["onProgress"];
}

/** Runs the trials that have no receipt yet, one at a time. */
export async function runTrials({ folder, cohort, trials: earlier }: Receipts, bench: Bench): Promise<void> {
  const { prepared, cleaning, requireSameBuild, onProgress } = bench;
  const assessor = { ...cleaning, measure: await loadMeasure(), files: realFiles("") };
  const { sandbox, cpus, host, toolOutputTokens } = cohort.plan;
  const trials = [...earlier];
  const [runStartedAt, began] = [new Date().toISOString(), performance.now()];
  for (let left = slotsLeft(cohort, trials); left[0]; left = slotsLeft(cohort, trials)) {
    const [slot, timed] = [left[0], trials.length - earlier.length];
    const { condition, pair, side } = slot;
    const { inputs, ...named } = condition;
    const task = prepared.matrix[cohort.conditions.indexOf(condition)]?.task;
    const contender = prepared.contenders.find((one) => one.profile === named.profile && one.setup.side.name === side);
    const catalog = cohort.sides[side].catalogs.find(({ profile }) => profile === named.profile);
    if (!task || !contender || !catalog) throw new Error(`${conditionName(condition)} was not prepared`);
    onProgress?.({
      done: trials.length,
      total: trials.length + left.length,
      condition: conditionName(condition),
      trial: `pair ${pair}, ${side}`,
      secondsLeft: timed > 0 ? Math.round((((performance.now() - began) / timed) * left.length) / 1000) : null,
    });
    const requireSame = async (): Promise<void> => {
      await requireSameBuild(side);
      if ((await task.inputs()) !== inputs)
        throw new UsageError(`the input of ${named.task} changed during the cohort`);
    };

    await requireSame();
    const cacheFolder = named.cache === "warm" ? contender.setup.cacheFolder : undefined;
    const setup = { ...contender.setup, cacheFolder };
    const measured = await measureTrial(setup, workOf(task, setup.side));
    // A change under a running trial would leave it with figures of neither build.
    await requireSame();
    const inHost = host
      ? (calls: Replied[]) => costInHost(setup, { host, toolOutputTokens }, calls, assessor.measure)
      : undefined;
    const assessment = await assess(measured, { task, catalog, inHost }, assessor);
    const binding = bindingFor(cohort, slot);
    const receipt = {
      formatVersion: FORMAT_VERSION,
      ...named,
      pair,
      side,
      runStartedAt,
      sandbox,
      cpus,
      binding,
      ...assessment,
    } as const;
    trials.push(writeReceipt(folder, slot, receipt));
  }
}
