import { firstDifference, isObject, parseJson } from "../../../contracts/core/json.js";
import { textBlocks } from "../../../contracts/core/tool-reply.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { tampered } from "../../kit/faults/tamper.js";
import { staleDigest } from "../records/bundle.js";
import { fromWhereTheyPart, recordDifference } from "../records/record-difference.js";
import { withRecords } from "../tasks/whole-tasks.js";
import { judgeRecords } from "./samples.js";

export const idsRecomputed = defineReaCheck({
  id: "evidence.ids-recomputed",
  claim: "A record's id, and a view's digests, are those that its own content gives.",
  source: upstream("src/domain/evidence.ts"),
  needs: ["evidence"],
  counts: "records",
  run: (context) =>
    judgeRecords(context, ({ record }) => {
      const wrong = staleDigest(context.binding.evidence, record);
      return (
        wrong && {
          code: "stale-digest",
          signature: wrong.name,
          message: `its ${wrong.name} is not that of its content`,
          expected: wrong.computed,
          actual: wrong.stated,
        }
      );
    }),
  controls: [tampered("stale-id"), tampered("stale-view-digest")],
});

export const textEqualsStructured = defineReaCheck({
  id: "evidence.text-equals-structured",
  claim: "A record comes as one text block, whose JSON is the structured value.",
  source: upstream("src/server/ToolResultDelivery.ts"),
  needs: ["evidence"],
  counts: "records",
  run: (context) =>
    judgeRecords(context, ({ reply }) => {
      const { length } = textBlocks(reply.result);
      if (length !== 1)
        return {
          code: "not-one-text-block",
          message: `it comes with ${length} text blocks`,
          expected: 1,
          actual: length,
        };
      const json = parseJson(reply.text);
      if (json === undefined) return { code: "text-not-json", message: "its text is not JSON" };
      const difference = firstDifference(reply.structured, json);
      const message = `its text differs from its structured value at ${difference?.pointer || "the root"}`;
      return difference && { code: "text-differs", message, ...fromWhereTheyPart(difference) };
    }),
  controls: [
    rewriteToolResult("text-lacks-a-field", (result) => {
      if (!isObject(result.structuredContent)) return false;
      const text = JSON.stringify(Object.fromEntries(Object.entries(result.structuredContent).slice(1)));
      result.content = [{ type: "text", text }];
      return true;
    }),
  ],
});

export const provenance = defineReaCheck({
  id: "evidence.provenance",
  claim: "A record names the tool that made it and the file that it is about, and its reply marks it as untrusted.",
  source: upstream("src/domain/evidence.ts", "src/server/ToolResultDelivery.ts"),
  needs: ["evidence"],
  counts: "records",
  run: (context) =>
    judgeRecords(context, (answer) => {
      const { evidence, records } = withRecords(context.binding);
      const { tool, expectedTool, marked } = evidence.originOf(answer.producer, answer);
      const listedTool = context.settings.names.tool(expectedTool);
      if (!marked)
        return {
          code: "not-marked-untrusted",
          message: "its reply does not mark the content as untrusted, from the analysed file",
        };
      if (tool !== expectedTool && tool !== listedTool)
        return {
          code: "wrong-operation",
          message: "it names another tool than the one that makes it",
          expected: listedTool,
          actual: tool,
        };
      const actual = records.subjectOf(answer.record);
      const message = "its subject's digest is not that of the file that was asked about";
      return actual !== answer.sha256 && { code: "wrong-subject", message, expected: answer.sha256, actual };
    }),
  controls: [tampered("no-provenance"), tampered("wrong-subject")],
});

export const recordShape = defineReaCheck({
  id: "evidence.record-shape",
  claim: "A record has every field of the contract, with its type, and no other.",
  source: upstream("src/domain/evidence.ts"),
  needs: ["evidence"],
  counts: "records",
  async run(context) {
    const schemas = await context.binding.evidence.schemas();
    return judgeRecords(context, ({ producer, record }) => {
      const violation = validatorFor(schemas[record.parentId ? "view" : producer], producer)(record.json);
      return (
        violation && {
          code: "wrong-shape",
          signature: `${violation.pointer} ${violation.message}`,
          message: `${violation.pointer || "it"} ${violation.message}`,
        }
      );
    });
  },
  controls: [tampered("missing-field")],
});

export const defaultIsComplete = defineReaCheck({
  id: "evidence.default-is-complete",
  claim:
    "A call that names no detail gets a small record complete, with a native tool's raw result beside the normalized one.",
  source: upstream("src/gdb/GdbSessionManager.ts", "src/application/reverse/ReverseEngineeringService.ts"),
  needs: ["evidence"],
  counts: "records",
  run: (context) =>
    judgeRecords(
      context,
      ({ producer, question, record }, { answers }) => {
        if (record.parentId) return { code: "not-complete", message: "a call that names no detail got a view" };
        const { normalized, raw } = context.binding.evidence.copiesIn(record);
        if ((producer === "objdump" || producer === "gdb") && firstDifference(normalized, raw))
          return { code: "raw-copy-differs", message: "its raw result is not the same as its normalized one" };
        // No two of GDB's records are equal: each holds its command's token.
        const complete =
          producer !== "gdb" && answers.find((other) => other.question === question && other.asked === "complete");
        return complete && recordDifference(complete.record, record, 'without "complete"');
      },
      ({ asked }) => asked === "default",
    ),
  controls: [tampered("default-loses-raw-copy")],
});
