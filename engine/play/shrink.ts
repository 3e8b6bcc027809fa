import type { Context } from "../../contracts/core/context.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { requestsIn, type Scenario, type Step } from "../../contracts/core/scenario.js";
import { guessIntent, type Intent } from "../guess/tool.js";
import { type Failure, isRead, type Played, Player } from "./player.js";
import { type Symptom, symptomOf } from "./symptom.js";
import { filled, namesIn } from "./variables.js";

const MOST_LAUNCHES = 12;
const PATIENCE_MS = 8000;
const MOST_VALUES = 3;

interface Write {
  index: number;
  intent: Intent;
  values: string[];
}

/** The indices of a few steps that still lead to the same wrong answer. */
export async function shrink(context: Context, { steps }: Scenario, failure: Failure): Promise<number[]> {
  const symptom = symptomOf(failure, failure.variables);
  const earlier = steps.slice(0, failure.index);
  const sentBy = (step: Step): string[] =>
    textsIn(
      filled(
        requestsIn(step).map(({ args, read }) => [args, read]),
        failure.variables,
      ),
    );
  const writes = earlier.flatMap((step, index): Write[] => {
    const [{ call = "", refused, save = {} } = {}] = requestsIn(step);
    const made = Object.keys(save).map((name) => String(failure.variables.get(name)));
    if (refused || isRead(step, context.server.catalog)) return [];
    return [{ index, intent: guessIntent({ name: call }).value, values: [...sentBy(step), ...made] }];
  });
  const asked = sentBy(failure.step).slice(0, MOST_VALUES);
  const subjects = [...symptom.parts.map(textsIn), ...asked.map((value) => [value])];
  const kept = [...subjects.flatMap((texts) => suspects(writes, texts)), ...writes.slice(-1)].map(({ index }) => index);
  const roots = earlier.flatMap((step, index) => ("roots" in step ? index : []));
  const whole = (indices: number[]): number[] => withSavers([...indices, ...kept, ...roots, failure.index], steps);

  const deadline = performance.now() + PATIENCE_MS;
  const tried = new Set<string>();
  let best = [...earlier.keys(), failure.index];
  const adopt = async (indices: number[]): Promise<boolean> => {
    const fewer = whole(indices);
    if (fewer.length >= best.length || tried.has(fewer.join())) return false;
    if (tried.size >= MOST_LAUNCHES || performance.now() > deadline) return false;
    tried.add(fewer.join());
    const shows = await showsAgain(
      context,
      fewer.map((index) => steps[index] as Step),
      symptom,
    ).catch(caught(ServerFault, Skip));
    if (shows === true) best = fewer;
    return shows === true;
  };
  const related = writes.filter((write) => timesNamed(write, subjects.flat()) > 0);
  for (const guess of [[], related, writes]) if (await adopt(guess.map(({ index }) => index))) break;
  for (let size = Math.ceil(best.length / 3); size > 0; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    const optional = best.filter((index) => !whole([]).includes(index));
    for (let start = 0; start < optional.length; start += size)
      await adopt(best.filter((index) => !optional.slice(start, start + size).includes(index)));
  }
  return best;
}

/**
 * Only an earlier build could tell whether fewer steps would still lead to the right answer: a delete that does nothing
 * can be dropped without a trace. So the writes that made, last changed and last removed these things always stay.
 */
function suspects(writes: Write[], texts: string[]): Write[] {
  const naming = writes.filter((write) => timesNamed(write, texts) > 0);
  const creations = naming.filter(({ intent }) => intent === "create");
  const made = creations.sort((one, other) => timesNamed(one, texts) - timesNamed(other, texts)).at(-1);
  const since = naming.filter(({ index }) => index > (made?.index ?? -1));
  const last = ["change", "remove"].map((intent) => since.findLast((write) => write.intent === intent));
  return [made, ...last].filter((write) => write !== undefined);
}

/** How many of the texts hold a value of the write, or name the file that it does. */
function timesNamed({ values }: Write, texts: string[]): number {
  const names = (text: string, value: string): boolean =>
    text === value ||
    (/\s/.test(text) && text.includes(value.split("/").at(-1) || value)) ||
    value.endsWith(`/${text}`);
  return texts.filter((text) => values.some((value) => names(text, value))).length;
}

function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value) return Object.values(value).flatMap(textsIn);
  return typeof value === "number" || (typeof value === "string" && value !== "") ? [String(value)] : [];
}

/** In order, and with the steps that save what these use. */
function withSavers(indices: number[], steps: Step[]): number[] {
  const all = new Set(indices);
  for (const index of all) {
    const used = namesIn(requestsIn(steps[index] as Step).map(({ args, read }) => [args, read]));
    const saves = (step: Step, name: string): boolean =>
      requestsIn(step).some(({ save = {} }) => Object.hasOwn(save, name));
    for (const name of used) all.add(steps.slice(0, index).findLastIndex((step) => saves(step, name)));
    all.delete(-1);
  }
  return [...all].sort((first, second) => first - second);
}

/** Each earlier step must still succeed, or still be refused. */
async function showsAgain(context: Context, steps: Step[], symptom: Symptom): Promise<boolean> {
  const hasStrayed = ({ answer, step, wrong }: Played): boolean =>
    answer?.refused !== (step.refused ?? false) ||
    Boolean(symptom.needsSameWrites && wrong && !isRead(step, context.server.catalog));
  const player = await Player.open(context, steps, { recorded: false });
  try {
    let played: Played[] = [];
    for (const step of steps) {
      if (played.some(hasStrayed)) return false;
      played = await player.play(step);
    }
    return played.some((one) => one.wrong && symptom.shows(one, player.variables));
  } finally {
    player.session.release();
  }
}
