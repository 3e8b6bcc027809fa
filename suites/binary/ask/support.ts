import type { BinaryBinding, Container, Question, Source } from "../../../contracts/binary/binding.js";
import type { OpenedInput } from "../inputs/inputs.js";

/** Undefined where the binding does not take this question about this container. */
export function supportFor(
  { containers, extras = {} }: BinaryBinding,
  question: Question,
  container: Container,
): { extra?: string } | undefined {
  const own = (Array.isArray(containers) ? containers : containers?.[question]) ?? ["elf"];
  if (own.includes(container)) return {};
  const found = Object.entries(extras).find(
    ([, extra]) => extra.question === question && extra.containers.includes(container),
  );
  return found && { extra: found[0] };
}

/** Whether a source is asked about a file. */
export function reads(binding: BinaryBinding, question: Question, source: Source, input: OpenedInput): boolean {
  const { containers, machines, takes, opens } = source;
  // A tool that is never told of a file answers about the one that the server was started on.
  if (takes && !takes.includes("path") && !opens && !input.isFirstNamed) return false;
  if (machines && !input.slices.some(({ machine }) => machines.includes(machine))) return false;
  return containers?.includes(input.container) ?? supportFor(binding, question, input.container) !== undefined;
}

/**
 * What a source is asked. A binding's function may pass its whole question on to a tool, so the other ways to name a
 * place are not enumerable: only a function that names them gets them.
 */
export function questionFor<More>(
  question: Question,
  source: Source,
  input: OpenedInput,
  more: More,
): { path: string; container: Container } & More {
  const shift = input.elf?.type === "shared" ? source.loadAddress : undefined;
  const all = { path: input.path, container: input.container, ...more };
  if (source.tool) return { ...all, shift };
  const own =
    { readBytes: ["address", "length"], disassemblers: ["symbol"], calls: ["symbol"] }[question as string] ?? [];
  for (const key of Object.keys(Object(more)).filter((one) => !own.includes(one)))
    Object.defineProperty(all, key, { enumerable: false });
  return all;
}
