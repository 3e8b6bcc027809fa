import type { Context } from "../../contracts/core/context.js";
import { at, type JsonObject, objectsIn } from "../../contracts/core/json.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Named } from "../../contracts/core/session.js";
import { accessTo } from "../../engine/explore/tool-access.js";

const MOST_RESOURCES = 20;

/** Anything that a server can be asked, dressed as a tool so that one explorer chooses among them all. */
export interface Operation {
  tool: Named;
  stepFor(args: JsonObject): RequestStep;
}

export async function operationsOf(context: Context, tools: Named[]): Promise<Operation[]> {
  const { settings, server } = context;
  const { prompts, resources = [], resourceTemplates = [] } = server.catalog;
  const { UriTemplate } = await import("@modelcontextprotocol/sdk/shared/uriTemplate.js");
  const mayCall = (tool: Named): boolean =>
    settings.sandbox
      ? !settings.isDenied(tool.name)
      : ["read-only", "allowed"].includes(accessTo(tool, { settings, binding: {} }));
  // A client fetches these itself, and a server that is asked for one may go to the network.
  const isLocal = (uri: unknown): boolean => typeof uri === "string" && !/^https?:/.test(uri);
  const completions = (complete: string, names: string[]): Operation[] =>
    (at(server.greeting, "capabilities", "completions") ? names : []).map((argument) =>
      reading(`complete ${complete} ${argument}`, [{ name: "prefix" }], ({ prefix = "" }) => ({
        complete,
        argument,
        args: { [argument]: prefix },
      })),
    );
  const templates = resourceTemplates.flatMap(({ uriTemplate }) => {
    if (!isLocal(uriTemplate)) return [];
    try {
      const template = new UriTemplate(String(uriTemplate));
      const isInQuery = (name: string): boolean =>
        String(uriTemplate).search(/\{[?&]/) >= 0 &&
        !String(uriTemplate)
          .split(/\{[?&]/)[0]
          ?.includes(name);
      const variables = template.variableNames.map((name) => ({ name, required: !isInQuery(name) }));
      const read = (args: JsonObject): RequestStep => ({ read: template.expand(args as Record<string, string>) });
      return [
        reading(`read ${uriTemplate}`, variables, read),
        ...completions(String(uriTemplate), template.variableNames),
      ];
    } catch {
      // A template that cannot be parsed is for the resources checks to report.
      return [];
    }
  });
  return [
    ...tools.filter(mayCall).map((tool) => ({ tool, stepFor: (args: JsonObject) => callStep(tool.name, args) })),
    ...resources
      .filter(({ uri }) => isLocal(uri))
      .slice(0, MOST_RESOURCES)
      .map(({ uri }) => reading(`read ${uri}`, [], () => ({ read: String(uri) }))),
    ...templates,
    ...prompts.flatMap(({ name, arguments: listed }) => [
      reading(`prompt ${name}`, objectsIn(listed), (args) => ({ prompt: name, args })),
      ...completions(
        name,
        objectsIn(listed).map((argument) => String(argument.name)),
      ),
    ]),
  ];
}

export function callStep(call: string, args: JsonObject): RequestStep {
  return Object.keys(args).length > 0 ? { call, args } : { call };
}

function reading(name: string, parameters: JsonObject[], stepFor: Operation["stepFor"]): Operation {
  const properties = parameters.map(({ name: key, description }) => [key, { type: "string", description }]);
  const required = parameters.filter((parameter) => parameter.required).map((parameter) => parameter.name);
  const inputSchema = { type: "object", properties: Object.fromEntries(properties), required };
  return { tool: { name, inputSchema, annotations: { readOnlyHint: true } }, stepFor };
}
