import { type Answer, answerOf } from "../../contracts/core/answer.js";
import type { SentToApi } from "../../contracts/core/api.js";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { FilesStep } from "../../contracts/core/project-file.js";
import { type RequestStep, requestsIn, type Save, type Step } from "../../contracts/core/scenario.js";
import type { Catalog, Exchange, Named, Reply, RequestOptions, Session } from "../../contracts/core/session.js";
import { pause } from "../../contracts/core/time.js";
import { isLikely } from "../guess/guess.js";
import { guessIntent } from "../guess/tool.js";
import { isNumeric, shapesOf } from "../schema/shapes.js";
import { judgeStep, savedFrom, unlessTooSlow } from "./judge-step.js";
import { filled, filledText, namesIn } from "./variables.js";
import { type StubOptions, withStubs } from "./with-stubs.js";
import type { Wrong } from "./wrong.js";

/** How one request went. */
export interface Played {
  /** The place of its step among those that were played, from 0. */
  index: number;
  step: RequestStep;
  /** Absent if it was not sent, or if the server crashed or hung. */
  answer?: Answer;
  wrong?: Wrong;
  /** What the server sent to its API meanwhile, without what is optional. With no `http`, only what a route or a mock got. */
  requests?: readonly SentToApi[];
  /** Why the limits on calls kept it from being sent. */
  skipped?: Skip;
  exchange?: Exchange;
}

export interface PlayerOptions {
  /** For this long, a first read that gets a wrong answer is tried again. */
  retryMs?: number;
  /** For steps with `http`. */
  context?: StubOptions["context"];
  /** All that it is going to play. */
  steps?: readonly Step[];
  onRelease?(player: Player): void;
}

/** Whether a step is taken to change nothing, by its tool's hint or else by its name. */
export function isRead(step: Step, { tools }: Catalog): boolean {
  const reads = (name: string): boolean =>
    isLikely(guessIntent(tools.find((tool) => tool.name === name) ?? { name }), "read");
  return requestsIn(step).every(({ call }) => call === undefined || reads(call));
}

/** Sends steps in one session, judges their answers, and keeps what they save. */
export class Player {
  /** It has called a tool that does not say that it only reads. */
  mayHaveWritten = false;
  private hasFaulted = false;
  private running = 0;
  /** Why the files of an earlier step could not be written. The requests after it cannot be judged. */
  private lacksFiles?: Skip;
  private retriesUntil: number;

  constructor(
    readonly session: Session,
    private readonly catalog: Catalog,
    readonly variables: Map<string, unknown> = new Map(),
    private readonly options: PlayerOptions = {},
  ) {
    this.retriesUntil = performance.now() + (options.retryMs ?? 0);
  }

  /** The server has crashed or hung, or still owes an answer, so its state is not known. */
  get isBroken(): boolean {
    return this.hasFaulted || this.running > 0;
  }

  release(): void {
    this.options.onRelease?.(this);
  }

  async play(step: Step, index = 0): Promise<Played[]> {
    if ("files" in step) this.lacksFiles ??= this.write(step);
    const requests = requestsIn(step);
    const askTogether = (): Promise<Played[]> => Promise.all(requests.map((request) => this.ask(request, index)));
    const { context, steps = [] } = this.options;
    const isLast = !requestsIn(steps[index + 1] ?? {}).some(({ http }) => http);
    const stubOptions = context && { context, session: this.session, variables: this.variables, isLast };
    const askAll = (): Promise<Played[]> =>
      stubOptions ? withStubs(requests, stubOptions, askTogether) : askTogether();
    let played = await askAll();
    const isWrong = (): boolean => played.some(({ wrong, answer }) => wrong && answer);
    while (isWrong() && performance.now() < this.retriesUntil && requests.every((one) => this.saysItOnlyReads(one))) {
      await pause(100);
      played = await askAll();
    }
    if (requests.length > 0) this.retriesUntil = 0;
    // Two writes in one millisecond would tie in a list that is sorted by time.
    if (!isRead(step, this.catalog)) await nextMillisecond();
    return played.map((one) => this.save(one));
  }

  async send(step: RequestStep, options: RequestOptions = {}): Promise<Reply> {
    const [method, params] = this.requestFor(step);
    const elicit = filled(step.elicit, this.variables) as RequestStep["elicit"];
    this.mayHaveWritten ||= !this.saysItOnlyReads(step);
    this.running++;
    try {
      return await this.session.request(method, params, { elicit, ...options });
    } catch (error) {
      if (error instanceof ServerFault) this.hasFaulted = true;
      throw error;
    } finally {
      this.running--;
    }
  }

  /** If the server does not list the step's tool or prompt, the names that it does list. */
  async listedInstead({ call, prompt }: RequestStep): Promise<string[] | undefined> {
    const [list, name] = call === undefined ? (["prompts", prompt] as const) : (["tools", call] as const);
    const has = (items: Named[]): boolean => items.some((item) => item.name === name);
    if (name === undefined || has(this.catalog[list]) || has((await this.session.firstCatalog())[list]))
      return undefined;
    // Earlier steps may have unlocked it.
    const listed = (await this.session.catalog())[list];
    return has(listed) ? undefined : listed.map((item) => item.name);
  }

