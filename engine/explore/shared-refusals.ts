import type { ToolCall } from "../../contracts/core/session.js";
import { guessCause } from "../guess/cause.js";
import { startOf } from "../guess/words.js";

const FEWEST = { tools: 3, repeats: 3 };

/** Finds the tools that never get to their arguments: each time they say what several others say, such as "no provider". */
export class SharedRefusals {
  private readonly toolsByText = new Map<string, Set<string>>();
  private readonly latest = new Map<string, { text: string; repeats: number }>();

  /** `refusal` is absent if the call worked. */
  note({ tool }: ToolCall, refusal?: string): void {
    const cause = refusal && guessCause(refusal).value;
    if (refusal === undefined || cause === "arguments" || cause === "not-found") return void this.latest.delete(tool);
    const text = startOf(refusal).replaceAll(tool, "");
    const last = this.latest.get(tool);
    this.latest.set(tool, { text, repeats: last?.text === text ? last.repeats + 1 : 1 });
    this.toolsByText.set(text, (this.toolsByText.get(text) ?? new Set<string>()).add(tool));
  }

  holdsUp(tool: string): boolean {
    const { text = "", repeats = 0 } = this.latest.get(tool) ?? {};
    return repeats >= FEWEST.repeats && (this.toolsByText.get(text)?.size ?? 0) >= FEWEST.tools;
  }
}
