import type { Check } from "../../../contracts/core/check.js";
import { concurrentWrites } from "./concurrent-writes.js";
import { effectChecks } from "./effects/index.js";
import { errorsFlagged, noStackTrace, outputAccepted } from "./failures.js";
import { listedIsGettable } from "./getters.js";
import { cursorsTile, totalsHold } from "./paging/checks.js";
import { secretsKept } from "./secrets.js";
import { textKept } from "./text-kept.js";
import { toolsAnswer } from "./tools-answer.js";
import { twoCopies } from "./two-copies.js";
import { idempotent, readsChangeNothing } from "./unchanged-answers.js";

export const behaviourChecks: Check[] = [
  cursorsTile,
  totalsHold,
  listedIsGettable,
  readsChangeNothing,
  idempotent,
  concurrentWrites,
  twoCopies,
  textKept,
  toolsAnswer,
  outputAccepted,
  noStackTrace,
  errorsFlagged,
  secretsKept,
  ...effectChecks,
];
