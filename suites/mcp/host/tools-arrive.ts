import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt } from "../../../contracts/core/json.js";
import { combined, type Finding, judged, judgeEach, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Named } from "../../../contracts/core/session.js";
import { counted, firstFew } from "../../../contracts/core/wording.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { argumentsForRouting } from "./arguments.js";
import { inTheHost, propertyThatBreaks } from "./faults.js";
import { isHiddenFromModels, type Route } from "./routing.js";
import { type Cause, causesOf } from "./shrink.js";
import { eachStarted, THROUGH_A_HOST, type Visit } from "./visits.js";

export const toolsArrive = defineCheck({
  ...THROUGH_A_HOST,
  id: "host.tools-arrive",
  claim: "Every tool reaches the host's model, under a name that routes back to it.",
  source: POLICY,
  counts: "tools",
  run: (context) => eachStarted(context, (visit) => judgeRoutes(visit, context)),
  controls: [
    propertyThatBreaks("tuple-schema", ["codex"], { type: "array", items: [{ type: "number" }, { type: "number" }] }),
    propertyThatBreaks("true-as-a-schema", ["gemini", "opencode"], true),
    inTheHost("name-not-restored", (session, fired) => ({
      async route(calls) {
        const [first, ...others] = await session.route(calls);
        if (!first?.routedTo) return first ? [first, ...others] : [];
        fired("call-misrouted");
        return [{ ...first, routedTo: `${first.routedTo}_` }, ...others];
      },
    })),
  ],
});

async function judgeRoutes(visit: Visit, context: Context): Promise<Outcome> {
  const { host, label, refusal } = visit;
  const routes = visit.routes.filter(({ tool }) => !isHiddenFromModels(tool));
  const dropped = routes.filter(({ offered }) => !offered).map(({ tool }) => tool);
  const allLost = dropped.length === routes.length;
  const causes =
    dropped.length > 0
      ? await causesOf(context, { host, model: visit.model }, dropped, allLost)
      : new Map<Named, Cause>();
  const drops = dropped
    .filter((tool) => !allLost || causes.has(tool))
    .map((tool) => dropOf(`${host} ${tool.name}`, label, causes.get(tool), dropped.length));
  const unexplained = dropped.length > 0 && drops.length === 0;
  const names = firstFew(
    dropped.map(({ name }) => excerpt(name, 60)),
    3,
  );
  const losses = judged(
    dropped.length,
    drops,
    unexplained && {
      code: "all-tools-dropped",
      subject: host,
      message: `${label} gives its model none of the tools (${names})${refusal ? `: ${excerpt(refusal, 300)}` : ""}`,
    },
  );
  const offered = routes.filter((route) => route.offered);
  return combined([
    losses,
    await judgeEach(
      offered,
      ({ tool }) => `${host} ${tool.name}`,
      (route) => judgeCall(route, visit),
    ),
  ]);
}

function dropOf(subject: string, label: string, cause: Cause | undefined, lost: number): Finding {
  const finding = { code: "tool-dropped", subject, signature: cause?.pointer };
  if (!cause)
    return { ...finding, message: `${label} does not give this tool to its model, and no one keyword is the cause` };
  if (cause.pointer === "/name") {
    const message = `${label} does not give this tool to its model, though it does under another name`;
    return {
      ...finding,
      message,
      advice: "Give it a short name that differs from the others in more than punctuation.",
    };
  }
  const effect = cause.losesAll ? `refuses the whole list of ${counted(lost, "tool")}` : "drops this tool";
  return {
    ...finding,
    message: `${label} ${effect}, because ${cause.pointer} is ${cause.value}`,
    advice: cureFor(cause),
  };
}

function cureFor({ pointer, value, losesAll }: Cause): string | undefined {
  if (pointer.endsWith("/items") && value.startsWith("[")) return 'Give "items" one schema, not a list of them.';
  return losesAll && value === "true" ? "Write {} for a value that may be anything." : undefined;
}

function judgeCall({ tool, offered, astray }: Route, { host, label }: Visit): Outcome {
  const subject = `${host} ${tool.name}`;
  if (!astray) return judged(1);
  if (astray.routedTo !== undefined) {
    const message = `${label} sends the model's call of ${offered?.name} to ${astray.routedTo}`;
    return judged(1, { code: "call-misrouted", subject, message });
  }
  const isTask = at(tool, "execution", "taskSupport") === "required";
  if (!isTask && validatorFor(Object(tool.inputSchema), tool.name)(argumentsForRouting(offered?.inputSchema)))
    throw new Skip(`the tool reaches the model, but we could not make up arguments that ${label} would pass on`);
  const why = isTask ? "it runs only as a task" : excerpt(astray.text, 300);
  return judged(1, {
    code: "call-refused",
    subject,
    message: `${label} offers this tool, but cannot call it: ${why}`,
    severity: "warn",
  });
}
