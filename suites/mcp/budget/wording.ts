import { figure } from "../../../contracts/core/wording.js";
import type { Cost } from "../../../engine/tokens.js";

export function costText({ tokens, bytes }: Cost): string {
  return `about ${figure(tokens)} tokens (${figure(bytes)} bytes)`;
}
