import type { Context } from "../../contracts/core/context.js";
import { judgeEach, type Outcome } from "../../contracts/core/outcome.js";
import type { Era } from "../../contracts/core/session.js";

export function inEachEra(context: Context, judge: (era: Era, subject: string) => Promise<Outcome>): Promise<Outcome> {
  return judgeEach(context.server.eras, (era) => `${era} era`, judge);
}
