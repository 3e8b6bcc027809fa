import type { Control } from "../../../contracts/core/check.js";
import { at, isObject, pathOf } from "../../../contracts/core/json.js";
import { callIn } from "../../../contracts/core/session.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { isPagingName } from "../../../engine/guess/paging.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { rewriteReply, turnIntoSuccess } from "./on-the-wire.js";

export interface BrokenConstraint {
  keyword: string;
  value: unknown;
  isPaging: boolean;
}

/** A server that overlooks one kind of broken constraint. Only the reply changes: the real server still refuses the call. */
export function acceptsWhen(name: string, overlooked: (broken: BrokenConstraint) => boolean): Control {
  return rewriteReply(name, "tools/call", (reply, request, wire) => {
    const { tool, args } = callIn(request);
    const schema = listedTool(tool, wire)?.inputSchema;
    const violation = isObject(schema) && validatorFor(schema, tool)(args);
    if (!violation) return false;
    const path = pathOf(violation.pointer);
    const broken = { keyword: violation.keyword, value: at(args, ...path), isPaging: isPagingName(path.at(-1) ?? "") };
    return overlooked(broken) && turnIntoSuccess(reply) && tool;
  });
}
