import type { Answer } from "../../contracts/core/answer.js";
import { isObject, type JsonObject, leavesOf } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { guessCause } from "../guess/cause.js";
import { guessFileTypes } from "../guess/file-types.js";
import { formsIn, listsValues, thingsListedIn } from "../guess/forms.js";
import { isLikely } from "../guess/guess.js";
import { hadNoWork } from "../guess/reply.js";
import { guessIntent, type Intent, nounsOf } from "../guess/tool.js";
import { termsOf } from "../guess/words.js";
import { buildValue } from "../schema/build-value.js";
import type { InnerOption } from "../schema/combinations.js";
import { propertiesOf, requiredOf } from "../schema/shapes.js";
import { isValid } from "../schema/validator.js";
import { ArgumentRules } from "./argument-rules.js";
import type { GivenFiles } from "./given-files.js";
import { Memory, type Scalar } from "./memory.js";
import { OpenObjects } from "./open-objects.js";
import { Random, Trust } from "./random.js";
import { type Place, randomly } from "./random-arguments.js";
import type { Draw } from "./scalars.js";
import { Database } from "./sql.js";

const TRIES = 6;
/** The place under which we count, by key, how the optional arguments of all tools have done. */
const OPTIONS = "options";
const REFUSALS_WHEN_STUCK = 4;
const MOST_COMPLAINTS = 4;
const LONGEST_REFUSAL = 400;
/** So many calls ignore what has been learnt, or none would be refused any more. */
const NAIVE = 0.06;
/** The share of its optional arguments that a call gives, before anything is learnt. */
const DENSITIES = [0.03, 0.2, 0.2, 0.5, 0.5, 0.9];

export interface Wish {
  /** False for a tool that may change real data. */
  fedBack: boolean;
  intent?: Intent;
  /** The one optional argument to give. */
  only?: string;
  /** The share of the optional arguments to give. By default it is drawn. */
  density?: number;
  /** Arguments to give as they are. */
  values?: JsonObject;
  inner?: InnerOption;
  /** The values that the call should be about. */
  focus?: Scalar[];
}

/** Makes arguments from a small vocabulary and from what earlier calls showed, and learns which of them work. */
export class Values {
  readonly random: Random;
  private readonly trust = new Trust();
  private memory = this.newMemory();
  private folders?: string[];
  private readonly files?: GivenFiles;
  /** Absent outside the sandbox, where a statement could reach real rows. */
  private readonly database?: Database;
  private readonly rules = new Map<string, ArgumentRules>();
  /** The refusal of a call that we did not make up, until the rules of its tool are first needed. */
  private readonly earlyRefusals = new Map<string, [JsonObject, string]>();
  private readonly worked = new Set<string>();
  private readonly refusals = new Map<string, number>();
  private readonly complaints = new Map<string, Set<string>>();
  private readonly harmful = new Map<string, Set<Scalar>>();
  readonly openObjectsOf = remembering((_tool: string) => new OpenObjects());
  private readonly draws = new WeakMap<JsonObject, Draw>();

  /** Paths are made up in `folders`. Without it there is no sandbox, and no path, host or URL is invented. */
  constructor({ seed, folders, files }: { seed: number; folders?: string[]; files?: GivenFiles }) {
    this.files = files;
    this.database = folders && new Database();
    this.random = new Random(seed);
    this.folders = folders;
  }

  /** Where paths are made up first. */
  get folder(): string | undefined {
    return this.folders?.[0];
  }

  /** For a new launch. Which kinds of value work is still known. */
  forget(folders = this.folders): void {
    this.memory = this.newMemory();
    this.database?.forget();
    this.folders = this.folders && folders;
  }

  /** Other valid arguments on each use. Undefined if we find none. */
  argumentsFor(
    tool: Named,
    { fedBack, only, density: wished, values, inner, focus = [], intent = guessIntent(tool).value }: Wish,
  ): JsonObject | undefined {
    const root = isObject(tool.inputSchema) ? tool.inputSchema : {};
    const { random, folders, files, database } = this;
    const trust = this.worked.has(tool.name) && random.chance(NAIVE) ? new Trust() : this.trust;
    const memory = fedBack ? this.memory : undefined;
    const isStuck = !this.worked.has(tool.name) && (this.refusals.get(tool.name) ?? 0) >= REFUSALS_WHEN_STUCK;
    const hasWorked = this.worked.has(tool.name);
    for (let tries = 0; tries < TRIES; tries++) {
      // Until a tool has worked, every other call is the plainest that we can think of.
      const isPlain = !hasWorked && random.chance(0.5);
      const draw: Draw = {
        random,
        trust,
        folders,
        files,
        database,
        memory,
        intent,
        focus,
        taken: [],
        anchors: [],
        choices: [],
        picks: [],
        hasWorked,
        sharpness: hasWorked ? 1 : isPlain ? 3 : 1.5,
        harmful: this.harmful.get(tool.name),
        takesAnyName: isStuck && !isPlain && random.chance(0.7),
        objects: [],
        openObjects: folders && this.openObjectsOf(tool.name),
      };
      const density = wished ?? (isPlain ? DENSITIES[0] : random.pick(DENSITIES)) ?? 0;
      const prose = `${tool.name} ${tool.description ?? ""}`;
      const place = {
        root,
        prose,
        tool: tool.name,
        rulesOf: this.rulesOf,
        siblings: [],
        id: tool.name,
        key: "",
        owner: nounsOf(tool.name),
        description: "",
        depth: 0,
      };
      const complaints = [...(this.complaints.get(tool.name) ?? [])];
      const args = buildValue<Place>(
        { type: "object", ...root },
        { ...place, density, only, values, inner, complaints },
        randomly(draw),
      );
      if (!isObject(args) || !isValid(root, tool.name, args) || files?.binaries?.forbids(tool, args)) continue;
      this.draws.set(args, draw);
      return values ? args : this.withoutHopelessOptions(args, root, tool.name);
    }
    return undefined;
  }

