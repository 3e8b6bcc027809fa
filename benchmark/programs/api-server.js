// api-server.js KINDS: a wrapper of a REST API, with five tools for each kind of thing. It checks no argument.
import { json, refusal, serve, tool } from "../../fixtures/test-support/small-server.mjs";

const [id, title] = [{ type: "integer" }, { type: "string" }];
const shown = (row) => ({ id: row.id, title: row.title, owner: row.owner.name });

async function request(method, path, body, read) {
  const headers = { authorization: `Bearer ${process.env.API_KEY}`, "content-type": "application/json" };
  try {
    const response = await fetch(`https://api.example.com/${path}`, { method, headers, body: JSON.stringify(body) });
    return response.ok ? json(read(await response.json())) : refusal(`the API answered ${response.status}`);
  } catch (error) {
    return refusal(`the request failed: ${error.message}`);
  }
}

function toolsFor(kind) {
  const taking = (properties, readOnlyHint, call) =>
    tool(properties, call, {
      inputSchema: { type: "object", properties, required: Object.keys(properties) },
      annotations: { readOnlyHint },
    });
  return Object.entries({
    create: taking({ title }, false, (args) => request("POST", kind, { title: args.title }, shown)),
    get: taking({ id }, true, (args) => request("GET", `${kind}/${args.id}`, undefined, shown)),
    list: taking({}, true, () => request("GET", kind, undefined, ({ items }) => ({ rows: items.map(shown) }))),
    update: taking({ id, title }, false, (args) =>
      request("PATCH", `${kind}/${args.id}`, { title: args.title }, shown),
    ),
    delete: taking({ id }, false, (args) =>
      request("DELETE", `${kind}/${args.id}`, undefined, () => ({ deleted: true })),
    ),
  }).map(([verb, definition]) => [`${verb}_${kind}`, definition]);
}

const kinds = Array.from({ length: Number(process.argv[2]) }, (_, index) => `thing${index}`);
serve({ tools: Object.fromEntries(kinds.flatMap(toolsFor)) });