  private write({ files }: FilesStep): Skip | undefined {
    const sandbox = this.session.child?.sandbox;
    if (!sandbox) return new Skip("files are written only in the sandbox");
    for (const [path, content] of Object.entries(files)) {
      try {
        const place = filledText(path, this.variables);
        if (typeof content === "string") sandbox.write(place, Buffer.from(content));
        else if ("link" in content) sandbox.link(place, filledText(content.link, this.variables));
        else sandbox.write(place, Buffer.from(content.base64, "base64"));
      } catch (error) {
        return new Skip(`${path} cannot be written in the sandbox (${(error as NodeJS.ErrnoException).code})`);
      }
    }
    return undefined;
  }

  private async ask(step: RequestStep, index: number): Promise<Played> {
    if (this.lacksFiles) return { index, step, skipped: this.lacksFiles };
    try {
      if (!step.refused && (await this.listedInstead(step))) {
        const problem = `names a ${step.call === undefined ? "prompt" : "tool"} that the server does not list`;
        return { index, step, wrong: { code: "not-listed", problem } };
      }
      const reply = await this.send(step);
      const content = step.file && this.session.child?.sandbox?.readText(filledText(step.file, this.variables));
      const answer = { ...answerOf(reply), content };
      const wrong = unlessTooSlow(() => judgeStep(step, reply, answer, this.variables));
      return { index, step, answer, exchange: reply.exchange, wrong };
    } catch (error) {
      if (error instanceof Skip) return { index, step, skipped: error };
      if (!(error instanceof ServerFault)) throw error;
      this.hasFaulted = true;
      const { code, message, exchange } = error;
      return { index, step, exchange, wrong: { code, problem: `got no answer: ${message}` } };
    }
  }

  private save(played: Played): Played {
    const { step, answer } = played;
    const saveAs = (name: string, save: Save): Wrong | undefined => {
      const value = answer && savedFrom(save, answer, this.variables);
      if (value !== undefined) return void this.variables.set(name, value);
      const place = typeof save === "string" ? save : `/${save.match}/`;
      return answer && { code: "nothing-to-save", problem: `has nothing at ${place} to save as "${name}"` };
    };
    const wrongs = Object.entries(step.save ?? {}).map(([name, save]) => unlessTooSlow(() => saveAs(name, save)));
    return { ...played, wrong: played.wrong ?? wrongs.find(Boolean) };
  }

  private saysItOnlyReads({ call }: RequestStep): boolean {
    return !call || at(this.toolNamed(call), "annotations", "readOnlyHint") === true;
  }

  private toolNamed(name: string): Catalog["tools"][number] | undefined {
    return this.catalog.tools.find((tool) => tool.name === name);
  }

  private requestFor(step: RequestStep): [string, JsonObject] {
    const args = filled(step.args ?? {}, this.variables) as JsonObject;
    if (step.call !== undefined) return ["tools/call", { name: step.call, arguments: this.typed(step, args) }];
    if (step.read !== undefined) return ["resources/read", { uri: filledText(step.read, this.variables) }];
    const texts = Object.fromEntries(
      Object.entries(args).map(([key, value]) => [key, isObject(value) ? JSON.stringify(value) : String(value)]),
    );
    if (step.prompt !== undefined) return ["prompts/get", { name: step.prompt, arguments: texts }];
    const { complete = "", argument = "" } = step;
    const { [argument]: value = "", ...others } = texts;
    const ref = complete.includes("{")
      ? { type: "ref/resource", uri: complete }
      : { type: "ref/prompt", name: complete };
    const context = Object.keys(others).length > 0 ? { context: { arguments: others } } : {};
    return ["completion/complete", { ref, argument: { name: argument, value }, ...context }];
  }

  /** A number that was saved from prose is a text, which a tool that wants a number would refuse. So is the reverse. */
  private typed({ call = "", args: written = {} }: RequestStep, args: JsonObject): JsonObject {
    const schema = at(this.toolNamed(call), "inputSchema");
    const typed = (key: string, value: unknown): unknown => {
      const isSavedNumber = /^-?\d+(\.\d+)?$/.test(String(value)) && namesIn(written[key]).length > 0;
      if (!isSavedNumber || !isObject(schema) || Array.isArray(value)) return value;
      const shapes = shapesOf(at(schema, "properties", key), schema);
      const [takesNumber, takesText] = [shapes.some(isNumeric), shapes.some(({ type }) => type === "string")];
      return takesNumber === takesText ? value : takesNumber ? Number(value) : String(value);
    };
    return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, typed(key, value)]));
  }
}

export async function nextMillisecond(): Promise<void> {
  const now = Date.now();
  do await pause(1);
  while (Date.now() === now);
}
