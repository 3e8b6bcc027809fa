import type { Binding } from "../../../contracts/core/binding.js";
import type { Control, ControlTarget, Fired } from "../../../contracts/core/check.js";
import { at, isObject, type JsonObject, parseJson } from "../../../contracts/core/json.js";
import type { Child } from "../../../contracts/core/process.js";
import { callIn, type ToolCall } from "../../../contracts/core/session.js";
import type { Connection, Endpoint, Listener } from "../../../contracts/core/transport.js";

/** One connection, as a fault sees it. */
export interface Wire<Bound extends Binding = Binding> extends ControlTarget<Bound> {
  fired: Fired;
  endpoint: Endpoint;
  /** The server's process, over stdio. */
  child?: Child;
  /** Every message that the gate has sent here so far. */
  sent: JsonObject[];
  /** Sends the gate a line as if the server had written it. */
  emit(message: JsonObject | string, status?: number): void;
}

export interface Interceptor {
  /** May change the message in place. Returning "drop" keeps it from the server. */
  request?(message: JsonObject): "drop" | undefined;
  /** May change the reply in place. Returning "drop" keeps it from the gate. `request` is as the gate sent it. */
  reply?(message: JsonObject, request: JsonObject): "drop" | undefined;
  /** Sees a line from the gate that is not a JSON object. */
  garbage?(line: string): void;
}

/** A fault between the driver and an unmodified server. `intercept` is called once for each connection. */
export function onTheWire<Bound extends Binding = Binding>(
  name: string,
  intercept: (wire: Wire<Bound>) => Interceptor,
): Control<Bound> {
  return {
    name,
    plant: (ports, fired, target) => ({
      ...ports,
      connect: (endpoint) => tapped(ports.connect(endpoint), { ...target, fired, endpoint }, intercept),
    }),
  };
}

function tapped<Bound extends Binding = Binding>(
  connection: Connection,
  base: Omit<Wire<Bound>, "sent" | "emit">,
  intercept: (wire: Wire<Bound>) => Interceptor,
): Connection {
  let listener: Listener | undefined;
  const sent: JsonObject[] = [];
  const emit: Wire["emit"] = (message, status) =>
    listener?.line(typeof message === "string" ? message : JSON.stringify(message), status);
  const interceptor = intercept({
    ...base,
    sent,
    emit,
    child: "child" in base.endpoint ? base.endpoint.child : undefined,
  });
  const outgoing = (line: string): string[] => {
    const message = parseJson(line);
    if (!isObject(message)) {
      interceptor.garbage?.(line);
      return [line];
    }
    sent.push(structuredClone(message));
    return interceptor.request?.(message) === "drop" ? [] : [JSON.stringify(message)];
  };
  const incoming = (line: string, status?: number): void => {
    const message = interceptor.reply && parseJson(line);
    const request =
      isObject(message) &&
      !message.method &&
      sent.find(({ id, method }) => method && id !== undefined && id === message.id);
    if (!request) emit(line, status);
    else if (interceptor.reply?.(message, request) !== "drop") emit(message, status);
  };
  return {
    send: (...lines) => connection.send(...lines.flatMap(outgoing)),
    listen(given) {
      listener = given;
      connection.listen({ ...given, line: incoming });
    },
    headersFor: connection.headersFor?.bind(connection),
    close: () => connection.close(),
  };
}

/** A change says that it found something to change by returning true, or the name that a finding must mention. */
export type Changed = boolean | string | undefined;

function report(changed: Changed, { fired }: Wire): undefined {
  if (changed) fired(changed === true ? undefined : changed);
}

/** Changes the replies to one method, errors included. */
export function rewriteReply<Bound extends Binding = Binding>(
  name: string,
  method: string,
  change: (reply: JsonObject, request: JsonObject, wire: Wire<Bound>) => Changed,
): Control<Bound> {
  return onTheWire(name, (wire) => ({
    reply: (reply, request) => report(request.method === method && change(reply, request, wire), wire),
  }));
}

export function rewriteResult<Bound extends Binding = Binding>(
  name: string,
  method: string,
  change: (result: JsonObject, wire: Wire<Bound>) => Changed,
): Control<Bound> {
  return rewriteReply(name, method, ({ result }, _, wire) => isObject(result) && change(result, wire));
}

/** Changes the results of tool calls, `isError` ones included. The call has the tool's name as the server lists it. */
export function rewriteToolResult<Bound extends Binding = Binding>(
  name: string,
  change: (result: JsonObject, call: ToolCall, wire: Wire<Bound>) => Changed,
): Control<Bound> {
  return rewriteReply(
    name,
    "tools/call",
    ({ result }, request, wire) => isObject(result) && change(result, callIn(request), wire),
  );
}

/** Turns an error reply or an `isError` result into a bare success. False if it was one already. */
export function turnIntoSuccess(reply: JsonObject): boolean {
  if (reply.error === undefined && at(reply, "result", "isError") !== true) return false;
  delete reply.error;
  reply.result = { content: [{ type: "text", text: "ok" }] };
  return true;
}

/** Turns an error into this result. False if it was a result already. */
export function turnIntoResult(reply: JsonObject, result: JsonObject): boolean {
  if (reply.error === undefined) return false;
  reply.result = result;
  return delete reply.error;
}

/** Turns a result into an error with this code. False if it was one already. */
export function turnIntoError(reply: JsonObject, code: number): boolean {
  if (reply.result === undefined) return false;
  reply.error = { code, message: "planted" };
  return delete reply.result;
}

/** Kills the server when a message of some kind reaches it. */
export function crashOn<Bound extends Binding = Binding>(
  name: string,
  matches: (message: JsonObject, wire: Wire<Bound>) => boolean,
): Control<Bound> {
  return onTheWire(name, (wire) => ({
    request(message) {
      if (!wire.child || !matches(message, wire)) return undefined;
      wire.fired();
      wire.child.signal("SIGKILL");
      return "drop";
    },
  }));
}
