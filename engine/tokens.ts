import { at } from "../contracts/core/json.js";
import { sum } from "../contracts/core/lists.js";
import type { Named } from "../contracts/core/session.js";
import { textBlocks } from "../contracts/core/tool-reply.js";

/** The size of a text. Each model has a tokenizer of its own, so `tokens`, in cl100k_base, is an estimate. */
export interface Cost {
  bytes: number;
  tokens: number;
}

export type Measure = (text: string) => Cost;

export interface CatalogCost extends Cost {
  /** Heaviest first. */
  tools: (Cost & { name: string })[];
}

export const ENCODING = "cl100k_base";

const SLICE_LENGTH = 4096;
const LOOK_AHEAD = 512;
const MOST_SLICES = 1024;
/** No token goes on past an ASCII letter or digit into white space or punctuation, so a cut there changes no count. */
const TOKEN_END = /[A-Za-z0-9][\s!-/:-@[-`{-~]/;

/** Loads the tokenizer, which takes about as long as a small server's whole start. */
export async function loadMeasure(): Promise<Measure> {
  const { countTokens } = await import("gpt-tokenizer/encoding/cl100k_base");
  // In a server's text, `<|endoftext|>` is text.
  const asText = { disallowedSpecial: new Set<string>() };
  return (text) => {
    const slices = slicesOf(text);
    // Past 4 MiB, which no model reads at once, evenly spaced slices stand for the rest.
    const step = Math.ceil(slices.length / MOST_SLICES);
    const counted = slices.filter((_, index) => index % step === 0);
    const tokens = sum(counted.map((slice) => countTokens(slice, asText)));
    const scale = text.length / (sum(counted.map(({ length }) => length)) || 1);
    return { bytes: Buffer.byteLength(text), tokens: Math.round(tokens * scale) };
  };
}

/** A run of one character is a single piece to the tokenizer, and ten million of them take it half a minute. */
function slicesOf(text: string): string[] {
  const slices: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + SLICE_LENGTH;
    end += text.slice(end, end + LOOK_AHEAD).search(TOKEN_END) + 1;
    slices.push(text.slice(start, end));
  }
  return slices;
}

/** What a host hands to its model for one tool. Titles, annotations and output schemas stay with the host. */
export function asModelSees({ name, description, inputSchema }: Named): string {
  return JSON.stringify({ name, description, inputSchema });
}

/** The copy of a tool's result that most hosts give their model: the text, or the structured value where there is none. */
export function resultAsModelSees(result: unknown): string {
  return textBlocks(result).join("\n") || (JSON.stringify(at(result, "structuredContent")) ?? "");
}

export function catalogCost(tools: Named[], measure: Measure): CatalogCost {
  const costs = tools.map((tool) => ({ name: tool.name, ...measure(asModelSees(tool)) }));
  return {
    bytes: sum(costs.map(({ bytes }) => bytes)),
    tokens: sum(costs.map(({ tokens }) => tokens)),
    tools: costs.sort((first, second) => second.tokens - first.tokens),
  };
}
