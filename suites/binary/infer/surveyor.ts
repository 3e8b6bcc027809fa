import { basename } from "node:path";
import type { Description } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import type { DescribedCall, DescribedOpen } from "../../../contracts/binary/description.js";
import { Declined } from "../../../contracts/core/declined.js";
import { pointerTo } from "../../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Session, ToolReply } from "../../../contracts/core/session.js";
import { placeholdersOf, type Values } from "../../../engine/binding/arguments.js";
import { callFor, handleIn, readPages } from "../../../engine/binding/calls.js";
import { rowsIn, scalarsIn, topOf } from "../../../engine/binding/rows.js";
import { mayGetBinaries } from "../../../engine/explore/binary-access.js";
import { isReadOnly, listedTools } from "../../../engine/explore/tool-access.js";
import { guessList } from "../../../engine/guess/binary-replies.js";
import { guessRangeQuestion, guessToolRole, runsItsFile, type ToolRole } from "../../../engine/guess/binary-tools.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { guessReadStyle } from "../../../engine/guess/tool.js";
import { phraseOf } from "../../../engine/guess/words.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { functionPlace } from "../inputs/places.js";
import { callsOf, has, type Signature, signatureOf } from "./arguments.js";
import type { Attempt, Inferred } from "./attempt.js";
import { inferFromTool } from "./describe.js";

/** Opens files and makes the calls of a survey, and keeps what each gave. */
export class Surveyor {
  readonly attempts: Attempt[] = [];
  readonly askers: Signature[];
  /** How a file is opened and closed, once that has worked. */
  opening: Pick<Description, "open" | "close"> = {};
  /** False for a server that is started on its one file. */
  readonly takesFiles: boolean;
  private readonly opener?: Signature;
  private readonly analyser?: Signature;
  private readonly closer?: Signature;
  /** The tools that hung or ended the server. */
  private readonly broken = new Set<string>();

  constructor(private readonly context: BinaryContext) {
    const tools = listedTools(context).filter((tool) => mayGetBinaries(tool, context) && !runsItsFile(tool));
    const inRole = (role: ToolRole, hasOpener: boolean): Signature[] =>
      tools
        .filter((tool) => guessToolRole(tool).value === role)
        .sort(
          (one, other) => Number(guessToolRole(one).sure === "unsure") - Number(guessToolRole(other).sure === "unsure"),
        )
        .map((tool) => signatureOf(tool, hasOpener));
    const isOfFile = (signature: Signature): boolean =>
      has(signature, "path") && callsOf(signature, "elf", undefined).length > 0;
    const hasStatefulTools = inRole("ask", true).some(
      (signature) => has(signature, "handle") && !has(signature, "path"),
    );
    // `analyze_binary(path)` opens a file where other tools take its id.
    this.opener = [...inRole("open", false), ...(hasStatefulTools ? inRole("analyse", false) : [])].find(isOfFile);
    const hasOpener = this.opener !== undefined;
    const analysers = inRole("analyse", hasOpener).filter(({ tool }) => tool !== this.opener?.tool);
    this.analyser = analysers.find((signature) => !has(signature, "path"));
    [this.closer] = inRole("close", hasOpener);
    const askers = [...inRole("ask", hasOpener), ...analysers.filter(isOfFile)];
    this.takesFiles = hasOpener || askers.some(isOfFile);
    this.askers = hasOpener || !this.takesFiles ? askers : askers.filter(isOfFile);
  }

  /** A tool that answered about a small file with nothing that we know is not given a large one. */
  isWorthRealFile({ tool, isRanged }: Signature, input: BinaryInput): boolean {
    const own = this.attempts.filter((one) => one.call.tool === tool.name && one.input.container === input.container);
    const found = inferFromTool(own);
    if (isRanged)
      return (
        input.symbols.length > 0 &&
        guessRangeQuestion(tool).value !== "other" &&
        !found.some(({ described }) => described.guessed !== true)
      );
    return (
      found.length > 0 ||
      own.every(({ fault }) => fault) ||
      guessList([tool.name]).value !== undefined ||
      isLikely(guessReadStyle(tool.name), "list")
    );
  }

  /** Asks in one session. A server that opens files gets a new launch for each, since it may remember the last. */
  async ask(tools: Signature[], input: BinaryInput): Promise<void> {
    const { context, opener } = this;
    const left = tools.filter(({ tool }) => !this.broken.has(tool.name));
    if (left.length === 0 || this.broken.has(opener?.tool.name ?? "")) return;
    const session = await context.session({ fresh: opener !== undefined && !context.settings.url });
    if (opener || !left.every(({ tool }) => isReadOnly(tool.name, context))) session.retire();
    const file = { path: input.path, fileName: basename(input.path), ...functionPlace(input, input.symbols[0] ?? "") };
    try {
      const opened = await this.open(session, input, file);
      while (left.length > 0) {
        const signature = left.shift() as Signature;
        if (opened || !opener || has(signature, "path")) await this.askTool(session, signature, input, opened ?? file);
        if (this.broken.has(signature.tool.name)) break;
      }
      if (opened && left.length === 0) await this.close(session, opened);
    } finally {
      session.release();
    }
    await this.ask(left, input);
  }

