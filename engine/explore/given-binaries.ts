// Real binaries for path arguments, and names and addresses that those files have.

import type { JsonObject } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { type Binary, bytesAt, codeHolding, offsetAt, zeroFilled } from "../../oracles/binary.js";
import { hex } from "../../oracles/fields.js";
import { canDecode, decode } from "../../oracles/instructions/decode.js";
import {
  guessArgumentRole,
  guessRangeQuestion,
  guessSymbolKind,
  guessToolRole,
  isForOtherFiles,
  runsItsFile,
  speaksOfBinaries,
  takesMachineCode,
} from "../guess/binary-tools.js";
import { isNumeric, propertiesOf, shapesOf } from "../schema/shapes.js";
import { mayGetBinaries } from "./binary-access.js";
import type { Scalar } from "./memory.js";
import type { Random } from "./random.js";
import type { Slot } from "./slots.js";
import { type CallTarget, listedTool, listedTools } from "./tool-access.js";

export interface GivenBinary {
  /** As the server sees it. */
  path: string;
  binary: Binary;
  /** The user named it. */
  isUsers?: boolean;
  /** Writes it to a new path, for a tool that may change it. Absent where each launch has its own. */
  copy?(): string;
}

/** The making of one call's arguments. */
interface Call {
  random: Random;
}

/** What a file has to be asked about. */
interface Contents {
  names: Record<"function" | "data" | "import", string[]>;
  /** By kind, the commonest to ask about first. */
  addresses: [starts: bigint[], inside: bigint[], data: bigint[], zeros: bigint[]];
}

const CONTAINER_WEIGHTS = { elf: 6, pe: 2, macho: 1, wasm: 1 };
const ADDRESS_WEIGHTS = [5, 1, 1, 1];
const USERS_WEIGHT = 10;
/** Each value of each call asks this, and a schema may be large. */
const takesPath = remembering((tool: Named): boolean => pathKeyOf(tool) !== undefined);

const LENGTHS = [16, 37, 64];
const MOST_NAMES = 12;
/** The other calls get made-up values, so that refusals are seen too. */
const REAL_SHARE = 0.9;
/** A tool that does not speak of binaries may want another kind of file, so after this many it gets those too. */
const TRIES_WITH_BINARIES = 3;

export class GivenBinaries {
  /** The tool that opens a file for the others to answer about. */
  readonly opener?: string;
  private opened?: GivenBinary;
  private readonly canRunFiles: boolean;
  private readonly chosen = new WeakMap<Call, GivenBinary>();
  private readonly contents = new Map<GivenBinary, Contents>();
  private readonly tries = new Map<string, number>();
  private readonly answered = new Set<string>();

  constructor(
    private readonly target: CallTarget,
    readonly files: GivenBinary[],
  ) {
    const tools = listedTools(target);
    this.canRunFiles = tools.some(runsItsFile);
    const openers = tools.filter(
      (tool) => guessToolRole(tool).value === "open" && this.mayGet(tool) && takesPath(tool),
    );
    this.opener = (openers.find((tool) => guessToolRole(tool).sure !== "unsure") ?? openers[0])?.name;
  }

  /** A value for a slot that is about a binary. All the values of one call are about the same file. */
  valueFor(slot: Slot, call: Call): Scalar | undefined {
    const tool = listedTool(slot.tool, this.target);
    if (!tool || runsItsFile(tool)) return undefined;
    const isRanged = guessRangeQuestion(tool).value !== undefined;
    const shape = { ...slot.shape, description: slot.description };
    const role = guessArgumentRole(slot.key, shape, { isRanged, hasOpener: this.opener !== undefined }).value;
    if (role === "path") return this.pathFor(tool, slot, call);
    if (this.answered.has(tool.name) && !call.random.chance(REAL_SHARE)) return undefined;
    const file = takesPath(tool) ? this.fileFor(tool, call) : (this.opened ?? this.files[0]);
    if (!file) return undefined;
    const { random } = call;
    const { names, addresses } = this.contentsOf(file);
    const kinds = addresses.filter(({ length }) => length > 0);
    const address = random.pick(random.pick(kinds, (kind) => ADDRESS_WEIGHTS[addresses.indexOf(kind)] ?? 1) ?? []);
    const spelt = (value: bigint | number | undefined): Scalar | undefined =>
      value === undefined ? undefined : isNumeric(slot.shape) ? Number(value) : hex(value);
    // To a tool that renames, a bare `name` is the new one.
    const isSymbol = role === "symbol" && (slot.key !== "name" || guessToolRole(tool).value === "ask");
    if (isSymbol || (role === "location" && random.chance(0.5))) return random.pick(names[guessSymbolKind(tool).value]);
    if (role === "section")
      return random.pick(
        file.binary.sections.filter(({ loaded }) => loaded),
        ({ executable }) => (executable ? 8 : 1),
      )?.name;
    if (role === "length" && isRanged) return isNumeric(slot.shape) ? random.pick(LENGTHS) : `${random.pick(LENGTHS)}`;
    if (address === undefined) return undefined;
    if (role === "address" || role === "location") return spelt(address);
    if (role === "rva") return spelt(address - file.binary.imageBase);
    if (role === "offset" && !slot.siblings.some((key) => /section|addr/i.test(key)))
      return spelt(offsetAt(file.binary, address));
    return takesMachineCode(slot.key)
      ? bytesAt(file.binary, addresses[0][0] ?? address, 32).toString("hex")
      : undefined;
  }

