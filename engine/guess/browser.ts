import type { Named } from "../../contracts/core/session.js";

/** How a PNG, a JPEG and a WebP begin in base64. */
const IMAGE = /^(iVBORw0KGgo|\/9j\/|UklGR)[\w+/=]{20}/;
const VERSION = /\b(\w{0,8}Chrome|Chromium|Firefox|Edg)\/[\d.]{1,20}/g;

export function drivesABrowser(tools: Named[]): boolean {
  return tools.some(({ name }) => /screenshot|browser|navigate/i.test(name));
}

/** Puts `mask` in place of a screenshot, and of the version in a user agent. Both depend on the installed browser. */
export function withoutBrowserDetails(line: string, mask: string): string {
  return IMAGE.test(line) ? mask : line.replace(VERSION, (_, name: string) => `${name}/${mask}`);
}
