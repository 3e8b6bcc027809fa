import type { Question } from "../../../contracts/binary/binding.js";
import type { DescribedCall, DescribedQuestion } from "../../../contracts/binary/description.js";
import type { ServerFault } from "../../../contracts/core/outcome.js";
import type { ToolReply } from "../../../contracts/core/session.js";
import type { BinaryInput } from "../inputs/inputs.js";
import type { Signature } from "./arguments.js";

/** One tool, asked about one file. A tool that is about a function is asked about the first of the file's `symbols`. */
export interface Attempt {
  signature: Signature;
  call: DescribedCall;
  input: BinaryInput;
  /** A reply for each page. None if there is a `fault`. */
  replies: ToolReply[];
  /** The last page says that rows were left out. */
  isCut?: boolean;
  /** A refusal, a crash or a hang. */
  fault?: ServerFault;
}

/** The answered attempts of one call, about files of one container. */
export type Samples = [Attempt, ...Attempt[]];

/** What some samples show their tool to answer. */
export interface Inferred {
  question: Question;
  described: DescribedQuestion;
}

export function describedBy([{ call, input }]: Samples, more: Partial<DescribedQuestion>): DescribedQuestion {
  const given = Object.entries(more).filter(([, value]) => value !== undefined);
  return { ...call, ...Object.fromEntries(given), containers: [input.container] };
}
