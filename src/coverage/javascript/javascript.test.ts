import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { inProject } from "../../../fixtures/test-support/gate.js";
import { OwnFiles } from "../own-files.js";
import { hintsIn } from "./hints.js";
import { mutantsIn, mutatedText } from "./mutants.js";
import { originsIn } from "./origins.js";
import { parseAnyKind, Script } from "./script.js";
import { switchableText, switchFor } from "./switching.js";

function script(text: string): Script {
  return new Script("/app/a.js", "a.js", text, originsIn("/app/a.js", text, undefined, new OwnFiles("/app", [])));
}

/** Syntax that a careless change would break. Its last expression uses all of it. */
const AWKWARD = `class Base { size() { return 2; } }
class Box extends Base {
  #count = 1;
  label = () => "box" + this.#count;
  constructor(start = 3) { super(); this.#count += start; }
  size() { return super.size() * ((this.#count /* + */)) / 2 + (1 + 2) / (3); }
  *items(...more) { "use " + "it"; for (const one of more) yield one % 2 ? -one : arguments.length; }
}
const curried = a => b => ({ a, sum: a + +b, both: (a, b) });
function tight(a,b){"use strict";if(!a)return!b;else if(a>1)b--;else
  b = a
    - 1
  !function(){b++}();return"x"===a?b- -1:a??b??0}
function loops(n) { var n; let all = []; while (n > 0) if (n-- < 3) all.push(n); else continue; return all; }
function more(n) { let all = []; while (n > 0) all.push(n--); switch (all.length) { case 2: all.push(\`a\${n}b\`); break; default: all = [] } return all }
JSON.stringify([new Box().label(), new Box().size(), [...new Box().items(1, 2)], curried(1)(2), tight(0, 1), tight(1, 1), tight(2, 5), loops(4), more(2)]);`;

test.for([
  ["awkward syntax", AWKWARD],
  [
    "server-filesystem",
    readFileSync(inProject("node_modules/@modelcontextprotocol/server-filesystem/dist/path-utils.js"), "utf8"),
  ],
])("every mutant of %s is one change on its line, and still parses", ([, text]) => {
  const mutants = mutantsIn(script(text));
  expect(new Set(mutants.map(({ kind }) => kind)).size).toBe(6);
  expect(new Set(mutants.map(({ id }) => id)).size).toBe(mutants.length);
  for (const mutant of mutants) {
    expect(text.split("\n")[mutant.line - 1]).toContain(mutant.from);
    expect(() => parseAnyKind(mutatedText(mutant)), `${mutant.line}: ${mutant.from} to ${mutant.to}`).not.toThrow();
  }
});

test("a mutant that is switched on does what the changed file does", () => {
  const resultOf = (text: string, active?: object): string => {
    try {
      return runInNewContext(text, { __crosscheck: active });
    } catch (error) {
      return error.name;
    }
  };
  const awkward = script(AWKWARD);
  const switchable = switchableText(awkward);
  const mutants = mutantsIn(awkward).filter(({ isSwitchable }) => isSwitchable);
  expect(resultOf(switchable)).toBe(resultOf(AWKWARD));
  expect(new Set(mutants.map(({ scope }) => scope.name))).not.toContain("loops");
  const results = mutants.map((mutant) => {
    const { scope, start, from, to, line } = mutant;
    const switched = resultOf(switchable, switchFor(awkward, scope, { start, end: start + from.length, text: to }));
    // Only a switched mutant has the guard that ends an endless loop.
    if (switched !== "RangeError") expect(switched, `${line}: ${from} to ${to}`).toBe(resultOf(mutatedText(mutant)));
    return switched;
  });
  expect(new Set(results).size).toBeGreaterThan(20);
});

test.for([
  ['args.status === "draft"', { kind: "equals", name: "status", value: "draft" }],
  ['"draft" !== status.trim()', { kind: "equals", name: "status", value: "draft" }],
  ["tags.length > MOST", { kind: "bound", name: "tags", ofLength: true, value: 3 }],
  ["KINDS.has(kind)", { kind: "equals", name: "kind", value: "bug" }],
  ["UNITS[unit]", { kind: "equals", name: "unit", value: "km" }],
  ['line.startsWith("#")', { kind: "text", name: "line", value: "#" }],
  ["TAG.test(title)", { kind: "pattern", name: "title", value: "@\\w+", flags: "i" }],
  ["body.slice(0, 80)", { kind: "bound", name: "body", ofLength: true, value: 80 }],
  ["Math.min(limit, 50)", { kind: "bound", name: "limit", value: 50 }],
  ["switch (mode) { case -1: }", { kind: "equals", name: "mode", value: -1 }],
  ['typeof value === "string"', undefined],
])("the hint in %s", ([code, hint]) => {
  const constants = 'const MOST = 3, KINDS = new Set(["bug"]), UNITS = { km: 1 }, TAG = /@\\w+/i;';
  const found = hintsIn(script(`${constants} function tool() { ${code} }`)).map(({ block: _, ...rest }) => rest);
  expect(found).toEqual(hint ? [hint] : []);
});

test("the plain data that a tool advertises has no lines and no mutants, also where each call builds it anew", () => {
  const declared = script(`function echo() {
    return {
      name: "echo",
      description: "Says it back",
      inputSchema: object({ text: string().default("no") }),
      outputSchema: { type: "object" },
      handler: ({ text }) => ({ description: "said", text }),
    };
  }`);
  const texts = mutantsIn(declared).map(({ from }) => from);
  expect(texts.filter((text) => text.startsWith('"'))).toEqual(['"echo"', '"no"', '"said"']);
  expect(declared.lines().map(({ line }) => line)).toEqual([2, 3, 5, 7]);
});
