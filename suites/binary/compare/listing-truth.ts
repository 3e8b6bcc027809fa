import { excerpt } from "../../../contracts/core/json.js";
import { judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { ElfFile } from "../../../oracles/elf/index.js";
import { judgeListing, type ListingFailureKind, type ListingSource } from "../../../oracles/listing/index.js";
import { whyNotSelectable } from "../inputs/skip-reasons.js";

const ADVICE: Partial<Record<ListingFailureKind, string>> = {
  "no-bytes": "Ask for raw bytes: use `disassemble /r` in GDB, and leave out objdump's --no-show-raw-insn.",
};

/** Judges a listing by the file's bytes. Throws a `Skip` where binutils itself could give no true one. */
export function judgeDisassembly(subject: string, listing: ListingSource, elf: ElfFile, symbol: string): Outcome {
  const verdict = judgeListing(listing, elf, symbol);
  const { message } = verdict;
  if (verdict.status === "no-range") throw new Skip(message);
  if (verdict.status === "match") return judged(verdict.bytesCompared);
  if (verdict.status === "overrun")
    return judged(verdict.bytesCompared, { code: "listing-overruns", subject, message, severity: "warn" });
  const { kind, expected, extent } = verdict;
  const reason = (kind === "empty" || kind === "misplaced") && whyNotSelectable(elf, symbol);
  if (reason) throw new Skip(`the listing does not show it, and ${reason}`);
  const actual = kind === "empty" && typeof listing === "string" ? excerpt(listing.trim()) : verdict.actual;
  return judged(0, {
    code: `listing-${kind}`,
    subject,
    signature: extent,
    message,
    expected,
    actual,
    advice: ADVICE[kind],
  });
}
