import { isObject, type JsonObject } from "../../../contracts/core/json.js";
import { buildValue, type Strategy } from "../../../engine/schema/build-value.js";
import { type Place, SMALLEST } from "../../../engine/schema/valid-value.js";

const ADDRESSES: Record<string, string> = {
  uri: "https://example.invalid/",
  url: "https://example.invalid/",
  email: "user@example.invalid",
  hostname: "example.invalid",
  ipv4: "127.0.0.1",
  ipv6: "::1",
};

/** With its name forgotten, a path or a host is a text like any other. */
const WITH_ADDRESSES: Strategy<Place> = {
  ...SMALLEST,
  scalar: (shape, place) =>
    ADDRESSES[String(shape.format)] ?? SMALLEST.scalar(shape, { ...place, path: [], inLocator: false }) ?? null,
};

/** Arguments that a host's own validation should accept. They never reach a server, so they may make up paths and URLs. */
export function argumentsForRouting(root: JsonObject = {}): JsonObject {
  const place = { root, path: [], inLocator: false, seed: 0, texts: new Map() };
  const args = buildValue<Place>(root, place, WITH_ADDRESSES);
  return isObject(args) ? args : {};
}
