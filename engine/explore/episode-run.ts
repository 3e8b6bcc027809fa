import { isDeepStrictEqual } from "node:util";
import { type Answer, answerOf } from "../../contracts/core/answer.js";
import type { BlockCounts, ServerCode } from "../../contracts/core/code.js";
import { at, isObject } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { FilesStep } from "../../contracts/core/project-file.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { ElicitAnswer, ToolCall } from "../../contracts/core/session.js";
import { isLikely } from "../guess/guess.js";
import { guessError, isEmpty, isRealAnswer } from "../guess/reply.js";
import type { Intent } from "../guess/tool.js";
import { nextMillisecond, type Player } from "../play/player.js";
import { namesIn } from "../play/variables.js";
import { choicesOf } from "../schema/combinations.js";
import { optionsIn } from "../schema/walk.js";
import { comparableText, outlineOf } from "./comparable.js";
import type { ExploredStep } from "./episode.js";
import type { Explorer, LearnResult, ToolProgress } from "./explorer.js";
import {
  answerFeatures,
  argumentFeatures,
  codeFeatures,
  type Feature,
  formOfCall,
  openingWordsOf,
} from "./features.js";
import { Linker } from "./linker.js";
import { fieldsOfAnswer, type Scalar } from "./memory.js";
import { callStep, type Operation } from "./operations.js";
import { OutputFiles } from "./output-files.js";
import { endIfRateLimited } from "./rate-limit.js";
import { needsShortPaths } from "./short-paths.js";
import { onlyReads } from "./tool-access.js";
import type { ToolLimits } from "./tool-limits.js";

/** So many values of one choice are tried in turn on one thing. */
export const MOST_OPTIONS = 4;
const WRITES_OF_A_FULL_STORE = 4;

/** What all episodes of one explorer share. */
export interface ExplorationState {
  explorer: Explorer;
  seed: number;
  operations: ReadonlyMap<string, Operation>;
  limits: ToolLimits;
  /** Whether we want sequences about it. The others are called only to prepare for those. */
  isWanted(subject: string): boolean;
  /** Present where the lines that a call runs are measured. */
  code?: ServerCode;
  /** What each read has answered on a fresh server, by its call. */
  freshAnswers: Map<string, string>;
  /** The words of the catalog, which no reply has to supply. */
  catalogWords: ReadonlySet<string>;
  /** How often each tool has asked the user. */
  formsAsked: Map<string, number>;
  isStopped(): boolean;
  /** Resolves when exploring is to stop. */
  stopped: Promise<unknown>;
}

/** A call that is wrong on purpose. It is kept only if it is refused. */
export interface Flaw {
  words: string;
  /** Such a call is worth keeping even if it ran no new code. */
  leavesFolder?: boolean;
  /** Makes what the call needs, such as a link. */
  files?: FilesStep;
}

interface CallOptions extends Pick<ExploredStep, "changed"> {
  flaw?: Flaw;
  /** The step whose answer links to the resource that is read. It may also have made that. */
  linkedBy?: ExploredStep;
}

export interface CallResult extends LearnResult {
  explored: ExploredStep;
  answer: Answer;
}

interface Sent {
  step: RequestStep;
  answer: Answer;
}

/** Makes calls on one fresh server, and writes down what each of them showed. */
export class EpisodeRun {
  readonly steps: ExploredStep[] = [];
  /** The values that say which thing the last write was about. */
  focus: Scalar[] = [];
  /** The server crashed or hung, so its state is no longer known. */
  isBroken = false;
  /** The step during which the server ended. */
  crash?: { tool: string; step: RequestStep };
  /** Some read has answered differently after a write. */
  hasSeenChange = false;
  /** What no earlier episode had shown. */
  readonly newFeatures: Feature[] = [];
  private readonly linker: Linker;
  private readonly outputs?: OutputFiles;
  private readonly savers = new Map<string, ExploredStep>();
  private readonly lastAnswers: Map<string, string>;
  /** The words that we sent, and the ids that the server made up. */
  private readonly dataWords = new Set<string>();

