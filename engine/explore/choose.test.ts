import { expect, test } from "vitest";
import {
  chooseByFeatures,
  stepsWithSetupIn,
  withFewerLaunches,
  withLooseStepsJoined,
  withoutRepeatedSteps,
} from "./choose.js";
import { differsFromBoth } from "./comparable.js";
import { sequencesOf } from "./describe.js";
import { shortened } from "./shorten.js";

/** A step whose label is its answer and, unless `args` says otherwise, its only argument. */
function step(tool, label, features = [], { args = { label }, ...more } = {}) {
  const isWrite = !tool.startsWith("get");
  const made = { step: { call: tool, args }, call: { tool, args }, subject: tool, answer: label, features };
  const usual = { outcome: "answered", isWrite, changesState: isWrite, showsWrite: false };
  return { ...made, ...usual, savers: [], files: [], ran: new Map(), label, ...more };
}

const choose = (episodes, budget = {}) =>
  chooseByFeatures(stepsWithSetupIn(episodes), { mostSteps: 100, stepsForMinor: 2, ...budget });
const labelsOf = (groups) => groups.map(({ steps }) => steps.map(({ label }) => label).join(" "));

test("a feature is shown by the step that needs the least setup, and a read that shows nothing new goes", () => {
  const long = [step("add", "a1"), step("add", "a2"), step("get", "late", ["found"])];
  const short = [step("add", "a3"), step("get", "dull"), step("get", "early", ["found"])];
  expect(labelsOf(choose([long, short]))).toEqual(["a3 early"]);
});

test("a write is kept where a read showed it, with the step that saves its id", () => {
  const list = step("get_all", "list");
  const unseen = [step("edit", "unseen", ["edited"])];
  const seen = [
    list,
    step("edit", "seen", ["edited"], { savers: [list] }),
    step("get_all", "back", [], { showsWrite: true }),
  ];
  expect(labelsOf(choose([unseen, seen]))).toContain("list seen back");
});

test("a tool that only ever refused is left out, and every other is in whatever the budget", () => {
  const episode = [
    step("get_a", "a", ["a"]),
    step("get_b", "b", ["b"]),
    step("get_c", "c", ["c"], { outcome: "refused" }),
  ];
  expect(labelsOf(choose([episode], { mostSteps: 0 }))).toEqual(["a", "b"]);
  expect(labelsOf(choose([episode]))).toEqual(["a", "b"]);
});

test("another kind of value is not worth a long setup", () => {
  const first = [step("get", "one", ["main"])];
  const cheap = [step("get", "two", ["value 2"])];
  const costly = [step("add", "a1"), step("add", "a2"), step("get", "three", ["value 3"])];
  expect(labelsOf(withLooseStepsJoined(choose([first, cheap, costly])))).toEqual(["one two"]);
});

test("on real data no write is made twice, and where launches cost, few groups need one", () => {
  const reads = ["x", "y", "z"].map((name) => step(`get_${name}`, name, [name]));
  const groups = choose([
    [step("add", "a"), ...reads],
    [step("add", "b"), step("get_x", "x2", ["x2"]), step("get_y", "y2", ["y2"])],
  ]);
  expect(labelsOf(withoutRepeatedSteps(groups)).sort()).toEqual(["a x y z", "b x2 y2"]);
  const fewer = withFewerLaunches(groups, { most: 2, keepsSubjects: true }, () => false);
  expect(fewer.map(({ subject }) => subject).sort()).toEqual(["get_x", "get_y", "get_z"]);
  expect(new Set(labelsOf(fewer).join(" ").split(" ")).size).toBe(7);
  const fewest = withFewerLaunches(groups, { most: 2, keepsSubjects: false }, () => false);
  expect(labelsOf(fewest).sort()).toEqual(["a x y z", "b x2 y2"]);
});

test("a group loses the setup that its answers do not depend on, but not what its write acts on", async () => {
  // `get` names the things whose label starts with "kept".
  const fresh = async () => {
    const things = new Set();
    const answer = ({ call, args }) => {
      if (call !== "get") things[call](args.label);
      return {
        refused: false,
        text: "",
        value: call === "get" ? [...things].filter((one) => one.startsWith("kept")) : "ok",
      };
    };
    return {
      variables: new Map(),
      release() {},
      session: {},
      play: async (one) => [{ step: one, answer: answer(one) }],
    };
  };
  const said = (value) => ({ answer: JSON.stringify([[], null, value]) });
  const episode = [
    ...["noise", "kept", "gone", "more noise"].map((label) => step("add", label)),
    step("delete", "delete", ["deleted"], { args: { label: "gone" }, ...said("ok") }),
    step("get", "get", [], { showsWrite: true, ...said(["kept"]) }),
  ];
  const [group] = choose([episode]);
  expect(labelsOf([await shortened(group, { fresh })])).toEqual(["kept gone delete get"]);
});

test("a name says what came before and what was given, and no two are the same", () => {
  const inputSchema = { properties: { text: {}, dryRun: {}, mode: { enum: ["fast"] } }, required: ["text"] };
  const edit = (label, args, more) => [step("write", "w"), step("edit", label, [label], { args, ...more })];
  const groups = choose([
    edit("a", { text: "a", dryRun: true, mode: "fast" }),
    edit("b", { text: "b" }),
    edit("c", { text: "$& private" }),
    edit("d", { text: "d" }),
    edit("e", {}, { flaw: "without text", outcome: "refused" }),
  ]);
  expect(sequencesOf(groups, new Map([["edit", { tool: { inputSchema } }]])).map(({ shows }) => shows)).toEqual([
    "after write, with dryRun and mode fast",
    "after write",
    "after write, with dollar signs in text",
    "after write, case 2",
    "after write, refused without text",
  ]);
});

test.each([
  ["id x9 total 3", false],
  ["id x9 total 4", true],
  ["id x9 total 3 more", true],
])("beside two sound answers with different ids, %j differs: %s", (text, differs) => {
  expect(differsFromBoth(text, "id a1 total 3", "id b2 total 3")).toBe(differs);
});

test("steps that are joined from several episodes save nothing, since their names may clash", () => {
  const saving = (label) => [
    step("get", label, [label], { step: { call: "get", args: { label }, save: { id_1: "" } } }),
  ];
  const [{ steps }] = withLooseStepsJoined(choose([saving("one"), saving("two")]));
  expect(steps.map(({ step }) => step)).toEqual(["one", "two"].map((label) => ({ call: "get", args: { label } })));
});
