// Finds the rows and fields of a reply, where a description says that they are.
import type { RowLayout } from "../../contracts/binary/description.js";
import { jsonIn } from "../../contracts/core/answer.js";
import { parseExactJson } from "../../contracts/core/exact-json.js";
import { at, isObject, type JsonObject, pathOf } from "../../contracts/core/json.js";
import type { ToolReply } from "../../contracts/core/session.js";
import { textBlocks } from "../../contracts/core/tool-reply.js";
import { isDemangled, isStatusLine } from "../guess/binary-replies.js";
import { labelledValues, lineReader, paragraphsOf, titleOf } from "./lines.js";

/** A value, with the way back to the top of its reply. */
export interface Node {
  value: unknown;
  key?: string;
  parent?: Node;
}

/** A reply, read once. */
export interface Body {
  json?: unknown;
  /** Absent if the text is only the JSON again. */
  prose?: string;
}

const EDGE_LINES = 3;
const bodies = new WeakMap<ToolReply, Body>();

export function bodyOf(reply: ToolReply): Body {
  const body = bodies.get(reply) ?? readBody(reply);
  bodies.set(reply, body);
  return body;
}

function readBody({ structured, text, result }: ToolReply): Body {
  // Python's SDK wraps a tool's text as the one field of a structured value.
  const isWrappedText = isObject(structured) && Object.keys(structured).length === 1 && structured.result === text;
  const { json, isWhole } = jsonInText(text, textBlocks(result));
  return { json: (isWrappedText ? undefined : structured) ?? json, prose: isWhole ? undefined : text };
}

