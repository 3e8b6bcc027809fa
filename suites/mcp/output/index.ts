import type { Check } from "../../../contracts/core/check.js";
import { errorShape } from "./error-shape.js";
import { jsonText } from "./json-text.js";
import { matchesSchema } from "./matches-schema.js";
import { samplesSucceed } from "./samples-succeed.js";
import { structuredContent } from "./structured-content.js";
import { validCallsAnswered } from "./valid-calls.js";

export const outputChecks: Check[] = [
  validCallsAnswered,
  samplesSucceed,
  matchesSchema,
  structuredContent,
  jsonText,
  errorShape,
];
