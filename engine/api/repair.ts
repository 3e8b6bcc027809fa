import type { ServerCode } from "../../contracts/core/code.js";
import { complaintsIn, guessFieldRole, soundsGood } from "../guess/api.js";
import { guessCause } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { wordsOf } from "../guess/words.js";
import { editsFor, literalsFor } from "./edits.js";
import { type Responses, type Served, scoreOf, type Variation } from "./responses.js";
import type { Field } from "./shape.js";

const MOST_ROUNDS = 60;
const MOST_GUESSES = { usual: 150, slow: 8 };
const MOST_FAULTS = 2;

export type Send = (variation: Variation, isProbe: boolean) => Promise<Served>;

/** Changes one tool's responses until its server accepts them. */
export class Repair {
  private guesses = 0;
  private faults = 0;
  private hasHook = false;
  private hasProbed = false;
  private readonly errors = new Set<string>();
  private readonly seen = new WeakSet<Field>();

  constructor(
    private readonly responses: Responses,
    private readonly sendOnce: Send,
    private readonly code: ServerCode | undefined,
    private readonly isOver: () => boolean,
  ) {}

  /** Repeats a call while the server reads something new. The last trial has plain responses. */
  async watch(variation: Variation = {}): Promise<Served> {
    for (let round = 0; ; round++) {
      const before = this.responses.state();
      const plain = await this.send(variation, false);
      const isNew = (): boolean => this.responses.state() !== before;
      if (round >= MOST_ROUNDS || this.mustStop() || !this.hasHook || plain.shapes.length === 0) return plain;
      // A field of no known type may have been given the wrong one, which a placeholder shows.
      const mayBeMistyped =
        round === 0 && (!this.hasProbed || (scoreOf(plain) === 0 && Object.keys(variation).length === 0));
      if (isNew() || mayBeMistyped) await this.probe(variation);
      if (!isNew()) return plain;
    }
  }

  /** The best trial that it can get. */
  async run(): Promise<Served> {
    let trial = await this.watch();
    for (let round = 0; round < MOST_ROUNDS && trial.shapes.length > 0 && !this.mustStop(); round++) {
      const score = scoreOf(trial);
      const hasChanged = (score === 0 && this.heedError(trial)) || this.fillEmptyObjects(trial);
      const next = hasChanged ? await this.watch() : score < 2 ? await this.guess(trial) : undefined;
      if (!next) break;
      trial = next;
    }
    return trial;
  }

  private mustStop(): boolean {
    return this.faults > MOST_FAULTS || this.isOver();
  }

  private async send(variation: Variation, isProbe: boolean): Promise<Served> {
    const trial = await this.sendOnce(variation, isProbe);
    this.hasHook ||= trial.reads.length > 0;
    if (trial.fault) this.faults++;
    for (const field of trial.read.filter((one) => !this.seen.has(one))) {
      this.seen.add(field);
      if (field.isOfError || field.type || guessFieldRole(field.key).value !== "status" || field.fields.length > 0)
        continue;
      const good = literalsFor(field.key, this.code).filter(soundsGood);
      field.value ??= good.find((value) => typeof value === "string");
    }
    return trial;
  }

  private async probe(variation: Variation): Promise<void> {
    this.hasProbed = true;
    for (
      let round = 0, before = "";
      round < MOST_ROUNDS && before !== this.responses.state() && !this.mustStop();
      round++
    ) {
      before = this.responses.state();
      await this.send(variation, true);
    }
  }

  /** Whether the error named a field, and that taught us something. */
  private heedError({ answer, shapes }: Served): boolean {
    const before = this.responses.state();
    const text = answer?.text ?? "";
    // That is the SDK, about the envelope of the tool's result.
    const complaints = text.includes("Invalid tools/call result") ? [] : complaintsIn(text);
    // The server has most likely stopped at its last response.
    for (const mayAdd of [false, true]) {
      if (this.responses.state() !== before) break;
      for (const complaint of complaints) shapes.at(-1)?.learnFromComplaint(complaint, mayAdd);
    }
    return this.responses.state() !== before;
  }

  /** An object that the server passes on whole needs some content, or nothing would show if it were lost. */
  private fillEmptyObjects({ shapes }: Served): boolean {
    const before = this.responses.state();
    const isEmpty = (field: Field): boolean =>
      field.kind.type === "object" && !field.isAbsent && field.fields.every(({ isAbsent }) => isAbsent);
    for (const field of shapes.flatMap((shape) => shape.all()).filter(isEmpty))
      for (const key of ["id", "name"]) field.at([key]);
    return this.responses.state() !== before;
  }

  /** Tries one edit after another, and keeps the first that brings the server further. */
  private async guess(trial: Served): Promise<Served | undefined> {
    const score = scoreOf(trial);
    this.errors.add(errorKind(trial));
    for (const { apply, keepsTypes } of editsFor(trial, this.responses, this.code, this.hasHook)) {
      if (++this.guesses > MOST_GUESSES[this.responses.isSlow ? "slow" : "usual"] || this.mustStop()) break;
      const undo = apply();
      const next = await this.send({}, false);
      const goesOn =
        next.read.some((field) => !field.isAbsent && !trial.read.includes(field)) ||
        (score === 0 && next.shapes.some((shape) => !trial.shapes.includes(shape)));
      // A wrong type brings a new error too, but one that comes sooner.
      const isStoppedLater = keepsTypes && score === 0 && !this.errors.has(errorKind(next)) && !isAboutTypes(next);
      if (scoreOf(next) > score || (!next.fault && scoreOf(next) === score && (goesOn || isStoppedLater))) {
        await this.probe({});
        return this.watch();
      }
      undo();
    }
    return undefined;
  }
}

/** The words of an error, without the values in it. */
function errorKind({ answer, exchanges }: Served): string {
  const given = new Set(wordsOf(JSON.stringify(exchanges.map(({ response }) => response?.body))));
  return wordsOf(answer?.text ?? "")
    .filter((word) => !given.has(word))
    .join(" ");
}

function isAboutTypes({ answer }: Served): boolean {
  const text = answer?.text ?? "";
  return complaintsIn(text).length > 0 || isLikely(guessCause(text), "bug", "output");
}
