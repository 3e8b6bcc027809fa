import { leavesOf } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { isSetup, requestsIn, type Step } from "../../contracts/core/scenario.js";
import { guessIntent, type Intent } from "../guess/tool.js";
import { newLaunch, type PlayContext } from "./fresh-state.js";
import { play } from "./play.js";
import { isRead, type Played } from "./player.js";
import { type Symptom, symptomOf } from "./symptom.js";
import { filled, type Variables, withSavers } from "./variables.js";

const MOST_LAUNCHES = 12;
const PATIENCE_MS = 8000;
const MOST_VALUES = 3;

interface Write {
  index: number;
  intent: Intent;
  values: string[];
}

/** The indices of a few steps that still lead to the same wrong answer. */
export async function shrink(
  context: PlayContext,
  steps: readonly Step[],
  failure: Played,
  variables: Variables,
): Promise<number[]> {
  const symptom = symptomOf(failure, variables);
  const earlier = steps.slice(0, failure.index);
  const sentBy = (step: Step): string[] =>
    textsIn(
      filled(
        requestsIn(step).map(({ args, read }) => [args, read]),
        variables,
      ),
    );
  const writes = earlier.flatMap((step, index): Write[] => {
    const [{ call = "", refused, save = {} } = {}] = requestsIn(step);
    const made = Object.keys(save).map((name) => String(variables.get(name)));
    if (refused || isRead(step, context.server.catalog)) return [];
    return [{ index, intent: guessIntent({ name: call }).value, values: [...sentBy(step), ...made] }];
  });
  const asked = sentBy(failure.step).slice(0, MOST_VALUES);
  const subjects = [...symptom.parts.map(textsIn), ...asked.map((value) => [value])];
  const kept = [...subjects.flatMap((texts) => suspects(writes, texts)), ...writes.slice(-1)].map(({ index }) => index);
  const setup = earlier.flatMap((step, index) => (isSetup(step) ? index : []));
  const whole = (indices: number[]): number[] => withSavers([...indices, ...kept, ...setup, failure.index], steps);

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
  return leavesOf(value).flatMap((leaf) =>
    typeof leaf === "number" || (typeof leaf === "string" && leaf) ? String(leaf) : [],
  );
}

/** Each earlier step must still succeed, or still be refused. */
async function showsAgain(context: PlayContext, steps: Step[], symptom: Symptom): Promise<boolean> {
  const isOnCourse = ({ answer, step, wrong }: Played): boolean =>
    answer?.refused === (step.refused === true) &&
    !(symptom.needsSameWrites && wrong && !isRead(step, context.server.catalog));
  const goesOn = (played: Played[]): boolean => played.every(isOnCourse);
  const { played, variables } = await play(steps, newLaunch(context, { recorded: false }), { goesOn });
  return played.some((one) => one.index === steps.length - 1 && one.wrong && symptom.shows(one, variables));
}
