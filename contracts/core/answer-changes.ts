/** One way in which a tool's answers differ from its recorded ones. */
export interface AnswerChange {
  /** What kind of change it is, such as `now-refused` or `fewer-items`. */
  code: string;
  /** The change in words, such as "fewer items at /rows". */
  how: string;
  /** A warning is about a step that still passes. */
  severity: "fail" | "warn";
  /** How many steps changed in this way. One step may change in several. */
  count: number;
  /** The simplest of those steps. `before` and `after` hold only the part that changed. */
  example: { scenario: string; step: number; args?: string; before?: string; after?: string };
}

/** How the answers of one tool, prompt or resource have changed, in all recorded scenarios. */
export interface ToolChanges {
  tool: string;
  /** How many of its steps were played, and how many of those changed. */
  played: number;
  changed: number;
  ways: AnswerChange[];
  /** `--update-scenarios` has taken these changes into the scenarios. */
  accepted?: boolean;
}

/** Changes that more often mean a broken tool than a new contract, so that accepting them takes the tool's name. */
export function isBreakage({ code }: AnswerChange): boolean {
  return ["now-refused", "internal-error", "file-lost"].includes(code);
}
