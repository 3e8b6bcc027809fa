import type { Description } from "../../contracts/binary/binding.js";
import { BINDING_KEYS } from "../../contracts/binding-keys.js";
import type { Contract } from "../../contracts/core/binding.js";
import type { ForkNames } from "../../contracts/core/rename.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import {
  type AnyBinding,
  BUILT_IN_CONTRACTS,
  type WrittenBinding,
  withImpliedPromises,
} from "../../contracts/index.js";
import { compileBinding } from "../../engine/binding/compile.js";
import { UsageError } from "../usage-error.js";

export interface ChosenBinding {
  name?: Contract<AnyBinding>["name"] | "custom";
  /** With every capability, whatever the server has. */
  whole: AnyBinding;
  /** Without what the server lacks or the config drops. */
  binding: AnyBinding;
  /** For each capability that is asked for, its tools that the server does not list. */
  absentTools: Record<string, string[]>;
  /** The capabilities taken out, and why. */
  dropped: Map<string, string>;
  /** The questions that were added to `binding`, since the server's replies show which tool answers them. */
  inferred?: Description;
}

export function chooseBinding(settings: Settings, written: WrittenBinding | undefined, tools: Named[]): ChosenBinding {
  const custom = written && compileBinding<AnyBinding>(written, tools);
  // A binding that only describes tools, as the one that `init` writes does, adds to a built-in one.
  const isOwn = written !== undefined && !isOnlyDescription(written);
  const listed = new Set(tools.map(({ name }) => name));
  const asContractNames = new Set([...listed].map(settings.names.contractTool));
  const contract = BUILT_IN_CONTRACTS.find(({ name, recognises }) =>
    settings.contract ? name === settings.contract : !isOwn && recognises(asContractNames),
  );
  const whole = withForkNames(withImpliedPromises({ ...contract?.binding, ...custom }), settings.names);
  const dropped = droppedByConfig(whole, settings.without);
  const absentTools: Record<string, string[]> = {};
  for (const [capability, names] of Object.entries(whole.tools ?? {})) {
    if (dropped.has(capability)) continue;
    const absent = names.filter((name) => !listed.has(name));
    if (absent.length === 0 || !whole.optional?.includes(capability)) absentTools[capability] = absent;
    if (absent.length > 0) dropped.set(capability, `the server has no ${absent.join(", ")}`);
  }
  const binding = withoutCapabilities(whole, dropped);
  const cheap = binding.cheapCalls?.valid.tool;
  if (cheap !== undefined && (!listed.has(cheap) || settings.isDenied(cheap))) delete binding.cheapCalls;
  return { name: contract?.name ?? (custom && "custom"), whole, binding, absentTools, dropped };
}

function isOnlyDescription(written: WrittenBinding): boolean {
  const { disassemblers = {}, open: _open, close: _close, loadAddress: _loadAddress, ...rest } = written;
  const questions = [...Object.values(rest), ...Object.values(disassemblers)];
  const areQuestions = Object.keys(rest).every((key) => BINDING_KEYS[key as keyof AnyBinding] === "question");
  return areQuestions && questions.length > 0 && questions.every((given) => typeof given === "object");
}

/** What is written always wins, and what the config drops stays dropped. */
export function withInferred(
  chosen: ChosenBinding,
  found: Description,
  { without }: Settings,
  tools: Named[],
): ChosenBinding {
  const isWanted = ([key]: [string, unknown]): boolean =>
    !chosen.binding[key as keyof AnyBinding] && !without.includes(key);
  const { open, close, loadAddress, ...questions } = found;
  const wanted = Object.entries(questions).filter(isWanted);
  if (wanted.length === 0) return chosen;
  const inferred: Description = {
    ...(open && { open }),
    ...(close && { close }),
    ...(loadAddress && { loadAddress }),
    ...Object.fromEntries(wanted),
  };
  const added = Object.entries(compileBinding<AnyBinding>(inferred, tools, true)).filter(isWanted);
  return { ...chosen, inferred, binding: { ...chosen.binding, ...Object.fromEntries(added) } };
}

/** The tools that a binding lists get the server's names here. Those that its functions call get them in `throughBinding`. */
function withForkNames(binding: AnyBinding, names: ForkNames): AnyBinding {
  const { tools, cheapCalls } = binding;
  const renamed = (call: ToolCall): ToolCall => ({ ...call, tool: names.tool(call.tool) });
  return {
    ...binding,
    tools: tools && Object.fromEntries(Object.entries(tools).map(([name, list]) => [name, list.map(names.tool)])),
    cheapCalls: cheapCalls && {
      valid: renamed(cheapCalls.valid),
      refused: cheapCalls.refused && renamed(cheapCalls.refused),
    },
  };
}

function droppedByConfig(binding: AnyBinding, without: string[]): Map<string, string> {
  const known = [...capabilitiesOf(binding).keys(), ...Object.keys(binding).filter(isGroup)];
  // Any question may be inferred, so any may be dropped.
  const unknown = without.find((name) => !known.includes(name) && !mayBeInferred(name));
  if (unknown !== undefined) {
    throw new UsageError(
      `"without" names ${unknown}, which is no capability of this contract (it has: ${known.join(", ") || "none"})`,
    );
  }
  return new Map(without.map((name) => [name, `the config drops ${name}`]));
}

export function mayBeInferred(key: string): boolean {
  return BINDING_KEYS[key as keyof AnyBinding] === "question" || key === "disassemblers" || key === "resources";
}

function isGroup(key: string): boolean {
  return BINDING_KEYS[key as keyof AnyBinding] === "group";
}

/** Each capability's name, with the keys of the binding that it stands under: `gdb` is a disassembler and a resource. */
export function capabilitiesOf(binding: AnyBinding): Map<string, string[]> {
  const capabilities = new Map<string, string[]>();
  for (const [key, value] of Object.entries(binding)) {
    if (value === undefined || BINDING_KEYS[key as keyof AnyBinding] === "description") continue;
    for (const name of isGroup(key) ? Object.keys(value) : [key]) {
      const under = key === "extras" ? value[name].question : key;
      capabilities.set(name, [...(capabilities.get(name) ?? []), under]);
    }
  }
  return capabilities;
}

function withoutCapabilities(binding: AnyBinding, dropped: Map<string, string>): AnyBinding {
  const kept = (entries: [string, unknown][]): [string, unknown][] =>
    entries.filter(([name, value]) => value !== undefined && !dropped.has(name));
  const entries = kept(Object.entries(binding)).flatMap(([key, value]): [string, unknown][] => {
    if (!isGroup(key)) return [[key, value]];
    const members = kept(Object.entries(value ?? {}));
    return members.length > 0 ? [[key, Object.fromEntries(members)]] : [];
  });
  return Object.fromEntries(entries);
}
