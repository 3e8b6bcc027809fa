// Turns the attempts of a survey into a binding as data.
import type { Description, Question } from "../../../contracts/binary/binding.js";
import type { DescribedQuestion } from "../../../contracts/binary/description.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { LIST_QUESTIONS } from "../compare/lists.js";
import type { Attempt, Inferred, Samples } from "./attempt.js";
import { inferFileInfo } from "./file-info.js";
import { guessListByName, inferLists } from "./lists.js";
import { inferPackages } from "./packages.js";
import { inferRange } from "./ranges.js";

function grouped(attempts: Attempt[], keyOf: (attempt: Attempt) => string): Samples[] {
  return [...groupBy(attempts, keyOf).values()] as Samples[];
}

const isConfirmed = ({ described }: Inferred): boolean => described.guessed !== true;

/** What one tool's attempts show it to answer. */
export function inferFromTool(attempts: Attempt[]): Inferred[] {
  const answered = attempts.filter(({ fault }) => !fault);
  const [first] = answered;
  if (!first) return [];
  const byContainer = grouped(answered, ({ input }) => input.container);
  if (first.signature.isRanged) {
    return byContainer.flatMap((samples) => {
      const found = grouped(samples, ({ call }) => JSON.stringify(call)).flatMap((same) => inferRange(same) ?? []);
      return found.find(isConfirmed) ?? found[0] ?? [];
    });
  }
  const lists = byContainer.map(inferLists);
  const named = lists.flat().filter(({ question }) => question !== "strings");
  const guessed = byContainer.flatMap((samples, index) => {
    if (lists.flat().length === 0) return guessListByName(samples) ?? [];
    const elsewhere = [...groupBy(named, ({ question }) => question).values()].flatMap((same) => same.slice(0, 1));
    const lacking = elsewhere.filter(({ question }) => !lists[index]?.some((own) => own.question === question));
    return lacking.flatMap((like) => guessListByName(samples, like) ?? []);
  });
  return [...lists.flat(), ...guessed, ...inferFileInfo(answered as Samples)];
}

export function inferPackagesFromTool(attempts: Attempt[]): Inferred[] {
  return grouped(
    attempts.filter(({ fault }) => !fault),
    ({ input }) => input.container,
  ).flatMap(inferPackages);
}

/** A list that only its name suggests counts in a container that the server is seen to read. It may be of something else. */
export function describeAll(inferred: Inferred[]): Description {
  const seen = inferred.filter((one) => isConfirmed(one) && one.question !== "strings");
  const read = new Set(seen.flatMap(({ described }) => described.containers ?? []));
  const isDoubtful = (one: Inferred): boolean =>
    !isConfirmed(one) && LIST_QUESTIONS.some((list) => list === one.question);
  const kept = inferred.filter(
    (one) => !isDoubtful(one) || one.described.containers?.some((container) => read.has(container)),
  );
  const entries = [...groupBy(kept, ({ question }) => question)].map(([question, same]): [Question, unknown] => {
    const described = same.map((one) => one.described);
    if (question !== "disassemblers") return [question as Question, merged(described)];
    return [
      question,
      Object.fromEntries([...groupBy(described, ({ tool }) => tool)].map(([tool, own]) => [tool, merged(own)])),
    ];
  });
  return Object.fromEntries(entries);
}

/** Descriptions that differ only in their containers become one. */
function merged(described: DescribedQuestion[]): DescribedQuestion | DescribedQuestion[] {
  const alike = groupBy(described, ({ containers: _containers, ...rest }) => JSON.stringify(rest));
  const all = [...alike.values()].map((same) => ({
    ...(same[0] as DescribedQuestion),
    containers: same.flatMap(({ containers = [] }) => containers),
  }));
  return all.length === 1 && all[0] ? all[0] : all;
}
