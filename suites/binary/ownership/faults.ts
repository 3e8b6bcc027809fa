import type { BinaryBinding } from "../../../contracts/binary/binding.js";
import type { BinaryControl } from "../../../contracts/binary/check.js";
import type { BoundServer } from "../../../contracts/core/binding.js";
import type { JsonObject } from "../../../contracts/core/json.js";
import type { ProcessInfo } from "../../../contracts/core/process.js";
import { callIn, type ToolCall } from "../../../contracts/core/session.js";
import { type Interceptor, onTheWire, turnIntoSuccess, type Wire } from "../../kit/faults/on-the-wire.js";
import { watchNewcomers } from "./newcomers.js";

export type Step = "use" | "close";

const ANY_ID = "\0id";

/** A fault in how the server treats a resource. `stepOf` says which step of the binding a request is. */
function inResourceCalls(
  name: string,
  intercept: (stepOf: (request: JsonObject) => Step | undefined, wire: Wire<BinaryBinding>) => Interceptor,
): BinaryControl {
  return {
    name,
    plant(ports, fired, target) {
      const patterns = callsOfBinding(target);
      const stepOf = (request: JsonObject): Step | undefined =>
        request.method === "tools/call" ? patterns.find((pattern) => fits(callIn(request), pattern))?.step : undefined;
      return onTheWire(name, (wire) => intercept(stepOf, wire)).plant(ports, fired, target);
    },
  };
}

/** Learns each step's first call by running it on a server that never answers. The list fills as the steps call. */
function callsOfBinding({
  binding,
  settings,
}: Pick<Wire<BinaryBinding>, "binding" | "settings">): (ToolCall & { step: Step })[] {
  const patterns: (ToolCall & { step: Step })[] = [];
  for (const resource of Object.values(binding.resources ?? {})) {
    for (const step of ["use", "close"] as const) {
      const call: BoundServer["call"] = (tool, args = {}) => {
        patterns.push({ step, tool: settings.names.tool(tool), args });
        return new Promise(() => undefined);
      };
      // A step that needs a real id stays unknown, and its faults do not fire.
      Promise.resolve()
        .then(() => resource[step]({ call } as BoundServer, ANY_ID))
        .catch(() => undefined);
    }
  }
  return patterns;
}

function fits(call: ToolCall, pattern: ToolCall): boolean {
  const fixed = Object.entries(pattern.args).filter(
    ([, value]) => typeof value === "string" && !value.includes(ANY_ID),
  );
  return call.tool === pattern.tool && fixed.every(([key, value]) => call.args[key] === value);
}

/** Answers a close with a success, and keeps it from the server. */
export function fakesClose(name: string): BinaryControl {
  return inResourceCalls(name, (stepOf, { emit, fired }) => ({
    request(request) {
      if (stepOf(request) !== "close") return undefined;
      fired();
      setImmediate(emit, { jsonrpc: "2.0", id: request.id, result: { content: [{ type: "text", text: "closed" }] } });
      return "drop";
    },
  }));
}

/** Changes the replies to one step, once a close has been answered. */
export function afterClose(name: string, step: Step, change: (reply: JsonObject) => boolean): BinaryControl {
  return inResourceCalls(name, (stepOf, { fired }) => {
    let isAfter = false;
    return {
      reply(reply, request) {
        if (isAfter && stepOf(request) === step && change(reply)) fired();
        isAfter ||= stepOf(request) === "close";
      },
    };
  });
}

export const crashesOnSecondClose = inResourceCalls("crashes-on-second-close", (stepOf, { child, fired }) => {
  let closes = 0;
  return {
    request(request) {
      if (!child || stepOf(request) !== "close" || ++closes !== 2) return undefined;
      fired();
      child.signal("SIGKILL");
      return "drop";
    },
  };
});

export function turnIntoRefusal(reply: JsonObject): boolean {
  reply.result = { isError: true, content: [{ type: "text", text: "refused" }] };
  return true;
}

/** No fault where the contract lets a second close succeed. */
export const closesTwice = inResourceCalls("closes-twice", (stepOf, { binding, fired }) => ({
  reply(reply, request) {
    if (binding.promises?.closedIsRefused && stepOf(request) === "close" && turnIntoSuccess(reply)) fired();
  },
}));

/** Before a close is answered, signals what the server started for the resource. */
export function signalsAfterClose(name: string, signal: NodeJS.Signals): BinaryControl {
  return inResourceCalls(name, (stepOf, { child, fired }) => {
    let newcomers = (): ProcessInfo[] => [];
    return {
      request(request) {
        if (child && !stepOf(request)) newcomers = watchNewcomers(child);
      },
      reply(_, request) {
        for (const member of stepOf(request) === "close" ? newcomers() : []) {
          fired();
          child?.signal(signal, member);
        }
      },
    };
  });
}