/** The text may be JSON, have JSON in each block or line, or have it between lines of prose. */
function jsonInText(text: string, blocks: string[]): { json: unknown; isWhole: boolean } {
  const parsed = (part: string): unknown => (/^\s*[[{]/.test(part) ? parseExactJson(part) : undefined);
  const whole = parsed(text);
  if (whole !== undefined) return { json: whole, isWhole: true };
  for (const parts of [blocks, text.trim().split("\n")])
    if (parts.length > 1 && parts.every((part) => jsonIn(part) !== undefined))
      return { json: parts.map(parsed), isWhole: true };
  const inner = text.slice(text.search(/^[[{]/m), Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1);
  const json = inner.length > text.length / 4 ? parsed(inner) : undefined;
  return { json, isWhole: false };
}

/** The top of a reply, for fields that stand in no row. Prose is read as labelled values. */
export function topOf(reply: ToolReply): Node {
  const { json, prose = "" } = bodyOf(reply);
  const labelled = json === undefined ? labelledValues(prose) : {};
  return { value: json ?? (Object.keys(labelled).length > 0 ? labelled : prose.trim()) };
}

/** A value may be JSON in a string. */
export function opened(value: unknown): unknown {
  return (typeof value === "string" && /^\s*[[{]/.test(value) && parseExactJson(value)) || value;
}

export function nodesAt(top: Node, pointer: string): Node[] {
  const children = (parent: Node, key: string): Node[] => {
    const value = opened(parent.value);
    if (typeof value !== "object" || value === null) return [];
    const keys = key === "*" ? Object.keys(value) : Object.hasOwn(value, key) ? [key] : [];
    return keys.map((key) => ({ key, parent, value: (value as JsonObject)[key] }));
  };
  return pathOf(pointer).reduce((nodes, key) => nodes.flatMap((node) => children(node, key)), [top]);
}

export function fieldAt(row: Node, place: string): unknown {
  let node: Node | undefined = row;
  while (place.startsWith("/") && node.parent) node = node.parent;
  for (const key of pathOf(place.startsWith("/") ? place : `/${place}`)) {
    if (key === "#") return node?.key;
    if (key === "..") node = node?.parent;
    else if (key !== ".") node = node && { value: at(opened(node.value), key), parent: node, key };
  }
  return node?.value;
}

/** The texts in which a layout's lines are looked for. */
export function textsOf({ rows }: RowLayout, reply: ToolReply): string[] {
  if (rows === undefined) return [reply.text];
  return nodesAt({ value: bodyOf(reply).json }, rows).flatMap(({ value }) => (typeof value === "string" ? value : []));
}

export function linesOf(layout: RowLayout, reply: ToolReply, isFirstPage = true): string[] {
  const paragraphs = paragraphsOf(textsOf(layout, reply).join("\n"));
  const { under } = layout;
  if (under === undefined) return paragraphs.flatMap(({ lines }) => lines);
  const named = paragraphs.find(({ heading }) => titleOf(heading).startsWith(titleOf(under)) && heading !== "");
  // A later page may go on where the last one ended.
  return (named ?? (isFirstPage ? undefined : paragraphs[0]))?.lines ?? [];
}

export function rowNodes(layout: RowLayout, reply: ToolReply, isFirstPage = true): Node[] {
  const { rows, line, fields = {} } = layout;
  if (line === undefined) {
    const top = { value: bodyOf(reply).json };
    // A server that sends a block for each row sends a list of one row as that row.
    const isLoneRow =
      rows === "/*" &&
      isObject(top.value) &&
      Object.values(fields).some((key) => Object.hasOwn(Object(top.value), key));
    return isLoneRow ? [top] : nodesAt(top, rows ?? "");
  }
  const read = lineReader(line);
  const lines = linesOf(layout, reply, isFirstPage);
  return lines.flatMap((text, index) => {
    const isAtEdge = index < EDGE_LINES || index >= lines.length - EDGE_LINES;
    if (line === "{text}" && isAtEdge && isStatusLine(text)) return [];
    const value = read(text);
    // A C++ name has spaces and punctuation, so its line cannot be split.
    if (line.includes("{name}") && isDemangled(text) && !/^[\w.]+$/.test(text))
      return { value: { ...value, name: text } };
    return value ? { value } : [];
  });
}

const NUMBERS = ["address", "size", "offset", "ordinal", "from", "to", "entry"];

export function isInteger(value: unknown): boolean {
  return (
    typeof value === "bigint" ||
    Number.isInteger(value) ||
    (typeof value === "string" && /^(0x[\da-f]{1,32}|\d{1,40})$/i.test(value))
  );
}

/** A field's value, in the form that a binding returns. */
export function decoded(value: unknown, field: string, { hex = [], base64 = [] }: RowLayout): unknown {
  if (field === "bytes" && Array.isArray(value))
    return value.map((byte) => (typeof byte === "number" ? byte.toString(16).padStart(2, "0") : byte)).join(" ");
  if (typeof value !== "string") return value;
  if (base64.includes(field)) return Buffer.from(value, "base64").toString("hex");
  // Ghidra puts an address space first, and IDA an `h` last.
  const digits = hex.includes(field) && /^(?:\w{1,20}:)?([\da-f]{1,32})h?$/i.exec(value)?.[1];
  return digits ? `0x${digits}` : value;
}

export function fieldsOf(node: Node, layout: RowLayout): JsonObject {
  const { fields, line } = layout;
  const given = fields ? Object.entries(fields).map(([field, place]) => [field, fieldAt(node, place)] as const) : [];
  const all = [...(line === undefined ? [] : Object.entries(Object(node.value))), ...given];
  return Object.fromEntries(all.map(([field, value]) => [field, decoded(value, field, layout)]));
}

export function rowsIn(layout: RowLayout, reply: ToolReply, isFirstPage = true): JsonObject[] {
  const rows = rowNodes(layout, reply, isFirstPage).map((node) => fieldsOf(node, layout));
  if (layout.line === undefined) return rows;
  // A line of prose may have a row's form by chance, but then it has words where a row has numbers.
  return rows.filter((row) => NUMBERS.every((field) => row[field] === undefined || isInteger(row[field])));
}

/** Each scalar that stands in no list of several items, with its JSON pointer's keys. */
export function scalarsIn(value: unknown, path: string[] = []): { path: string[]; value: unknown }[] {
  if (typeof value !== "object" || value === null) return [{ path, value }];
  if ((Array.isArray(value) && value.length > 1) || path.length > 6) return [];
  return Object.entries(value).flatMap(([key, inner]) => scalarsIn(inner, [...path, key]));
}
