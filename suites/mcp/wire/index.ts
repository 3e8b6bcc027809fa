import type { Check } from "../../../contracts/core/check.js";
import { badCursor } from "./bad-cursor.js";
import { cancellation } from "./cancellation.js";
import { fullClient, logging, progress } from "./full-client.js";
import { garbageLine } from "./garbage-line.js";
import { malformedParams } from "./malformed-params.js";
import { messageShape } from "./message-shape.js";
import { oneReply } from "./one-reply.js";
import { ping } from "./ping.js";
import { requestIds } from "./request-ids.js";
import { requiredMeta } from "./required-meta.js";
import { safeIntegers } from "./safe-integers.js";
import { sdkClient } from "./sdk-client.js";
import { stdoutIsJsonRpc } from "./stdout-is-jsonrpc.js";
import { subscriptions } from "./subscriptions.js";
import { tasks } from "./tasks.js";
import { unknownMethod } from "./unknown-method.js";
import { unknownTool } from "./unknown-tool.js";
import { versionNegotiation } from "./version-negotiation.js";

export const wireChecks: Check[] = [
  versionNegotiation,
  ping,
  requestIds,
  requiredMeta,
  unknownMethod,
  oneReply,
  unknownTool,
  badCursor,
  cancellation,
  garbageLine,
  malformedParams,
  sdkClient,
  fullClient,
  logging,
  subscriptions,
  tasks,
  stdoutIsJsonRpc,
  messageShape,
  progress,
  safeIntegers,
];
