import { isAbsolute, resolve } from "node:path";
import type { Answer } from "../../contracts/core/answer.js";
import { type JsonObject, leavesOf } from "../../contracts/core/json.js";
import type { LaunchSandbox } from "../../contracts/core/process.js";
import { guessFileRole, isSystemPath } from "../guess/file-role.js";
import { holdsSecret } from "../guess/file-types.js";
import { startOf } from "../guess/words.js";

const MOST_NAMES = 4;
const FILE_NAME = /^[^\n\0]{1,300}\.[a-z]\w{0,7}$/i;
const PATH_IN_PROSE = /(?<![\w/:.])\/[\w./@-]{1,300}\.[a-z]{1,8}(?![\w/-]|\.\w)/gi;

export interface OutputFile {
  path: string;
  content: string;
}

/** Finds the text file that a call has written, among those that it names. An export's answer says little else. */
export class OutputFiles {
  private readonly contents = new Map<string, string | undefined>();

  /** `isTaken` tells the project's own files, which may change. */
  constructor(
    private readonly sandbox: LaunchSandbox,
    private readonly isTaken: (path: string) => boolean,
  ) {}

  /** Before a call, so that a file which it only reads is not taken for its work. */
  lookAt(args: JsonObject): void {
    for (const path of this.namedIn(args)) this.contents.set(path, this.sandbox.readText(path));
  }

  /** Give the `answer` only for a write, since a read may name any file that it has found. */
  writtenBy(args: JsonObject, answer?: Answer): OutputFile | undefined {
    for (const path of [...this.namedIn(args), ...this.announcedIn(answer?.text ?? "")]) {
      const [before, content] = [this.contents.get(path), this.sandbox.readText(path)];
      this.contents.set(path, content);
      if (content !== undefined && content !== before && !holdsSecret(content)) return { path, content };
    }
    return undefined;
  }

  /** An answer may also mention a file that was there before. A name with digits may hold a date, and be another tomorrow. */
  private announcedIn(text: string): string[] {
    const isSteady = (path: string): boolean =>
      this.sandbox.folders.some((folder) => path.startsWith(folder) && !/\d/.test(path.slice(folder.length)));
    const paths = (startOf(text).match(PATH_IN_PROSE) ?? []).filter((path) => this.mayHold(path) && isSteady(path));
    const written = paths.length > 0 ? this.sandbox.writtenFiles() : undefined;
    return paths.filter((path) => written?.get(path)?.isNew).slice(0, MOST_NAMES);
  }

  private namedIn(args: JsonObject): string[] {
    const texts = leavesOf(args).filter((value) => typeof value === "string");
    const names = texts.filter((text) => FILE_NAME.test(text)).slice(0, MOST_NAMES);
    const bases = [...texts.filter((text) => isAbsolute(text) && !FILE_NAME.test(text)), ...this.sandbox.folders];
    const paths = names.flatMap((name) => bases.map((base) => resolve(base, name)));
    return [...new Set(paths)].filter((path) => this.mayHold(path));
  }

  private mayHold(path: string): boolean {
    const isOurs = this.sandbox.folders.some((folder) => path.startsWith(`${folder}/`));
    return isOurs && !isSystemPath(path) && guessFileRole(path).value === "data" && !this.isTaken(path);
  }
}
