import type { Answer } from "../../contracts/core/answer.js";
import { isRateLimit } from "../guess/cause.js";
import type { Player } from "../play/player.js";

/**
 * Ends a server of ours that refuses because we have called it too often, so that the next steps get a new one. Such a
 * refusal says nothing about the call.
 */
export async function endIfRateLimited({ session }: Player, answer: Answer | undefined): Promise<boolean> {
  if (!session.child?.launch.sandbox || !answer?.refused || !isRateLimit(answer.text)) return false;
  await session.close();
  return true;
}
