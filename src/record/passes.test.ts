import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { json, refusal, text } from "../../fixtures/test-support/small-server.mjs";
import { masker } from "../report/redact.js";
import { candidateOf, requestsOf, without, withReplays } from "./candidate.js";
import {
  withExpectations,
  withoutFailingSteps,
  withoutPrivateArguments,
  withoutUnansweredTools,
  withoutUnsteadySteps,
} from "./passes.js";
import { withoutProjectListings, withoutProjectSearches } from "./project.js";
import { withConstantsInlined, withTidySaves } from "./saves.js";

const catalog = { tools: [], prompts: [] };

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Each replay is the steps' results in order, and the variables that it ended with. No pass may change what it is given. */
function replayed(steps, ...replays) {
  const replayOf = ([results, variables = {}]) => ({
    played: new Map(
      results.map((result, id) => [
        id,
        { step: steps[id], answer: result && answerOf({ result }), wrong: { problem: "got no answer" } },
      ]),
    ),
    variables: new Map(Object.entries(variables)),
  });
  return frozen(withReplays(candidateOf({ name: "one", recorded: true, steps }), ...replays.map(replayOf)));
}
const idsOf = (candidate) => requestsOf(candidate).map(({ id }) => id);
const [ok, no] = [text("ok"), refusal("no")];

test("a read goes with the steps that use what it saves, and a write ends its scenario", () => {
  const steps = [
    { call: "list_rows", save: { id: "/0" } },
    { call: "get_row", args: { id: "${id}" } },
    { call: "add_row" },
    { call: "get_size" },
  ];
  const candidate = replayed(steps, [[ok, ok, ok, ok]]);
  const lacking = (tool) => without(candidate, catalog, ({ call }) => (call === tool ? "why" : undefined));
  expect([idsOf(lacking("list_rows")), idsOf(lacking("add_row"))]).toEqual([
    [2, 3],
    [0, 1],
  ]);
  expect(lacking("list_rows").leftOut).toEqual([{ subject: "list_rows", reason: "why" }]);
});

test("a step that only some replays refuse or answer is left out, and named", () => {
  const candidate = replayed(
    [{ call: "get_a" }, { call: "get_b" }, { call: "get_c" }],
    [[ok, no, ok]],
    [[no, no, undefined]],
  );
  const steady = withoutUnsteadySteps(candidate, catalog);
  expect(idsOf(steady)).toEqual([1]);
  expect(steady.leftOut.map(({ reason }) => reason)).toEqual(["its answer does not repeat", "a replay got no answer"]);
});

test("errors stay only for a tool that also gave a real answer", () => {
  const steps = [{ call: "get_a" }, { call: "get_a" }, { call: "get_b" }, { call: "get_c" }];
  const [kept] = withoutUnansweredTools([replayed(steps, [[no, ok, no, text("Error: fetch failed")]])], catalog);
  expect(idsOf(kept)).toEqual([0, 1]);
});

test("no step sends a secret or the user's name", () => {
  const steps = ["key sk-0123456789", "by ada", "canada", "IN /HOME/ADA"].map((query) => ({
    call: "search",
    args: { query },
  }));
  const kept = withoutPrivateArguments(replayed(steps, [[ok, ok, ok, ok]]), catalog, masker(["sk-0123456789"]), [
    "ada",
  ]);
  expect(idsOf(kept)).toEqual([2]);
});

const linked = [
  { call: "add_row", save: { id_3: "/id", name_4: "/name", path_5: "/path", token_6: "/token" } },
  { call: "get_row", args: { id: "${id_3}", name: "${name_4}", path: "${path_5}" } },
];
const rowOf = (id, folder) => {
  const row = { id, name: "alpha", path: `${folder}/a.txt`, token: `t${id}` };
  return [[json(row), json({ id })], { folder, id_3: id, name_4: row.name, path_5: row.path, token_6: row.token }];
};
const twoRows = replayed(linked, rowOf("8f3a91bc", "/tmp/one"), rowOf("11aa22bb", "/tmp/two"));

test("a saved value is spelt out if it was constant, and only the saves in use keep a name", () => {
  expect(withTidySaves(withConstantsInlined(twoRows, {})).steps).toEqual([
    { id: 0, call: "add_row", save: { id1: "/id" } },
    { id: 1, call: "get_row", args: { id: "${id1}", name: "alpha", path: "${folder}/a.txt" } },
  ]);
});

test("a later answer is held to what an earlier step saved, and a step that a replay does not meet goes", () => {
  const [expecting] = withExpectations([twoRows], {}).candidates;
  expect(expecting.steps[1].expect).toEqual({ id: "${id_3}" });
  expect(idsOf(withoutFailingSteps(expecting, catalog))).toEqual([0, 1]);
  const [[made], variables] = rowOf("99cc88dd", "/tmp/three");
  const [stray] = replayed(linked, [[made, json({ id: "other" })], variables]).replays;
  expect(idsOf(withoutFailingSteps(withReplays(expecting, stray), catalog))).toEqual([0]);
});

test("no expectation names a value whose save was left out", () => {
  const steps = [{ call: "list_rows", save: { name_1: "/0" } }, { call: "get_row" }];
  const results = [json(["alpha"]), json({ name: "alpha" })];
  const candidate = replayed(steps, [results, { name_1: "alpha" }], [results, { name_1: "alpha" }]);
  const rest = without(candidate, catalog, ({ id }) => (id === 0 ? "why" : undefined));
  expect(withExpectations([rest], {}).candidates[0].steps).toMatchObject([{ expect: { name: "alpha" } }]);
});

test("an answer that changed beside the decoy shows a search of the project, unless one write's race may explain it", () => {
  const context = { settings: { cwd: "/project" }, server: { catalog } };
  const [one, two] = [text("1 hit in /project"), text("2 hits in /project")];
  const scenario = (name, earlier) => ({
    ...replayed([{ call: earlier }, { call: "count_hits" }], [[ok, one]], [[ok, two]], [[ok, two]]),
    name,
  });
  const kept = (...candidates) => withoutProjectSearches(candidates, context).map(idsOf);
  expect(kept(scenario("a", "get_size"))).toEqual([[0]]);
  expect(kept(scenario("a", "move_files"))).toEqual([[0, 1]]);
  expect(kept(scenario("a", "move_files"), scenario("b", "move_files"))).toEqual([[0], [0]]);
  const later = withoutProjectSearches([scenario("b", "move_files")], context, [scenario("a", "get_size")]);
  expect(later.map(idsOf)).toEqual([[0]]);
});

test("a resource that names the project's files is left out, unless it is the page of an app", () => {
  const files = { list: () => ["package.json", "README.md"] };
  const context = { settings: { cwd: "/project" }, server: { catalog }, ports: { files } };
  const names = text("package.json README.md");
  const candidate = replayed([{ read: "ui://shop/page" }, { read: "files://top" }], [[names, names]]);
  expect(idsOf(withoutProjectListings(candidate, "/project/scenarios.json", context))).toEqual([0]);
});
