// Makes the calls that a description names: opening a file, and reading a list through its pages.
import type { Description } from "../../contracts/binary/binding.js";
import type { DescribedCall, DescribedOpen } from "../../contracts/binary/description.js";
import type { BoundServer } from "../../contracts/core/binding.js";
import { Declined, refusal } from "../../contracts/core/declined.js";
import { firstDifference } from "../../contracts/core/json.js";
import { caught } from "../../contracts/core/outcome.js";
import type { ToolReply } from "../../contracts/core/session.js";
import { cursorInProse, handleInProse, isHandleKey, saysCut } from "../guess/binary-replies.js";
import { isLikely } from "../guess/guess.js";
import { type Field, saysLast, saysPartial, saysWhole } from "../guess/page-fields.js";
import { guessPageField, type PageField } from "../guess/paging.js";
import { isRealResult } from "../guess/reply.js";
import { phraseOf } from "../guess/words.js";
import { filledIn, placeholdersOf, type Values } from "./arguments.js";
import { bodyOf, fieldAt, scalarsIn, topOf } from "./rows.js";

export type Caller = Pick<BoundServer, "call">;

export interface Pages {
  replies: [ToolReply, ...ToolReply[]];
  /** The last page says that rows were left out. */
  isCut: boolean;
}

const MOST_PAGES = 2000;
const EDGE_LINES = 4;

/** Throws `Declined` for a refusal, even one that was sent as a success. */
export async function callFor(server: Caller, call: DescribedCall, values: Values): Promise<ToolReply> {
  const args = filledIn(call, values);
  const reply = await server.call(call.tool, args);
  if (!reply.result || !isRealResult(reply.result, { tool: call.tool, args }) || reply.isError)
    throw refusal(call.tool, reply);
  return reply;
}

export function handleIn(reply: ToolReply, { handle }: DescribedOpen): string | number | undefined {
  const top = topOf(reply);
  const found = handle
    ? fieldAt(top, handle)
    : scalarsIn(top.value).find(({ path }) => isHandleKey(path.at(-1) ?? ""))?.value;
  if (typeof found === "string" || typeof found === "number") return found;
  return bodyOf(reply).json === undefined ? handleInProse(reply.text) : undefined;
}

/** Returns the values with the handle, and the reply of the first call. */
export async function openFile(
  server: Caller,
  { open = [] }: Description,
  file: Values,
): Promise<{ values: Values; reply?: ToolReply }> {
  const [first, ...later] = [open].flat();
  if (!first) return { values: file };
  const reply = await callFor(server, first, file);
  const values = { ...file, handle: handleIn(reply, first) };
  for (const call of later) await callFor(server, call, values);
  return { values, reply };
}

/** What a reply says beside its rows: in its JSON, or in the result around that, as radare2's server does. */
function fieldsOf(reply: ToolReply): Field[] {
  const { content: _content, structuredContent: _structured, ...envelope } = reply.result ?? {};
  return [...scalarsIn(bodyOf(reply).json), ...scalarsIn(envelope)];
}

function said(reply: ToolReply, meaning: PageField): unknown[] {
  return fieldsOf(reply)
    .filter(({ path }) => {
      const key = path.at(-1) ?? "";
      return isLikely(guessPageField(key), meaning) || (meaning === "next" && /^next( offset)?$/.test(phraseOf(key)));
    })
    .map(({ value }) => value);
}

function edgesOf(reply: ToolReply): string[] {
  const lines = bodyOf(reply).prose?.trim().split("\n") ?? [];
  return [...lines.slice(0, EDGE_LINES), ...lines.slice(-EDGE_LINES)];
}

function nextOf(reply: ToolReply): string | number | undefined {
  const inJson = said(reply, "next").find((value) => typeof value === "number" || (typeof value === "string" && value));
  return (inJson as string | number | undefined) ?? edgesOf(reply).map(cursorInProse).findLast(Boolean);
}

function isCut(reply: ToolReply): boolean {
  return saysPartial(fieldsOf(reply)) || Boolean(nextOf(reply)) || edgesOf(reply).some(saysCut);
}

/** Whether a reply says that nothing follows it, or that nothing was left out. */
export function isCalledWhole(reply: ToolReply): boolean {
  return !isCut(reply) && (saysWhole(fieldsOf(reply)) !== undefined || said(reply, "next").includes(null));
}

/** Beside structured rows, the text may be the same summary on each page. */
function isSamePage(one: ToolReply, other: ToolReply): boolean {
  return one.text === other.text && !firstDifference(one.structured, other.structured);
}

/** Follows a list to its end, if the call's arguments have a place for a page. `countRows` may not know. */
export async function readPages(
  server: Caller,
  call: DescribedCall,
  values: Values,
  countRows: (reply: ToolReply, isFirst: boolean) => number | undefined,
): Promise<Pages> {
  const takes = placeholdersOf(call);
  const isCounted = takes.some((name) => name === "skip" || name === "page" || name === "pageIndex");
  let last = await callFor(server, call, { ...values, skip: 0, page: 1, pageIndex: 0 });
  const replies: Pages["replies"] = [last];
  let skip = 0;
  while (replies.length < MOST_PAGES && (isCounted || takes.includes("cursor"))) {
    const [next, count] = [nextOf(last), countRows(last, replies.length === 1) ?? 0];
    const isLast = saysLast(fieldsOf(last)) || said(last, "next").includes(null);
    if (isLast || (isCounted ? count === 0 : next === undefined)) break;
    skip = typeof next === "number" && next > skip ? next : skip + count;
    const paging = { skip, page: replies.length + 1, pageIndex: replies.length, cursor: next };
    const reply = await callFor(server, call, { ...values, ...paging }).catch(caught(Declined));
    // Some tools refuse a page past the end, and some give the last one again.
    if (reply instanceof Declined || isSamePage(reply, last)) break;
    last = reply;
    replies.push(reply);
  }
  const isCountedShort =
    replies.length === 1 && said(last, "total").some((total) => Number(total) > (countRows(last, true) ?? Infinity));
  return { replies, isCut: isCut(last) || isCountedShort || replies.length === MOST_PAGES };
}
