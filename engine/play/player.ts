import { dirname, join } from "node:path";
import { type Answer, answerOf } from "../../contracts/core/answer.js";
import type { Context } from "../../contracts/core/context.js";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { ServerFault } from "../../contracts/core/outcome.js";
import { type RequestStep, requestsIn, type Step } from "../../contracts/core/scenario.js";
import type {
  Catalog,
  Exchange,
  Reply,
  RequestOptions,
  Session,
  SessionOptions,
} from "../../contracts/core/session.js";
import { pause } from "../../contracts/core/time.js";
import { folderOf } from "../guess/folders.js";
import { isLikely } from "../guess/guess.js";
import { guessIntent } from "../guess/tool.js";
import { isNumeric, shapesOf } from "../schema/shapes.js";
import { judgeStep, savedFrom, type Wrong } from "./judge-step.js";
import { filled, filledText, namesIn, type Variables } from "./variables.js";

export const OUTSIDE_FILE = "outside.md";

/** What it takes to run a scenario. */
export type Stage = Pick<Context, "settings" | "ports" | "server" | "scratchPath" | "session">;

/** How one request went. */
export interface Played {
  step: RequestStep;
  /** Absent if the server crashed or hung. */
  answer?: Answer;
  wrong?: Wrong;
  exchange?: Exchange;
}

export interface Failure extends Played {
  wrong: Wrong;
  /** Counted from 0. */
  index: number;
  variables: Variables;
  /** The failures after it. They are mostly its effects, but a baseline must know them or it would excuse any. */
  later?: Failure[];
}

/** Whether a step is taken to change nothing, by its tool's hint or else by its name. */
export function isRead(step: Step, { tools }: Catalog): boolean {
  const reads = (name: string): boolean =>
    isLikely(guessIntent(tools.find((tool) => tool.name === name) ?? { name }), "read");
  return requestsIn(step).every(({ call }) => call === undefined || reads(call));
}

/** Takes the steps of a scenario in one session, and keeps what they save. */
export class Player<Peer extends Pick<Session, "request"> = Session> {
  /** The server reads its roots in its own time, so the first read after them may be tried again until then. */
  private patientUntil = 0;

  constructor(
    readonly session: Peer,
    private readonly catalog: Catalog,
    readonly variables: Map<string, unknown> = new Map(),
  ) {}

  /** On a new launch, with the client features and the folders that these steps need. */
  static async open(context: Stage, steps: Step[], options: SessionOptions = {}): Promise<Player> {
    const { settings, ports, server } = context;
    const rootNames = steps.flatMap((step) => ("roots" in step ? step.roots : []));
    const file = context.scratchPath(OUTSIDE_FILE);
    const roots = rootNames.map((name) => join(dirname(file), name));
    ports.files.write(file, "This file is outside the server's folders.\n");
    for (const root of roots) ports.files.makeFolder(root);
    const elicitation = steps.flatMap(requestsIn).some(({ elicit }) => elicit);
    const client = { ...(roots.length > 0 && { roots }), ...(elicitation && { elicitation }) };
    const features = Object.keys(client).length > 0 ? { client } : {};
    const session = await context.session({ fresh: !settings.url, ...features, ...options });
    session.retire();
    // A server may register its last tools when it hears that the handshake is over.
    await session.firstCatalog();
    const launch = session.child?.launch;
    const given = { ...launch?.placeholders, folder: launch && folderOf(launch, ports.files), outside: dirname(file) };
    const player = new Player(session, server.catalog, new Map(Object.entries(given).filter(([, value]) => value)));
    if (roots.length > 0) player.patientUntil = performance.now() + settings.timeoutMs / 6;
    return player;
  }

  async play(step: Step): Promise<Played[]> {
    const requests = requestsIn(step);
    const isRepeatable = ({ call }: RequestStep): boolean =>
      !call || at(this.toolNamed(call), "annotations", "readOnlyHint") === true;
    let played = await Promise.all(requests.map((request) => this.ask(request)));
    const isWrong = (): boolean => played.some(({ wrong, answer }) => wrong && answer);
    while (isWrong() && performance.now() < this.patientUntil && requests.every(isRepeatable)) {
      await pause(100);
      played = await Promise.all(requests.map((request) => this.ask(request)));
    }
    if (requests.length > 0) this.patientUntil = 0;
    // Two writes in one millisecond would tie in a list that is sorted by time.
    if (!isRead(step, this.catalog)) await nextMillisecond();
    return played.map((one) => this.save(one));
  }

  send(step: RequestStep, options: RequestOptions = {}): Promise<Reply> {
    const [method, params] = this.requestFor(step);
    return this.session.request(method, params, {
      elicit: filled(step.elicit, this.variables) as RequestStep["elicit"],
      ...options,
    });
  }

  private async ask(step: RequestStep): Promise<Played> {
    try {
      const reply = await this.send(step);
      const answer = answerOf(reply);
      return { step, answer, exchange: reply.exchange, wrong: judgeStep(step, reply, answer, this.variables) };
    } catch (error) {
      if (!(error instanceof ServerFault)) throw error;
      return {
        step,
        exchange: error.exchange,
        wrong: { code: error.code, problem: `got no answer: ${error.message}` },
      };
    }
  }

  private save(played: Played): Played {
    let { wrong } = played;
    for (const [name, save] of Object.entries(played.step.save ?? {})) {
      const value = played.answer && savedFrom(save, played.answer, this.variables);
      if (value !== undefined) this.variables.set(name, value);
      else
        wrong ??= {
          code: "nothing-to-save",
          problem: `has nothing at ${typeof save === "string" ? save : `/${save.match}/`} to save as "${name}"`,
        };
    }
    return { ...played, wrong };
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

async function nextMillisecond(): Promise<void> {
  const now = Date.now();
  do await pause(1);
  while (Date.now() === now);
}
