// Whether a list has to be whole.
import type { DescribedQuestion, Strictness } from "../../../contracts/binary/description.js";
import { sum } from "../../../contracts/core/lists.js";
import type { Named } from "../../../contracts/core/session.js";
import { answerIn } from "../../../engine/binding/answers.js";
import { isCalledWhole } from "../../../engine/binding/calls.js";
import { guessList, mentionsList } from "../../../engine/guess/binary-replies.js";
import { firstSentenceOf, isPlainlyNamed, saysAll, saysItLists, saysSome } from "../../../engine/guess/binary-tools.js";
import { compareList, LIST_QUESTIONS, type ListQuestion } from "../compare/lists.js";
import { isMissing } from "../compare/strictness.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { mayFilter } from "./arguments.js";
import type { Samples } from "./attempt.js";
import { knownName, type NamedList } from "./known-names.js";

/** A list that lacks a larger share is filtered or cut, whatever its tool says. */
const FEW = 0.1;

/** What the names and the schema say. Nothing means that a missing row fails. */
export function missingRuleByWords(samples: Samples, isPlain: boolean): Pick<Strictness, "missing"> {
  const [{ signature }] = samples;
  if (saysSome(signature.tool)) return { missing: "ignore" };
  if (isPlain && !mayFilter(signature)) return {};
  const claimsWhole = saysAll(signature.tool) || samples.some(({ replies }) => replies.slice(-1).some(isCalledWhole));
  return { missing: claimsWhole ? "warn" : "ignore" };
}

/** Whether a tool is there to give this list, and not to give an overview or some of its rows. */
export function isToolOfList(tool: Named, question: ListQuestion): boolean {
  if (LIST_QUESTIONS.some((list) => mentionsList(tool.name, list)))
    return mentionsList(tool.name, question) && isPlainlyNamed(tool);
  return saysItLists(tool) && guessList([firstSentenceOf(tool)]).value === question;
}

/** What the names and the schema say, and what the samples show. */
export function missingRule(
  question: NamedList,
  described: DescribedQuestion,
  samples: Samples,
  isNamed: boolean,
): Pick<Strictness, "missing"> {
  const { tool } = samples[0].signature;
  if (!isNamed || saysSome(tool)) return { missing: "ignore" };
  const rule = missingRuleByWords(samples, isToolOfList(tool, question));

  const seen = samples
    .filter(({ isCut }) => !isCut)
    .map(({ input, replies }) => {
      const rows = answerIn(question, described, replies, input.container) as { name?: unknown }[];
      const lacking = compareList(question, input, rows, { tool: tool.name }).mistakes.filter(
        (one) => isMissing(one) && !one.severity,
      );
      const listed = rows.flatMap(({ name }) => knownName(question, name, input) ?? []);
      return {
        listed: traitsOf(question, input, listed),
        lacking: traitsOf(
          question,
          input,
          lacking.map(({ signature = "" }) => signature),
        ),
      };
    });
  const [listed, lacking] = [seen.flatMap((one) => one.listed), seen.flatMap((one) => one.lacking)];
  const listedTraits = new Set(listed.flat());
  const lacksOnlyKinds = lacking.every((traits) => traits.some((trait) => !listedTraits.has(trait)));
  // A list that was whole each time should stay so, whatever its tool may do.
  if (rule.missing) return lacking.length === 0 && seen.length === samples.length ? { missing: "warn" } : rule;
  if (lacking.length === 0) return {};
  return lacksOnlyKinds || lacking.length > FEW * sum([listed.length, lacking.length]) ? { missing: "warn" } : {};
}

/** For each name, the kinds of row that it is one of. A tool may leave out a whole kind on purpose. */
function traitsOf(question: ListQuestion, { elf, slices: [binary] }: BinaryInput, names: string[]): string[][] {
  const traits = new Map<string, string[]>(
    question === "sections"
      ? binary.sections.map(({ name, loaded, fileSize }) => [name, [`loaded ${loaded}`, `stored ${fileSize > 0}`]])
      : Array.from(elf?.symbols() ?? [], ({ name, type, binding }) => [name, [type, binding]]),
  );
  return names.map((name) => traits.get(name) ?? []);
}