  /** Whether arguments name a file that their tool must not get. A reply can pass a path on to any tool. */
  forbids(tool: Named, args: JsonObject): boolean {
    const text = JSON.stringify(args);
    const listed = listedTool(tool.name, this.target) ?? tool;
    return this.files.some(
      (file) => text.includes(JSON.stringify(file.path).slice(1, -1)) && !this.mayGetInPlace(listed, file),
    );
  }

  /** Takes note of a call that worked. */
  learn({ tool, args }: ToolCall): void {
    const file = this.files.find(({ path }) => Object.values(args).includes(path));
    if (tool === this.opener && file) this.opened = file;
    const listed = listedTool(tool, this.target);
    if (file || (listed && !takesPath(listed))) this.answered.add(tool);
  }

  private pathFor(tool: Named, slot: Slot, call: Call): string | undefined {
    const tries = this.tries.get(tool.name) ?? 0;
    this.tries.set(tool.name, tries + 1);
    const saysSo = speaksOfBinaries([{ ...tool, description: `${tool.description ?? ""} ${slot.description}` }]);
    const writes = guessToolRole(tool).value === undefined;
    const share = this.answered.has(tool.name) ? REAL_SHARE : saysSo || tries < TRIES_WITH_BINARIES ? 1 : 0.5;
    if ((writes && !saysSo) || !call.random.chance(saysSo ? 1 : share)) return undefined;
    const file = this.fileFor(tool, call);
    return file && (this.mayGetInPlace(tool, file) ? file.path : file.copy?.());
  }

  private fileFor(tool: Named, call: Call): GivenBinary | undefined {
    if (!this.mayGet(tool)) return undefined;
    const isFirst = (this.tries.get(tool.name) ?? 0) <= 1;
    const weight = ({ binary, isUsers }: GivenBinary): number =>
      (isUsers ? USERS_WEIGHT : CONTAINER_WEIGHTS[binary.container]) *
      (isForOtherFiles(tool, binary.container) ? 0.02 : 1);
    const usable = this.files.filter((file) => !file.isUsers || this.mayGetInPlace(tool, file));
    const [likeliest] = usable.toSorted((one, other) => weight(other) - weight(one));
    const file = this.chosen.get(call) ?? (isFirst ? likeliest : call.random.pick(usable, weight));
    if (file) this.chosen.set(call, file);
    return file;
  }

  private mayGet(tool: Named): boolean {
    return mayGetBinaries(tool, this.target) && !runsItsFile(tool);
  }

  /** Once the user's file is open, a tool that takes no path could run it. */
  private mayGetInPlace(tool: Named, { isUsers, copy }: GivenBinary): boolean {
    const role = guessToolRole(tool).value;
    if (!this.mayGet(tool)) return false;
    if (isUsers) return role === "ask" || (role !== undefined && !this.canRunFiles);
    return role !== undefined || !copy;
  }

  private contentsOf(file: GivenBinary): Contents {
    const contents = this.contents.get(file) ?? contentsOf(file.binary);
    this.contents.set(file, contents);
    return contents;
  }
}

/** The first argument that is, or holds, the path of a file to read. */
export function pathKeyOf({ inputSchema }: Named): string | undefined {
  const root: JsonObject = Object(inputSchema);
  const isPath = ([key, schema]: [string, unknown], depth = 0): boolean => {
    const [shape = {}] = shapesOf(schema, root);
    if (depth === 0 && Object.entries(propertiesOf(shape)).some((inner) => isPath(inner, 1))) return true;
    return guessArgumentRole(key, shape, { isRanged: false, hasOpener: false }).value === "path";
  };
  return Object.entries(propertiesOf(root)).find((property) => isPath(property))?.[0];
}

function contentsOf(binary: Binary): Contents {
  if (binary.container === "wasm")
    return { names: { function: [], data: [], import: [] }, addresses: [[], [], [], []] };
  const some = <Row>(rows: Row[]): Row[] =>
    rows.filter((_, index) => index % Math.ceil(rows.length / MOST_NAMES) === 0);
  const functions = some(
    binary.codeSymbols().filter(({ address, size }) => codeHolding(binary, address) && size !== 0),
  );
  const variables = some(binary.exports().filter(({ address }) => address && !codeHolding(binary, address)));
  const stored = binary.sections.filter(({ loaded, writable, fileSize }) => loaded && writable && fileSize > 0);
  const secondInstruction = (address: bigint): bigint[] => {
    const code = canDecode(binary.machine) ? decode(binary.machine, bytesAt(binary, address, 32), address) : [];
    return code.slice(1, 2).map((instruction) => instruction.address);
  };
  const namesOf = (rows: { name: string | null }[]): string[] => rows.flatMap(({ name }) => name ?? []);
  return {
    names: { function: namesOf(functions), data: namesOf(variables), import: namesOf(some(binary.imports())) },
    addresses: [
      functions.map(({ address }) => address),
      functions.flatMap(({ address }) => secondInstruction(address)),
      [...variables, ...stored].flatMap(({ address }) => address ?? []),
      zeroFilled(binary).map(({ address, size }) => address + BigInt(size >> 1)),
    ],
  };
}