  private async open(session: Session, input: BinaryInput, file: Values): Promise<Values | undefined> {
    if (!this.opener) return undefined;
    const [call] = callsOf(this.opener, input.container, undefined) as [DescribedCall];
    const [reply] = (await this.attempt(session, this.opener, call, input, file))?.replies ?? [];
    if (!reply) return undefined;
    const handle = this.handlePlaceIn(reply);
    const opening: DescribedOpen = handle ? { ...call, handle } : call;
    const values = { ...file, handle: handleIn(reply, opening) };
    const [analyse] = this.analyser ? callsOf(this.analyser, input.container, handleName(values)) : [];
    const analyses = analyse && (await this.succeeds(session, analyse, values));
    this.opening.open ??= analyses ? [opening, analyse] : opening;
    return values;
  }

  /** The field of the opening's reply that is named as the other tools' argument is. */
  private handlePlaceIn(reply: ToolReply): string | undefined {
    const taken = this.askers.flatMap(({ parameters }) =>
      parameters.filter(({ role, isRequired }) => role === "handle" && isRequired),
    );
    const phrases = new Set(taken.map(({ path }) => phraseOf(path.at(-1) ?? "")));
    const field = scalarsIn(topOf(reply).value).find(({ path }) => phrases.has(phraseOf(path.at(-1) ?? "")));
    return field && pointerTo(field.path);
  }

  private async close(session: Session, values: Values): Promise<void> {
    const [call] = this.closer ? callsOf(this.closer, "elf", handleName(values)) : [];
    if (call && (await this.succeeds(session, call, values))) this.opening.close ??= call;
  }

  private async succeeds(session: Session, call: DescribedCall, values: Values): Promise<boolean> {
    const reply = await this.context
      .through(session, (server) => callFor(server, call, values))
      .catch(caught(ServerFault, Skip));
    return !(reply instanceof Error);
  }

  /** A list is asked for until one way works. A function is asked about in each way, since a wrong one may get an answer too. */
  private async askTool(session: Session, signature: Signature, input: BinaryInput, values: Values): Promise<void> {
    const calls = callsOf(signature, input.container, this.opener && handleName(values));
    const isRedundant = (call: DescribedCall): boolean =>
      calls.length > 1 && input.container !== "pe" && placeholdersOf(call).includes("rva");
    for (const call of calls.filter((one) => !isRedundant(one))) {
      const attempt = await this.attempt(session, signature, call, input, values);
      if (this.broken.has(call.tool) || (attempt && !attempt.fault && !signature.isRanged)) return;
    }
  }

  /** Undefined where the call cannot be made, as for a function of a file that has none. */
  private async attempt(
    session: Session,
    signature: Signature,
    call: DescribedCall,
    input: BinaryInput,
    values: Values,
  ): Promise<Attempt | undefined> {
    const asked = { signature, call, input };
    const pages = await this.context
      .through(session, (server) => readPages(server, call, values, rowCounter(asked)))
      .catch(caught(ServerFault, Skip));
    if (pages instanceof Skip) return undefined;
    if (pages instanceof ServerFault && !(pages instanceof Declined)) {
      this.broken.add(call.tool);
      session.retire();
    }
    const attempt = pages instanceof ServerFault ? { ...asked, replies: [], fault: pages } : { ...asked, ...pages };
    this.attempts.push(attempt);
    return attempt;
  }
}

function handleName({ handle }: Values): "handle" | "fileName" {
  return handle === undefined ? "fileName" : "handle";
}

/** To ask for the next page we must count the rows of this one, so the first page is studied at once. */
function rowCounter(
  asked: Pick<Attempt, "signature" | "call" | "input">,
): (reply: ToolReply, isFirst: boolean) => number | undefined {
  let found: Inferred[] | undefined;
  const isPaged = has(asked.signature, "skip", "page") && !asked.signature.isRanged;
  return (reply, isFirst) => {
    if (!isPaged) return undefined;
    found ??= inferFromTool([{ ...asked, replies: [reply] }]).filter(({ question }) => question !== "fileInfo");
    return Math.max(0, ...found.map(({ described }) => rowsIn(described, reply, isFirst).length));
  };
}
