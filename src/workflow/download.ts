import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { lineage } from "../files/paths.js";

/** The options of npx and uv that take the next word as their value. */
const TAKES_VALUE =
  /^(-[pwfic]|--(package|registry|cache|prefix|from|with(-editable|-requirements)?|python|(default-|extra-)?index(-url)?|find-links|directory|project|extra|group|constraints|overrides|prerelease|exclude-newer|env-file|cache-dir))$/;

/**
 * For a server behind npx, uvx or `uv run`: a command that fills the launcher's cache, and does not start the server.
 * The sandbox has no network, so this has to run first.
 */
export function downloadCommand([program = "", ...rest]: string[], cwd: string): string[] | undefined {
  const launcher = basename(program);
  const [own, [target, ...after]] = upToOperand(rest);
  if (target === undefined) return undefined;
  if (launcher === "npx") return npmDownload(own, target, cwd);
  if (launcher === "uvx") return uvxDownload(own, target);
  if (launcher === "npm" && ["exec", "x"].includes(target)) return downloadCommand(["npx", ...own, ...after], cwd);
  if (launcher !== "uv") return undefined;
  if (target === "tool" && after[0] === "run") return downloadCommand(["uvx", ...own, ...after.slice(1)], cwd);
  return target === "run" ? uvRunDownload(own, after, cwd) : undefined;
}

function upToOperand(words: string[]): [options: string[], rest: string[]] {
  const first = words.findIndex((word, index) => !word.startsWith("-") && !TAKES_VALUE.test(words[index - 1] ?? ""));
  const end = first === -1 ? words.length : first;
  return [words.slice(0, end).filter((word) => word !== "--"), words.slice(end)];
}

function npmDownload(options: string[], target: string, cwd: string): string[] | undefined {
  const namesPackage = options.some((word) => /^(-p|--package)(=|$)/.test(word));
  const isInstalled = lineage(cwd).some((folder) =>
    [".bin", ""].some((kind) => existsSync(join(folder, "node_modules", kind, target))),
  );
  if (!namesPackage && isInstalled) return undefined;
  const others = options.filter((word) => word !== "-y" && word !== "--yes");
  return ["npx", "--yes", ...others, ...(namesPackage ? [] : ["--package", target]), "--call", "true"];
}

function uvxDownload(options: string[], target: string): string[] {
  const namesPackage = options.some((word) => /^--from(=|$)/.test(word));
  const requirement = target.replace(/@latest$/, "").replace(/@(?=\d)/, "==");
  return ["uvx", ...options, ...(namesPackage ? [] : ["--from", requirement]), "python", "-c", "pass"];
}

function uvRunDownload(globalOptions: string[], words: string[], cwd: string): string[] | undefined {
  const [options, [target = ""]] = upToOperand(words);
  const script = resolve(cwd, target);
  if (target.endsWith(".py") && existsSync(script) && /^# \/\/\/ script/m.test(readFileSync(script, "utf8")))
    return ["uv", ...globalOptions, "sync", "--script", target];
  const needsMore = options.some((word) => /^(-w|--with|--extra|--group|--all-)/.test(word));
  const kept = options.filter((word) => !["-m", "--module"].includes(word));
  return needsMore ? ["uv", ...globalOptions, "run", ...kept, "python", "-c", "pass"] : undefined;
}
