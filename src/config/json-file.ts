import { existsSync, readFileSync, statSync } from "node:fs";
import {
  getNodePath,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { hasLongInteger, isLongInteger } from "../../contracts/core/exact-json.js";
import { MIB } from "../../contracts/core/limits.js";
import { UsageError } from "../usage-error.js";

const LARGEST_FILE_MIB = 64;

/** The text of a file that a person may have saved. */
export function readTextFile(path: string): string {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file`);
  const stats = statSync(path);
  if (stats.isDirectory()) throw new UsageError(`${path}: is a folder, not a file`);
  if (stats.size > LARGEST_FILE_MIB * MIB) throw new UsageError(`${path}: is over ${LARGEST_FILE_MIB} MiB`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(
      `${path}: ${error instanceof TypeError ? "is not UTF-8; save it as UTF-8" : (error as Error).message}`,
    );
  }
}

export interface JsonFileOptions {
  /** Where a key that is given twice is refused. By default everywhere. */
  matters?(keys: JSONPath): boolean;
  /** Where an integer above 2^53 is read as its digits, and not rounded. */
  keepsDigits?(keys: JSONPath, file: unknown): boolean;
}

/** JSON as editors write it, with comments and trailing commas. */
export function readJsonFile(path: string, { matters = () => true, keepsDigits }: JsonFileOptions = {}): unknown {
  const text = readTextFile(path);
  if (!text.trim()) throw new UsageError(`${path}: is empty`);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  const lineOf = ({ offset }: { offset: number }): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  if (!first) {
    const again = tree && repeatedKeys(tree).find((key) => matters(getNodePath(key)));
    if (again) throw new UsageError(`${path}: line ${lineOf(again)}: the key "${again.value}" is given twice`);
    if (tree && keepsDigits && hasLongInteger(text)) {
      const rounded = getNodeValue(tree);
      for (const node of numbersIn(tree)) {
        const digits = text.slice(node.offset, node.offset + node.length);
        if (isLongInteger(digits) && keepsDigits(getNodePath(node), rounded)) Object.assign(node, { value: digits });
      }
    }
    // Unlike `parse`, the tree keeps a key named __proto__. The clone has ordinary objects.
    return tree && structuredClone(getNodeValue(tree));
  }
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  // Only the marks at that place are shown, since the words may be a secret.
  const marks = /^(?:"|[^\w\s]{1,7})/u.exec(text.slice(first.offset))?.[0];
  throw new UsageError(`${path}: line ${lineOf(first)}: not JSON (${problem}${marks ? ` at ${marks}` : ""})`);
}

function repeatedKeys({ type, children = [] }: Node): Node[] {
  const seen = new Set<unknown>();
  const keys = type === "object" ? children.flatMap((property) => property.children?.[0] ?? []) : [];
  return [...keys.filter(({ value }) => seen.has(value) || !seen.add(value)), ...children.flatMap(repeatedKeys)];
}

function numbersIn(node: Node): Node[] {
  return node.type === "number" ? [node] : (node.children ?? []).flatMap(numbersIn);
}
