import { expect, test } from "vitest";
import { bounded } from "../../contracts/core/bounded.js";
import { LATE } from "../../contracts/core/time.js";
import { guessCause, hasStackTrace } from "./cause.js";
import { guessKind, isLocator } from "./field.js";
import { formsIn, unquotedExamplesIn, valuesIn } from "./forms.js";
import { guessPageField, guessPagingRole } from "./paging.js";
import { guessError } from "./reply.js";
import { guessSecretName } from "./secret.js";
import { withoutTimes } from "./times.js";
import { guessIntent } from "./tool.js";

/** A pattern that backtracks needs minutes for a text of this length. The limit is on CPU time. */
const LENGTH = 300_000;
const CPU_MS = 5000;

test.each(["a", "4", " ", "\n", "-", "a, ", "Jan ", " at /", '"', "Error "])(
  "every guess ends on %j repeated",
  (piece) => {
    const text = `${piece.repeat(LENGTH / piece.length)}_!`;
    const guessAll = (): void => {
      for (const guess of [
        guessCause,
        hasStackTrace,
        formsIn,
        unquotedExamplesIn,
        valuesIn,
        guessPageField,
        guessPagingRole,
        guessSecretName,
      ])
        guess(text);
      guessKind(text, { description: text }, text);
      isLocator(text, { description: text });
      guessIntent({ name: text });
      guessError({ refused: false, value: text }, { tool: text, args: { text } });
      guessError({ refused: false, value: { error: text, [text]: { toString: 1 } } });
      withoutTimes(text, "");
    };
    expect(bounded(CPU_MS, guessAll)).not.toBe(LATE);
  },
);