  constructor(
    readonly player: Player,
    private readonly state: ExplorationState,
  ) {
    this.linker = new Linker(
      player.variables,
      (word) =>
        state.catalogWords.has(word) ||
        (state.explorer.files?.all ?? []).some(({ relativePath }) => `/${relativePath}/`.includes(`/${word}/`)),
    );
    this.lastAnswers = new Map(state.freshAnswers);
    const sandbox = player.session.child?.sandbox;
    this.outputs = sandbox && new OutputFiles(sandbox, (path) => state.explorer.files?.isTaken(path) ?? true);
  }

  get isOver(): boolean {
    return this.isBroken || this.state.isStopped();
  }

  get writes(): number {
    return this.steps.filter(({ changesState }) => changesState).length;
  }

  /** Undefined if the call was not made, got no answer, or had a flaw and was accepted. */
  async make(call: ToolCall, { flaw, changed, linkedBy }: CallOptions = {}): Promise<CallResult | undefined> {
    const { explorer, limits, code, operations } = this.state;
    const progress = explorer.progressOf(call.tool);
    if (progress && !limits.allows(progress)) explorer.setDropped(call.tool, true);
    if (this.isOver || !progress || progress.isDropped) return undefined;
    const operation = operations.get(call.tool);
    if (operation && !flaw && needsShortPaths(operation.tool, call.args, this.player.variables)) return undefined;
    const outputs = flaw || onlyReads(operation?.tool) ? undefined : this.outputs;
    outputs?.lookAt(call.args);
    if (flaw?.files) await this.player.play(flaw.files);
    const started = performance.now();
    const sent = await this.send(
      call,
      this.linker.spelt(operation?.stepFor(call.args) ?? callStep(call.tool, call.args)),
      flaw?.words,
    );
    if (!sent) return undefined;
    if (progress.answers > 0 && (await endIfRateLimited(this.player, sent.answer))) {
      this.isBroken = true;
      return undefined;
    }
    const { step, answer } = this.withOutput(sent, call, progress, outputs);
    const ran: BlockCounts = (await code?.ran(this.player.session)) ?? new Map();
    const ms = performance.now() - started;
    const isRefusal = isLikely(guessError(answer, call), true);
    if (flaw && !guessError(answer, call).value) return undefined;
    const text = comparableText(answer, call);

    const subject = linkedBy?.subject ?? operation?.subject ?? call.tool;
    const features = this.state.isWanted(subject) ? this.featuresOf(call, sent.step, answer, ran, flaw) : [];
    const learnt = flaw ? { isReal: false, newFeatures: [], about: [] } : explorer.learn(call, answer, features);
    if (!flaw) limits.noteAnswer(call, learnt.isReal, answer.text, ms);
    const isWrite = progress.intent !== "read" || step.file !== undefined;
    const explored: ExploredStep = {
      step: this.linker.withSaves(step, call.tool, answer),
      call,
      subject,
      flaw: flaw?.words,
      changed,
      reason: learnt.isReal ? undefined : openingWordsOf(answer.text, call.args),
      outcome: !learnt.isReal ? "refused" : !isWrite && isEmpty(answer) ? "empty" : "answered",
      isWrite,
      changesState: isWrite && !isRefusal && !flaw,
      showsWrite:
        !isWrite &&
        !flaw &&
        this.showsWrite(call, text, learnt.isReal && !isEmpty(answer)) &&
        !explorer.readsProject(call, answer),
      savers: [linkedBy ?? [], namesIn(step).flatMap((name) => this.savers.get(name) ?? [])].flat(),
      files: [explorer.files?.stepsFor(JSON.stringify(call.args) + text) ?? [], flaw?.files ?? []].flat(),
      features,
      ran,
      answer: text,
    };
    this.steps.push(explored);
    this.newFeatures.push(...learnt.newFeatures);
    for (const name of Object.keys(explored.step.save ?? {})) this.savers.set(name, explored);
    if (explored.changesState) this.focus = learnt.about;
    if (isWrite) await nextMillisecond();
    return { ...learnt, explored, answer };
  }

