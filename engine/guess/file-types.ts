import { isUtf8 } from "node:buffer";
import { basename, extname } from "node:path";
import { isBuildName, isPackagesName } from "./files.js";
import { type Guess, likely, unsure } from "./guess.js";
import { isSecretName } from "./secret.js";
import { startOf } from "./words.js";

/** Each type's extensions, and the other words by which prose asks for it. */
const TYPES = {
  javascript: ["js mjs cjs jsx", /\b(javascript|ecmascript)\b/i],
  typescript: ["ts mts cts tsx", /\btypescript\b/i],
  python: ["py", /\bpython\b/i],
  go: ["go", /\b(golang|go (file|source|code|package))/i],
  rust: ["rs", /\brust\b/i],
  java: ["java kt", /\b(java|kotlin)\b/i],
  c: ["c cc cpp h", /\bc\+\+|\bC (file|source|code)/],
  ruby: ["rb", /\bruby\b/i],
  php: ["php", /\bphp\b/i],
  component: ["vue svelte", /\b(vue|svelte)\b/i],
  shell: ["sh", /\b(shell|bash) script/i],
  markdown: ["md", /\bmarkdown\b/i],
  csv: ["csv tsv", /\bcsv\b/i],
  json: ["json", /\bjson (file|document|data)/i],
  yaml: ["yaml yml", /\byaml\b/i],
  xml: ["xml", /\bxml\b/i],
  html: ["html htm", /\bhtml\b/i],
  css: ["css", /\b(css|stylesheet)\b/i],
  pdf: ["pdf", /\bpdfs?\b/i],
  image: ["png jpg jpeg gif webp", /\b(images?|photos?|pictures?|png|jpe?g)\b/i],
  audio: ["wav mp3 ogg", /\baudio\b/i],
  spreadsheet: ["xlsx", /\b(excel|xlsx|spreadsheet|workbook)/i],
  document: ["docx", /\b(docx|word document)/i],
  notebook: ["ipynb", /\b(jupyter|notebook)/i],
  archive: ["zip", /\bzip\b/i],
  text: ["txt", /\bplain text\b/i],
} satisfies Record<string, [extensions: string, mention: RegExp]>;

export type FileType = keyof typeof TYPES;

const ALL = Object.keys(TYPES) as FileType[];
export const CODE_TYPES = ALL.slice(0, ALL.indexOf("shell"));
const ABOUT_CODE =
  /\b(source (code|files?)|code (files?|base)|codebase|\w{0,8}lint(er|ing)?|symbols?|diagnostics|refactor\w{0,3}|language server|LSP|syntax tree|AST|call hierarchy)\b/i;

export function extensionOf(type: FileType): string {
  return TYPES[type][0].split(" ")[0] ?? "";
}

export function fileTypeOf(path: string): FileType | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return ALL.find((type) => TYPES[type][0].split(" ").includes(extension));
}

/** The types of file that a tool's name, its description or a refusal asks for. `code` is any programming language. */
export function guessFileTypes(prose: string): Guess<(FileType | "code")[]> {
  const text = startOf(prose).replaceAll("_", " ");
  const byExtension = (text.match(/(?<![\w/])\.\w{1,6}\b/g) ?? []).map((extension) => fileTypeOf(`a${extension}`));
  const named = ALL.filter((type) => TYPES[type][1].test(text) || byExtension.includes(type));
  const asksForCode = ABOUT_CODE.test(text) && !named.some((type) => CODE_TYPES.includes(type));
  if (named.length > 0) return likely(asksForCode ? [...named, "code"] : named);
  return unsure(asksForCode ? ["code"] : []);
}

/** Whether a folder holds what a project is made of, and not its packages, its build or a tool's state. */
export function isSourceFolder(name: string): boolean {
  return !name.startsWith(".") && !isPackagesName(name) && (name === "lib" || !isBuildName(name));
}

/** How well a file of a project stands for its type: 0 if it must not be used, and less than 1 for a test or a config. */
export function worthAsExample(path: string): number {
  const name = basename(path);
  if (/^\.|lock\b|^crosscheck|\.(min|d)\.\w+$/.test(name) || isSecretName(name)) return 0;
  return /\b(config|conf|setup|tests?|spec|package|tsconfig|__init__)\b|^test_|_test\./.test(path) ? 0.1 : 1;
}

/** Whether source code gives a literal value to something that is named like a secret. */
export function holdsSecret(code: string): boolean {
  const assignments = code.matchAll(/\b([\w-]{1,60})["']?[ \t]{0,4}[:=][ \t]{0,4}["'`][^"'`\s]{8}/g);
  return [...assignments].some(([, name = ""]) => isSecretName(name)) || /:\/\/[^\s/:]{1,60}:[^\s@]{1,200}@/.test(code);
}

/** Undefined for a binary file. */
export function textOf(content: Buffer): string | undefined {
  return isUtf8(content) && !content.includes(0) ? content.toString() : undefined;
}
