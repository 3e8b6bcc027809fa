import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { validatorFor } from "../../engine/schema/validator.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { compareSummary } from "../../suites/rea/parity/compare-summary.js";
import { evidenceId, viewDigest } from "./evidence-id.js";
import { Reader, recordIn } from "./reading.js";
import { SCHEMAS } from "./schemas.js";
import { views } from "./views.js";

// The figures are from REA's receipt experiments/analysis-efficiency/command-observation-views.json, and the sentences
// that its ids cover are from its source (github.com/morluto/rea, MIT). It measured Debian 12's bash with objdump 2.40.

const path = "/usr/bin/bash";
const sha256 = "55b89ab22bee4792a210f493a53fb066accd5d30b69837c28d98be5ff863efcf";
/** Another Debian 12 build has the same code at the same addresses. */
const SAME_LISTINGS = [sha256, "25c34e130c601c5610c131710ce7fca96248d6e56bf99e39a3c74072a98db158"];
const objdump = (...args: string[]) => execFileSync("objdump", args, { encoding: "utf8" });
const isDebian12 =
  existsSync(path) &&
  SAME_LISTINGS.includes(createHash("sha256").update(readFileSync(path)).digest("hex")) &&
  installed("objdump", "binutils") &&
  / 2\.40\n/.test(objdump("--version"));

const withId = (record) => ({ ...record, evidence_id: evidenceId(record) });

function parentOf(symbol: string) {
  const command_arguments = [`--disassemble=${symbol}`, path];
  const result = {
    ...{ stdout: objdump(...command_arguments), stderr: "", exit_code: 0, signal: null, output_truncated: false },
    ...{ completion_status: "complete", artifact_sha256_after: sha256, artifact_changed: false },
  };
  return withId({
    subject: { name: "bash", digest: { sha256 }, format: "unknown", architecture: null, local_path: path },
    provider: { id: "gnu.objdump", name: "GNU objdump", version: null },
    predicate_type: "rea.reverse-engineering.command-observation",
    operation: "inspect_with_objdump",
    parameters: {
      path,
      operation: "disassemble",
      follow_debug_links: false,
      symbol,
      provider_executable: "objdump",
      command_arguments,
    },
    ...{ raw_result: result, normalized_result: result, confidence: "observed", authority: "shipped-artifact" },
    ...{ analysis_profile: null, environment: null, relationship_coverage: null, evidence_links: [] },
    locations: [{ kind: "artifact-path", path }],
    limitations: [
      "The executable version and supported formats are reported as unknown because no reliable version probe was performed.",
      "A non-zero process exit is preserved as an observed command result.",
      "Disassembly is scoped to the caller-selected symbol using the provider's matching and symbol-boundary semantics; an empty match does not establish artifact-wide absence.",
      "When both are available, pre-run and post-run digests detect artifact changes across the provider call but cannot prove the exact bytes consumed during the call.",
    ],
  });
}

function summaryOf(parent) {
  const link = { parent_evidence_id: parent.evidence_id, view: { kind: "summary" } };
  const limitations = parent.limitations.toSorted();
  const result = {
    ...{ kind: "summary", ...link, parent_operation: parent.operation, parent_digest: parent.evidence_id.slice(3) },
    ...{ source_provider: parent.provider, source_parameters: parent.parameters, source_analysis_profile_digest: null },
    ...{ artifact: { path, sha256 }, summary: parent.normalized_result, limitations },
    coverage: { status: "complete-within-view", examined: 1, total: 1, next_offset: null, exhausted: true },
    unknowns: [
      "This retained command observation does not establish current target state or global analysis coverage.",
    ],
  };
  return withId({
    ...parent,
    provider: { id: "rea-analysis-view", name: "REA analysis view projection", version: "1" },
    ...{ predicate_type: "rea.analysis-view", operation: "inspect_analysis_view", parameters: link, limitations },
    ...{ raw_result: null, confidence: "derived", evidence_links: [parent.evidence_id] },
    normalized_result: { ...result, view_digest: viewDigest(result) },
  });
}

function replyBytes(record) {
  const _meta = { provenance: { untrusted_content: true, source: "analysis_target" } };
  const content = [{ type: "text", text: JSON.stringify(record) }];
  return Buffer.byteLength(JSON.stringify({ content, structuredContent: record, _meta }));
}

describe.runIf(isDebian12).each([
  ["execute_command", /^ev_7283f73d.{48}f695edab$/, 22_467, 15_990],
  ["execute_command_internal", /^ev_60eb1e87.{48}ac67f27d$/, 964_889, 487_219],
])("REA's published records of %s", (symbol, id, completeBytes, summaryBytes) => {
  test("have the id that we compute, and the size of the shapes that we expect", () => {
    const parent = parentOf(symbol);
    expect(parent.evidence_id).toMatch(id);
    expect([replyBytes(parent), replyBytes(summaryOf(parent))]).toEqual([completeBytes, summaryBytes]);
  });

  test("pass the checks of shape and parity", () => {
    const parent = recordIn(new Reader(parentOf(symbol)));
    const summary = recordIn(new Reader(summaryOf(parent.json)));
    expect(validatorFor(SCHEMAS.objdump, "objdump")(parent.json)).toBeUndefined();
    expect(validatorFor(SCHEMAS.view, "view")(summary.json)).toBeUndefined();
    expect(compareSummary(views, "objdump", { parent, summary }, symbol)).toEqual({ compared: 1, findings: [] });
  });
});

test.runIf(isDebian12)("REA's command line printed the record and a line break", () => {
  expect(Buffer.byteLength(`${JSON.stringify(parentOf("execute_command"))}\n`)).toBe(10_871);
});
