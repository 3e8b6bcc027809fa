import picomatch from "picomatch";
import { bounded } from "../../contracts/core/bounded.js";
import { excerpt } from "../../contracts/core/json.js";
import { LIMITS } from "../../contracts/core/limits.js";
import { LATE } from "../../contracts/core/time.js";
import { UsageError } from "../usage-error.js";

/** What picomatch takes for the parts of a path, the end of a line or a quotation. In a name they mean nothing. */
const SPECIAL = /[/"\n\r\u2028\u2029]|^\.(?=\.?$)/g;
const PRIVATE_USE = 0xe000;
/** Each `*` multiplies the time by the length of the name. A time limit starts a thread, so short names go without. */
const SHORT_NAME = 64;

function ordinary(text: string): string {
  return text.replace(SPECIAL, (character) => String.fromCharCode(PRIVATE_USE + (character.charCodeAt(0) & 0xff)));
}

/** Names are not paths, so `*` and `?` match any character. */
export function matcher(globs: string[] = []): (name: string) => boolean {
  const matches = picomatch(globs.filter(Boolean).map(ordinary), { bash: true, dot: true });
  return (name) => {
    if (name.length <= SHORT_NAME) return name ? matches(ordinary(name)) : globs.includes("*");
    const verdict = globs.length > 0 && bounded(LIMITS.validationMs, () => matches(ordinary(name)));
    if (verdict !== LATE) return verdict;
    throw new UsageError(`matching ${globs.join(", ")} against "${excerpt(name, 40)}" takes too long. Use fewer *.`);
  };
}