  /** Mostly takes out an optional argument, such as the name of another database, whose values all tools mostly refuse. */
  private withoutHopelessOptions(args: JsonObject, root: JsonObject, tool: string): JsonObject {
    for (const key of Object.keys(args).filter((one) => !requiredOf(root).includes(one))) {
      const { wins, blames } = this.trust.tally(OPTIONS, key);
      const { [key]: _, ...rest } = args;
      const isHopeless = blames >= 2 * (wins + 1) && this.random.chance(0.8);
      if (isHopeless && isValid(root, tool, rest)) delete args[key];
    }
    return args;
  }

  /** Keeps the values of a call that worked, and returns those that say what it was about. */
  learn(call: ToolCall, answer?: Answer, intent = guessIntent({ name: call.tool }).value): Scalar[] {
    if (answer) this.database?.learn(call, answer);
    if (!answer || !(answer.refused || hadNoWork(answer, call))) this.worked.add(call.tool);
    if (!answer?.refused) this.files?.binaries?.learn(call);
    return answer?.refused ? [] : this.memory.learn(call, answer, intent);
  }

  /** A refusal often points at one argument, which then takes all the blame, and may say what would be accepted. */
  hearRefusal({ tool, args }: ToolCall, answer: Answer): void {
    this.database?.learn({ tool, args }, { ...answer, refused: true });
    this.refusals.set(tool, (this.refusals.get(tool) ?? 0) + 1);
    const text = answer.text.slice(0, LONGEST_REFUSAL);
    const picks = this.draws.get(args)?.picks ?? [];
    const echoed = picks.filter(({ value }) => typeof value === "string" && value.length > 2 && text.includes(value));
    const own = echoed.reduce((rest, { value }) => rest.replaceAll(String(value), ""), text);
    const named = picks.filter(({ slot }) => slot.words.every((word) => termsOf(own).includes(word)));
    const blamed = echoed.length > 0 ? echoed : named;
    if (blamed.length === 0) this.credit(args, 0);
    for (const choice of blamed.flatMap(({ choices }) => choices)) this.trust.note(choice, 0, true);
    for (const { slot } of echoed) this.trust.note([OPTIONS, slot.key], 0, true);
    const missed = picks.filter(
      ({ slot, value }) => slot.kind === "id" && text.split(/[^\w-]+/).includes(String(value)),
    );
    if (isLikely(guessCause(text), "not-found")) for (const { value } of missed) this.memory.noteGone(value);

    // An error of the back end mentions URLs and JSON without asking for any.
    if (isLikely(guessCause(own), "network", "internal", "bug")) return;
    const objects = this.draws.get(args)?.objects;
    for (const { rules, built } of objects ?? []) rules.hearRefusal(built, own);
    if (!objects && this.rules.has(tool)) this.rules.get(tool)?.hearRefusal(args, own);
    else if (!objects) this.earlyRefusals.set(tool, [args, own]);
    const listed = this.folders && thingsListedIn(text);
    if (listed) this.memory.note(listed.kind, listed.names);
    const types = guessFileTypes(own).value;
    if (picks.some(({ slot }) => slot.kind === "path")) this.files?.choose(types);
    const known = this.complaints.get(tool) ?? new Set();
    const saysMore = listsValues(own) || formsIn(own).length + types.length > 0;
    if (saysMore && known.size < MOST_COMPLAINTS) this.complaints.set(tool, known.add(own));
  }

  /** The call hung or crashed its tool, which gets none of its texts again. */
  avoid({ tool, args }: ToolCall): void {
    const texts = leavesOf(args).filter((value) => typeof value === "string");
    this.harmful.set(tool, new Set([...(this.harmful.get(tool) ?? []), ...texts]));
  }

  avoidNothing(tool: string): void {
    this.harmful.delete(tool);
  }

  private newMemory(): Memory {
    return new Memory((path) => {
      const ours = [...(this.folders ?? [""]), this.files?.project];
      return ours.some(
        (folder) => folder !== undefined && (`${path}/`.startsWith(`${folder}/`) || folder.startsWith(path)),
      );
    });
  }

  private readonly rulesOf = (id: string, schema: JsonObject, description: string): ArgumentRules => {
    const key = `${id} ${Object.keys(propertiesOf(schema))}`;
    const known = this.rules.get(key);
    if (known) return known;
    const rules = new ArgumentRules(id, schema, description);
    const early = this.earlyRefusals.get(id);
    if (early) rules.hearRefusal(...early);
    // The id of the arguments themselves is the tool's name, under which a later refusal finds them.
    this.rules.set(key, rules).set(id, rules);
    return rules;
  };

  /** Says how well arguments from `argumentsFor` did, from 0 to 1. */
  credit(args: JsonObject, reward: number): void {
    for (const choice of this.draws.get(args)?.choices ?? []) this.trust.note(choice, reward);
    for (const key of reward > 0 ? Object.keys(args) : []) this.trust.note([OPTIONS, key], 1);
  }
}