  private withOutput(sent: Sent, call: ToolCall, { intent }: ToolProgress, outputs?: OutputFiles): Sent {
    if (!outputs || !isRealAnswer(sent.answer, call)) return sent;
    const { path, content } = outputs.writtenBy(call.args, intent === "read" ? undefined : sent.answer) ?? {};
    const { file } = this.linker.spelt({ file: path });
    // Any other path would be this machine's.
    return file?.startsWith("${") ? { step: { ...sent.step, file }, answer: { ...sent.answer, content } } : sent;
  }

  /** Corrects what a tool is taken to do, also in the steps that it has had. */
  setIntent(progress: ToolProgress, intent: Intent): void {
    const isWrite = intent !== "read";
    progress.intent = intent;
    for (const step of this.steps.filter((one) => one.call.tool === progress.name && one.isWrite !== isWrite))
      Object.assign(step, { isWrite, changesState: isWrite && step.outcome !== "refused", showsWrite: false });
  }

  /** A log of calls would seem to show every write, and is often a moment behind. Only its first answer may be kept. */
  dropAsLog(progress: ToolProgress): void {
    const { name } = progress;
    this.setIntent(progress, "read");
    this.state.explorer.setDropped(name, true);
    this.state.limits.troubles.set(name, "all but its first answer, since it tells of the calls that were made");
    for (const step of this.steps.filter(({ call }) => call.tool === name).slice(1))
      Object.assign(step, { features: [], showsWrite: false });
  }

  /** Whether the same call has been made since the last write, so that it could show nothing new. */
  isRepeat(call: ToolCall): boolean {
    const since = this.steps.slice(this.steps.findLastIndex(({ changesState }) => changesState) + 1);
    return since.some((step) => isDeepStrictEqual(step.call, call));
  }

  isAboutFocus({ args }: ToolCall): boolean {
    const values = Object.values(args).flat().map(String);
    return this.focus.some((value) => values.includes(String(value)));
  }

  private async send(call: ToolCall, step: RequestStep, flaw?: string): Promise<Sent | undefined> {
    const { limits, explorer, stopped } = this.state;
    let elicit: ElicitAnswer | undefined;
    const answerForm = (params: unknown): ElicitAnswer => {
      elicit ??= this.answerToForm(call.tool, params);
      return elicit;
    };
    const options = { timeoutMs: limits.timeoutMs(call.tool), mayWait: true, elicit: answerForm };
    const pending = this.player.send(step, options).catch(caught(ServerFault, Skip));
    const reply = await Promise.race([pending, stopped.then(() => undefined)]);
    if (!reply) return undefined;
    if (!(reply instanceof Error)) return { step: elicit ? { ...step, elicit } : step, answer: answerOf(reply) };
    if (!limits.noteFailure(call, reply, flaw)) explorer.setDropped(call.tool, true);
    // A tool that has not worked yet gets other texts next. One that has may need this very id again.
    if (explorer.progressOf(call.tool)?.answers === 0) explorer.values.avoid(call);
    this.isBroken ||= reply instanceof ServerFault;
    if (reply instanceof ServerFault && reply.code !== "timeout") this.crash = { tool: call.tool, step };
    return undefined;
  }

  private featuresOf(call: ToolCall, step: RequestStep, answer: Answer, ran: BlockCounts, flaw?: Flaw): Feature[] {
    const { tool } = call;
    const isError = guessError(answer, call).value;
    const ofCode = codeFeatures(ran, !isError);
    if (flaw) return flaw.leavesFolder ? [...ofCode, `guard ${tool} ${flaw.words}`] : ofCode;
    // One such step is kept, so that the recorder can say why it holds none.
    if (this.state.explorer.readsProject(call, answer)) return [`answer ${tool} about the project`];
    // The code tells one refusal from another better than their words do.
    if (answer.refused && ran.size > 0) return [...ofCode, `answer ${tool} refused`];
    const ids = fieldsOfAnswer(tool, answer).filter(({ kind }) => kind === "id" || kind === "cursor");
    const data = JSON.stringify([call.args, ids.map(({ value }) => value)]).replace(/\\./g, " ");
    // The letters between the digits of a random id may spell a word by chance.
    const words = data.toLowerCase().replace(/[\w-]+/g, (token) => (/\d/.test(token) ? "" : token));
    for (const word of words.match(/[a-z]+/g) ?? []) this.dataWords.add(word);
    const ofAnswer = answerFeatures(tool, answer, (word) => this.dataWords.has(word.toLowerCase()));
    if (isError) return [...ofCode, ...ofAnswer];
    const options = optionsIn(this.state.operations.get(tool)?.tool.inputSchema);
    const ofHistory = this.historyFeature(call, isEmpty(answer));
    // Arguments show little unless the tool did something with them.
    if (isEmpty(answer)) return [...ofCode, ...ofAnswer, ofHistory];
    const args = step.read === undefined ? step.args : call.args;
    const ofForm = step.elicit ? [`form ${tool} ${step.elicit.action}`] : [];
    return [
      ...ofCode,
      ...ofAnswer,
      ...argumentFeatures(tool, args ?? {}, options),
      ...ofForm,
      ofHistory,
      ...this.changeFeatures(call),
    ];
  }

