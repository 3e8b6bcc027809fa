import { forkNames } from "../../contracts/core/rename.js";
import { replacer } from "../../contracts/core/wording.js";
import type { Baseline, KnownFailure } from "./baseline.js";

/** The baseline as it would read had its tools had today's names. */
export function withToolNames(baseline: Baseline, renamedTools: Record<string, string>): Baseline {
  const { catalog, answered, failures } = baseline;
  const [then, now] = [forkNames({ tools: baseline.renamedTools }), forkNames({ tools: renamedTools })];
  const today = (name: string): string => now.tool(then.contractTool(name));
  const inText = replacer(catalog.tools.map(({ name }) => [name, today(name)]));
  return {
    ...baseline,
    renamedTools,
    failures: failures.map((failure) => ({
      ...failure,
      subject: inText(failure.subject),
      signature: failure.signature && inText(failure.signature),
    })),
    answered: answered.map((entry) => ({ ...entry, tool: today(entry.tool) })),
    catalog: { ...catalog, tools: catalog.tools.map((tool) => ({ ...tool, name: today(tool.name) })) },
  };
}

/** What failures are matched by. */
export interface FailureKeys {
  /** The check and the subject. */
  place(failure: KnownFailure): string;
  /** The place, the code and the signature. */
  identity(failure: KnownFailure): string;
}

/** A finding may call a tool by the contract's name or by the fork's. */
export function failureKeys({ renamedTools }: Pick<Baseline, "renamedTools">): FailureKeys {
  const inContractNames = replacer(Object.entries(renamedTools).map(([name, forks]) => [forks, name]));
  const place = ({ check, subject }: KnownFailure): string => `${check} ${inContractNames(subject)}`;
  return {
    place,
    identity: (failure) => [place(failure), failure.code, inContractNames(failure.signature ?? "")].join("\0"),
  };
}
