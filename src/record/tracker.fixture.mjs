// An issue tracker with random ids, times, a cursor and a confirmation, in which a test switches on one change.
import { randomUUID } from "node:crypto";
import { json, refusal, text } from "../../fixtures/test-support/small-server.mjs";

const string = { type: "string" };
const status = { type: "string", enum: ["open", "closed"] };
const labels = { type: "array", items: string };

function tool(readOnlyHint, properties, required, call) {
  return {
    inputSchema: { type: "object", properties, required },
    annotations: { readOnlyHint, openWorldHint: false },
    call,
  };
}

export function tracker(change = "") {
  const issues = new Map();
  const is = (name) => change === name;
  let made = 0;
  const newId = () => (is("no chance") ? `issue-${++made}` : randomUUID());
  const duration = () => (is("no chance") ? 1 : Math.floor(Math.random() * 3));
  const now = () => new Date(Date.now() + (is("a year later") ? 365 * 86_400_000 : 0)).toISOString();
  const shown = (issue) => (is("a new field") ? { ...issue, votes: 0 } : issue);
  const asText = (value) => text(JSON.stringify(value, null, is("pretty JSON") ? 2 : 0));
  const withIssue = (use) => (args, io) =>
    issues.has(args.id)
      ? use(issues.get(args.id), args, io)
      : refusal(is("other wording") ? "Unknown." : `no issue ${args.id}`);
  const paging = { status, limit: { type: "integer", minimum: 1, maximum: 50 }, cursor: string };

  const tools = {
    create_issue: tool(
      false,
      { title: string, body: string, labels },
      ["title"],
      ({ title, body = "", labels = [] }) => {
        if ([...issues.values()].some((issue) => issue.title === title) && !is("takes a taken title"))
          return refusal("taken");
        const id = newId();
        issues.set(id, {
          id,
          title,
          body,
          labels: is("keeps one label") ? labels.slice(0, 1) : labels,
          status: "open",
          createdAt: now(),
        });
        return text(`Created issue ${id} at ${now()} in ${duration()} ms`);
      },
    ),
    get_issue: tool(
      true,
      { id: string },
      ["id"],
      withIssue((issue) => json(shown(issue))),
    ),
    update_issue: tool(
      false,
      { id: string, body: string, status },
      ["id"],
      withIssue((issue, { body = is("update drops the body") ? "" : issue.body, status = issue.status }) => {
        Object.assign(issue, { body, status });
        if (status === "closed") issue.closedAt = now();
        else if (!is("stays closed at")) delete issue.closedAt;
        return text("Updated");
      }),
    ),
    delete_issue: tool(
      false,
      { id: string },
      ["id"],
      withIssue(async ({ id }, _, { ask }) => {
        const requestedSchema = { type: "object", properties: { confirm: { type: "boolean" } }, required: ["confirm"] };
        const { result } = await ask("elicitation/create", { message: "Delete it?", requestedSchema });
        const isConfirmed = result?.action === "accept" && result.content.confirm;
        if ((isConfirmed && !is("delete does nothing")) || is("deletes when declined")) issues.delete(id);
        return text(isConfirmed ? "Deleted" : "Kept");
      }),
    ),
    list_issues: tool(
      true,
      is("a new argument") ? { ...paging, sort: string } : paging,
      [],
      ({ status, limit = 20, cursor }) => {
        const all = [...issues.values()].filter(
          (issue) => !status || is("ignores the filter") || issue.status === status,
        );
        if (is("wrong order")) all.reverse();
        const start =
          Math.max(
            0,
            all.findIndex(({ id }) => `at.${id}` === cursor),
          ) + Number(is("a page skips one") && Boolean(cursor));
        const next = all[start + limit];
        const page = all.slice(start, start + limit).map(({ id, title }) => shown({ id, title }));
        return asText({
          issues: page,
          nextCursor: next && `at.${next.id}`,
          tookMs: is("no chance") ? 0.5 : Math.random(),
        });
      },
    ),
    search_issues: tool(true, { query: string }, ["query"], ({ query }) => {
      const folded = (words) => (is("search minds case") ? words : words.toLowerCase());
      const found = [...issues.values()].filter(({ title }) => folded(title).includes(folded(query)));
      // Sorted by a random id, so the order is never the same.
      return asText(found.sort((one, other) => one.id.localeCompare(other.id)).map(({ title }) => title));
    }),
    ...(is("a new tool") && { count_issues: tool(true, {}, [], () => text(issues.size)) }),
  };
  if (is("a tool is gone")) delete tools.search_issues;

  const methods = {
    "resources/list": () => ({ resources: [] }),
    "resources/templates/list": () => ({
      resourceTemplates: [{ name: "issue", uriTemplate: "tracker://issues/{id}" }],
    }),
    "resources/read"({ uri }) {
      const issue = issues.get(uri.split("/").at(-1));
      if (!issue) throw new Error("no such issue");
      return {
        contents: [{ uri, mimeType: "text/plain", text: is("resource shows the body") ? issue.body : issue.title }],
      };
    },
    "prompts/list": () => ({ prompts: [{ name: "triage", arguments: [{ name: "label", required: true }] }] }),
    "prompts/get": ({ arguments: { label } }) => ({
      messages: [
        {
          role: is("prompt has another role") ? "assistant" : "user",
          content: { type: "text", text: `Triage ${label}` },
        },
      ],
    }),
  };
  return { tools, methods, capabilities: { resources: {}, prompts: {} } };
}