  /** What a change does to the fields that the write before it set: it keeps each, or turns a choice into another. */
  private changeFeatures(call: ToolCall): Feature[] {
    const { tool, intent } = this.state.explorer.progressOf(call.tool) ?? {};
    const last = this.steps.findLast(({ changesState }) => changesState);
    if (intent !== "change" || !last || !this.isAboutFocus(call)) return [];
    const choices = choicesOf(tool?.inputSchema);
    return Object.entries(last.call.args).flatMap(([key, before]) => {
      const now = call.args[key];
      if (now === undefined)
        return at(tool?.inputSchema, "properties", key) ? `argument ${call.tool} keeps ${key}` : [];
      const isSwitch = now !== before && (choices.get(key)?.length ?? Infinity) <= MOST_OPTIONS;
      return isSwitch ? `argument ${call.tool} ${key} from ${before} to ${now}` : [];
    });
  }

  /** A filter shows more in a fuller store, and a change shows more after another change to the same thing. */
  private historyFeature(call: ToolCall, isEmptyAnswer: boolean): Feature {
    const { operations, explorer } = this.state;
    const formOf = ({ tool, args }: ToolCall): string =>
      formOfCall(tool, args, optionsIn(operations.get(tool)?.tool.inputSchema));
    const last = this.steps.findLast(({ changesState }) => changesState);
    if (explorer.progressOf(call.tool)?.intent === "read")
      return `history ${formOf(call)} ${isEmptyAnswer} ${this.writes >= WRITES_OF_A_FULL_STORE}`;
    return `history ${formOf(call)} after ${last && this.isAboutFocus(call) ? formOf(last.call) : ""}`;
  }

  /** A read shows a write if its answer has changed, or if it finds the thing that was written. */
  private showsWrite(call: ToolCall, text: string, hasFound: boolean): boolean {
    const key = JSON.stringify(call);
    const [before, now] = [this.lastAnswers.get(key), outlineOf(text)];
    this.lastAnswers.set(key, now);
    if (this.writes === 0) {
      this.state.freshAnswers.set(key, now);
      return false;
    }
    if (before !== undefined && before !== now) {
      this.hasSeenChange = true;
      return true;
    }
    // A short value, such as the id 1, is in many answers by chance.
    const isNamed = this.focus.some((value) => String(value).length > 3 && text.includes(String(value)));
    return hasFound && (isNamed || this.isAboutFocus(call));
  }

  /** Accepted first, then declined, then mostly accepted. */
  private answerToForm(tool: string, params: unknown): ElicitAnswer {
    const { explorer, operations, formsAsked } = this.state;
    const timesAsked = formsAsked.get(tool) ?? 0;
    formsAsked.set(tool, timesAsked + 1);
    const mayAccept = explorer.isSandboxed || onlyReads(operations.get(tool)?.tool);
    const inputSchema = at(params, "requestedSchema");
    if (!mayAccept || !isObject(inputSchema) || timesAsked % 5 === 1) return { action: "decline" };
    const made = explorer.values.argumentsFor({ name: `${tool} form`, inputSchema }, { fedBack: false });
    const agreed = Object.entries(made ?? {}).map(([key, value]) => [
      key,
      typeof value === "boolean" ? timesAsked % 5 !== 3 : value,
    ]);
    return made ? { action: "accept", content: Object.fromEntries(agreed) } : { action: "decline" };
  }
}
