import { closeSync, copyFileSync, openSync, readFileSync, truncateSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type BodyMark, type BodyRead, type ReadWatcher, WATCH_READS } from "../../contracts/core/api.js";
import { isObject, parseJson } from "../../contracts/core/json.js";
import { builtScript } from "../driver/built-script.js";

/** No JSON writer starts an object or a list like this. The hooks have it too. */
const MARK_START = "\r\t\r\t";

/** Puts the hooks for Node and Python in a folder that a launch can see, and reads what they report there. */
export class HookedReads implements ReadWatcher {
  private readonly log: string;

  constructor(private readonly folder: string) {
    this.log = join(folder, "reads.jsonl");
    closeSync(openSync(this.log, "w"));
    copyFileSync(builtScript("src/api/hooks/node.cjs"), join(folder, "node.cjs"));
    copyFileSync(builtScript("../src/api/hooks/sitecustomize.py"), join(folder, "sitecustomize.py"));
  }

  variables({ NODE_OPTIONS = "", PYTHONPATH }: Record<string, string>): Record<string, string> {
    return {
      [WATCH_READS]: this.log,
      NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(join(this.folder, "node.cjs"))}`.trim(),
      PYTHONPATH: [this.folder, PYTHONPATH].filter(Boolean).join(delimiter),
    };
  }

  /** The mark is JSON too, spelt in spaces and tabs. It stands inside the brackets, where no client trims it. */
  marked(body: unknown, mark: BodyMark): string {
    const text = JSON.stringify(body);
    if (typeof body !== "object" || body === null) return text;
    const bits = [...Buffer.from(JSON.stringify(mark))].map((byte) => byte.toString(2).padStart(8, "0")).join("");
    return `${text[0]}${MARK_START}${bits.replaceAll("0", " ").replaceAll("1", "\t")}\r${text.slice(1)}`;
  }

  /** A hook writes each line before the server goes on, so all of a call's are there once it has replied. */
  reported(): BodyRead[] {
    const lines = readFileSync(this.log, "utf8").split("\n");
    truncateSync(this.log);
    return lines.map(parseJson).filter((read): read is BodyRead => isObject(read) && Array.isArray(read.path));
  }
}
