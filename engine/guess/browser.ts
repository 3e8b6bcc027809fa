import type { Named } from "../../contracts/core/session.js";
import { SITE_FIELDS } from "../../contracts/core/site.js";
import { phraseOf } from "./words.js";

/** How a PNG, a JPEG and a WebP begin in base64. */
const IMAGE = /^(iVBORw0KGgo|\/9j\/|UklGR)[\w+/=]{20}/;
const VERSION = /\b(\w{0,8}Chrome|Chromium|Firefox|Edg)\/[\d.]{1,20}/g;

export function drivesABrowser(tools: Named[]): boolean {
  return tools.some(({ name }) => /screenshot|browser|navigate/i.test(name));
}

function namesAnElement(key: string): boolean {
  return /^(css )?(selector|ref|uid|target|element)$/.test(phraseOf(key));
}

/** Whether one of a server's `tools` acts on a browser's page. Calls at once share its focus, so it is no store. */
export function actsOnAPage(tool: Named, keys: string[], tools: Named[]): boolean {
  const hasPages = drivesABrowser(tools) && tools.some(({ name }) => /\bclick\b/.test(phraseOf(name)));
  return hasPages && (drivesABrowser([tool]) || keys.some(namesAnElement));
}

/** The field of our site that a tool can work on, if one of these arguments names an element. Most elements would refuse it. */
export function siteFieldFor(tool: string, keys: string[]): (typeof SITE_FIELDS)["text" | "choice"] | undefined {
  if (!keys.some(namesAnElement)) return undefined;
  if (/\b(type|fill|input)\b/.test(phraseOf(tool))) return SITE_FIELDS.text;
  return /\bselect\b/.test(phraseOf(tool)) ? SITE_FIELDS.choice : undefined;
}

/** Puts `mask` in place of a screenshot, and of the version in a user agent. Both depend on the installed browser. */
export function withoutBrowserDetails(line: string, mask: string): string {
  return IMAGE.test(line) ? mask : line.replace(VERSION, (_, name: string) => `${name}/${mask}`);
}
