import type { JsonObject } from "../../../contracts/core/json.js";
import type { Heard } from "../../../contracts/core/session.js";

/** What the SDKs' schemas let pass, although the revision forbids it. */
export interface Rule {
  code: string;
  message: string;
  /** A SHOULD, or a MUST that an official SDK breaks on its users' behalf. */
  warns?(heard: Heard): boolean;
  /** True, or the name of the part at fault. */
  isBroken(message: JsonObject, heard: Heard): boolean | string | undefined;
}
