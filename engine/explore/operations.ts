import type { Answer } from "../../contracts/core/answer.js";
import type { Context } from "../../contracts/core/context.js";
import { at, type JsonObject, objectsIn } from "../../contracts/core/json.js";
import { withPortPlaceholders } from "../../contracts/core/placeholders.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { expand, variablesOf } from "../schema/uri-template.js";
import { accessTo } from "./tool-access.js";

const MOST_RESOURCES = 20;
const LINKED = "linked resource";
/** The operation that reads what an answer links to. It is never given a URI that we made up. */
export const READ_LINK = `read ${LINKED}`;

/** Anything that a server can be asked, dressed as a tool so that one explorer chooses among them all. */
export interface Operation {
  tool: Named;
  /** The tool, URI, template or prompt. */
  subject: string;
  stepFor(args: JsonObject): RequestStep;
}

export function operationsOf(context: Pick<Context, "settings" | "server" | "ports">, tools: Named[]): Operation[] {
  const { settings, server } = context;
  const { prompts, resources = [], resourceTemplates = [] } = server.catalog;
  const mayCall = (tool: Named): boolean =>
    settings.sandbox
      ? !settings.isDenied(tool.name)
      : ["read-only", "allowed"].includes(accessTo(tool, { settings, binding: {} }));
  const portable = (uri: string): string => withPortPlaceholders(uri, context.ports.servicePorts);
  const completions = (complete: string, names: string[]): Operation[] =>
    (at(server.greeting, "capabilities", "completions") ? names : []).map((argument) =>
      reading(`complete ${argument} of`, complete, [{ name: "prefix" }], ({ prefix = "" }) => ({
        complete,
        argument,
        args: { [argument]: prefix },
      })),
    );
  const templates = resourceTemplates.flatMap(({ uriTemplate }) => {
    const template = String(uriTemplate);
    // A template that cannot be parsed is for the resources checks to report.
    const variables = isLocal(uriTemplate) && variablesOf(template);
    if (!variables) return [];
    const parameters = variables.map(({ name, isOptional }) => ({ name, required: !isOptional }));
    const read = (args: JsonObject): RequestStep => ({
      read: portable(expand(template, args as Record<string, string>)),
    });
    const names = variables.map(({ name }) => name);
    // A completion names its template as it is, which would not hold on another port.
    const isSteady = portable(template) === template;
    return [reading("read", portable(template), parameters, read), ...completions(template, isSteady ? names : [])];
  });
  return [
    ...tools
      .filter(mayCall)
      .map((tool) => ({ tool, subject: tool.name, stepFor: (args: JsonObject) => callStep(tool.name, args) })),
    ...resources
      .filter(({ uri }) => isLocal(uri))
      .slice(0, MOST_RESOURCES)
      .map(({ uri }) => portable(String(uri)))
      .map((uri) => reading("read", uri, [], () => ({ read: uri }))),
    ...templates,
    ...prompts.flatMap(({ name, arguments: listed }) => [
      reading("prompt", name, objectsIn(listed), (args) => ({ prompt: name, args })),
      ...completions(
        name,
        objectsIn(listed).map((argument) => String(argument.name)),
      ),
    ]),
  ];
}

/** A client fetches the others itself, and a server that is asked for one may go to the network. */
function isLocal(uri: unknown): boolean {
  return typeof uri === "string" && !/^https?:/i.test(uri);
}

/** Outside the sandbox, a link may lead to something private. */
export function linkOperations({
  server,
  ports,
  settings,
}: Pick<Context, "server" | "ports" | "settings">): Operation[] {
  const read = ({ uri }: JsonObject): RequestStep => ({ read: withPortPlaceholders(String(uri), ports.servicePorts) });
  const hasResources = settings.sandbox && at(server.greeting, "capabilities", "resources");
  return hasResources ? [reading("read", LINKED, [{ name: "uri", required: true }], read)] : [];
}

/** The call that reads the first resource which an answer links to. A file may be the project's, which changes. */
export function callForLinkIn({ result }: Answer): ToolCall | undefined {
  const links = objectsIn(result?.content).filter(({ type }) => type === "resource_link");
  const link = links.find(({ uri }) => isLocal(uri) && !/^file:/i.test(String(uri)));
  return link && { tool: READ_LINK, args: { uri: link.uri } };
}

export function callStep(call: string, args: JsonObject): RequestStep {
  return Object.keys(args).length > 0 ? { call, args } : { call };
}

function reading(verb: string, subject: string, parameters: JsonObject[], stepFor: Operation["stepFor"]): Operation {
  const properties = parameters.map(({ name: key, description }) => [key, { type: "string", description }]);
  const required = parameters.filter((parameter) => parameter.required).map((parameter) => parameter.name);
  const inputSchema = { type: "object", properties: Object.fromEntries(properties), required };
  return { tool: { name: `${verb} ${subject}`, inputSchema, annotations: { readOnlyHint: true } }, subject, stepFor };
}
