import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { at, isObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { placeholdersIn, SANDBOX_SCRATCH, wordsOf } from "../../contracts/core/placeholders.js";
import type { Launch, LaunchSandbox } from "../../contracts/core/process.js";
import type { FilesStep, ProjectFile } from "../../contracts/core/project-file.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { Named } from "../../contracts/core/session.js";
import { openBinaries } from "../../oracles/open.js";
import { guessKind } from "../guess/field.js";
import {
  CODE_TYPES,
  type FileType,
  fileTypeOf,
  guessFileTypes,
  holdsSecret,
  textOf,
  worthAsExample,
} from "../guess/file-types.js";
import { repositoryKeyOf } from "../guess/folders.js";
import { type Position, positionsIn } from "../guess/positions.js";
import { guessIntent, guessReadStyle } from "../guess/tool.js";
import { propertiesOf } from "../schema/shapes.js";
import { isAboutBinaries } from "./binary-access.js";
import { GivenBinaries } from "./given-binaries.js";
import { FILES_TO_SEARCH, SAMPLE_FILES } from "./sample-files.js";
import { sampleRepository } from "./sample-repository.js";
import type { CallTarget } from "./tool-access.js";

/** A scenario holds each copy whole, so a larger file of the project gives way to a sample of ours. */
const LARGEST_COPY = { text: 8 * 1024, binary: 32 * 1024 };
const BEST_SIZE = 1000;
const MOST_READ = 12;
const MOST_TYPES = 8;
const MOST_LANGUAGES = 2;
const DEEPEST_SCHEMA = 6;
/** In a folder of its own, a copy is under the same config as its original, but imports none of its neighbours. */
const COPY_FOLDER = "crosscheck";
const REPOSITORY_FOLDER = "sample-repo";

export type AskedType = FileType | "code";

/** A file that exists for the server, and so can be given to a path argument. */
export interface GivenFile {
  /** As the server sees it. */
  path: string;
  /** From the folder that the server is likely to resolve it against. */
  relativePath: string;
  type: FileType | "binary";
  /** Absent if it is no text, or too large to read. */
  text?: string;
  positions: Position[];
  /** Writes the copy. Absent if the file is the original. */
  step?: FilesStep;
}

/** The values of `${project}` and `${folder}`, where the server may write to them. */
export interface CopyPlaces {
  project?: string;
  /** Set only if the server was told to use it, since it may then refuse any other. */
  folder?: string;
  scratch: string;
}

/** Writes a sample where every launch sees it, and returns its path. */
type SampleStore = (name: string, content: Buffer) => string;

/** The project's own files, for calls whose answers are not kept. */
export function originalsIn(sandbox: LaunchSandbox, tools: Named[], store: SampleStore): GivenFiles {
  return new GivenFiles(once(sandbox), undefined, store).chooseFor(tools);
}

/** Copies, for a recording, which must not change when the project's files do. `folder` is the value of `${folder}`. */
export function copiesIn({ sandbox, ...launch }: Launch, folder: unknown, tools: Named[]): GivenFiles | undefined {
  if (!sandbox) return undefined;
  const isTold = folder !== SANDBOX_SCRATCH || placeholdersIn(wordsOf(launch)).includes("scratch");
  const own = sandbox.folders.find((one) => isTold && one === folder);
  const places = { project: sandbox.project, folder: own, scratch: SANDBOX_SCRATCH };
  return new GivenFiles(once(sandbox), places).chooseFor(tools);
}

/** Most servers take no file, so the project is not listed until one is wanted. */
function once(sandbox: LaunchSandbox): () => ProjectFile[] {
  const list = remembering((of: LaunchSandbox) => of.projectFiles());
  return () => list(sandbox);
}

/** Chooses files of the types that tools ask for: the fixture's, else the project's, else samples of our own. */
export class GivenFiles {
  private readonly byType = new Map<GivenFile["type"], GivenFile[]>();
  /** Present for a server that is about binaries. */
  binaries?: GivenBinaries;
  /** Our files for a tool that searches. One step writes them all, since a result also says which are not in it. */
  toSearch?: GivenFile[];
  /** Our repository, for a recording of tools that take one. */
  repository?: { path: string; step: FilesStep };
  private readonly tools = new Map<string, Named>();
  private taken?: Set<string>;
  private entries?: string[];
  private present: GivenFile[] = [];

  /** With `places`, tools get copies, which a recording can hold. Without, they get the originals. */
  constructor(
    private readonly listed: () => ProjectFile[],
    private readonly places?: CopyPlaces,
    private readonly store?: SampleStore,
  ) {}

  get project(): string | undefined {
    return this.places?.project;
  }

  /** The files that exist now. A copy exists once the steps of `setUp` have been played. */
  get all(): GivenFile[] {
    return this.places ? this.present : [...this.byType.values()].flat();
  }

  ofTypes(asked: AskedType[]): GivenFile[] {
    const types: string[] = asked.flatMap((type) => (type === "code" ? CODE_TYPES : type));
    return this.all.filter(({ type }) => types.includes(type));
  }

  /** Whether a recording must keep off this path, since the project has a file or folder there that may change. */
  isTaken(path: string): boolean {
    return this.project !== undefined && this.ofProject().has(resolve(this.project, path));
  }

  /** The names at the top of the project, where a recording must keep off it. */
  projectEntries(): string[] {
    if (this.project === undefined) return [];
    this.entries ??= [...this.ofProject()].flatMap((path) => (dirname(path) === this.project ? basename(path) : []));
    return this.entries;
  }

  private ofProject(): Set<string> {
    this.taken ??= new Set(this.listed().flatMap((file) => (file.origin === "fixture" ? [] : withFolders(file.path))));
    return this.taken;
  }

  /** The steps that write the copies which a call and its answer speak of, by their own names or by their folder's. */
  stepsFor(text: string): FilesStep[] {
    const isNamed = (file: GivenFile): boolean => {
      const folder = dirname(file.relativePath);
      // A search may find nothing, or give only a count.
      if (this.toSearch?.includes(file)) return text.includes(folder);
      const namesFolder = folder !== "." && [`${folder}"`, `${folder}/"`].some((end) => text.includes(end));
      // A server that keeps each thing in a file may list it without its extension.
      const namesStem =
        folder === "." && [",", "]", "}"].some((end) => text.includes(`"${parse(file.path).name}"${end}`));
      return namesFolder || namesStem || text.includes(file.relativePath);
    };
    const repository = this.repository && text.includes(this.repository.path) ? [this.repository] : [];
    return [...this.all.filter(isNamed), ...repository].flatMap(({ step }) => step ?? []);
  }

  /** The steps that write our repository into a fresh state, and the copies if it is to have those. */
  setUp({ withCopies = true } = {}): FilesStep[] {
    this.present = withCopies ? [...[...this.byType.values()].flat(), ...(this.toSearch ?? [])] : [];
    return [...new Set([...this.present, this.repository].flatMap((one) => one?.step ?? []))];
  }

  /**
   * Adds our own `programs` and the files that the user named, if the server is about binaries. A recording holds a copy
   * of each of ours, and uses one of the user's only if every checkout has it.
   */
  withBinaries(target: CallTarget, programs: () => { name: string; bytes: Buffer }[]): this {
    if (!isAboutBinaries(target)) return this;
    const { places, store } = this;
    const { elf, binary, rust } = target.settings;
    const isCommitted = (path: string): boolean =>
      this.listed().some((file) => file.path === path && file.origin === "committed");
    const named = [...new Set([...elf, ...binary, ...rust])].filter((path) => !places || isCommitted(path));
    const ours = programs().flatMap(({ name, bytes }) => {
      const copy = store && (() => store(name, bytes));
      const files = copy
        ? [givenFile(copy(), name, "binary", undefined)]
        : this.copiesOf({ name, path: name }, "binary", bytes);
      return files.map((file) => ({ ...file, copy, binary: openBinaries(bytes)[0] }));
    });
    const users = named.map((path) => ({ path, binary: openBinaries(path)[0], isUsers: true }));
    this.byType.set("binary", ours);
    this.binaries = new GivenBinaries(target, [...users, ...ours]);
    return this;
  }

  /** Chooses files for each tool that takes the path of one. A tool is given again once more of its arguments are known. */
  chooseFor(added: Named[]): this {
    for (const tool of added) this.tools.set(tool.name, tool);
    const tools = [...this.tools.values()];
    const taking = tools.flatMap((tool) => {
      const descriptions = pathDescriptionsIn(tool.inputSchema);
      const prose = [tool.name, ...descriptions, tool.description].join(" ");
      return descriptions.length > 0 ? [{ intent: guessIntent(tool).value, types: guessFileTypes(prose).value }] : [];
    });
    // Where a tool makes files, the others can read those, and only need the types that it cannot make up.
    const canWrite = taking.some(({ intent }) => intent === "create");
    const reading = taking.filter(({ intent }) => intent !== "create");
    // A tool that names no type most likely takes those that its neighbours name.
    const asked = reading.flatMap(({ types }) => types);
    this.choose(asked.length > 0 || canWrite || reading.length === 0 ? asked : ["code", "markdown"]);
    const readsItsFolder = this.places?.folder && tools.every((tool) => guessIntent(tool).value === "read");
    if (!canWrite && (reading.length > 0 || readsItsFolder) && tools.some(searches))
      this.toSearch ??= this.filesToSearch();
    if (this.places && tools.some(repositoryKeyOf)) this.repository ??= repositoryIn(this.places);
    return this;
  }

  private filesToSearch(): GivenFile[] {
    if (!this.places) return [];
    const variable = this.places.folder ? "folder" : this.places.project ? "project" : "scratch";
    const named = Object.entries(FILES_TO_SEARCH).map(
      ([name, text]) => [join(COPY_FOLDER, "notes", name), text] as const,
    );
    const step = { files: Object.fromEntries(named.map(([name, text]) => [`\${${variable}}/${name}`, text])) };
    const base = this.places[variable] as string;
    return named.map(([name, text]) => ({
      ...givenFile(join(base, name), name, fileTypeOf(name) ?? "text", text),
      step,
    }));
  }

  choose(asked: AskedType[]): void {
    for (const type of asked.flatMap((one) => (one === "code" ? this.languages() : one)))
      if (!this.byType.has(type) && this.byType.size < MOST_TYPES) this.byType.set(type, this.filesOf(type));
  }

  private languages(): FileType[] {
    const byType = groupBy(this.examples(), ({ path }) => fileTypeOf(path) ?? "");
    const used = CODE_TYPES.filter((type) => byType.has(type));
    const count = (type: FileType): number => byType.get(type)?.length ?? 0;
    const commonest = used.sort((one, other) => count(other) - count(one)).slice(0, MOST_LANGUAGES);
    return commonest.length > 0 ? commonest : ["javascript", "typescript", "python"];
  }

  private examples(): ProjectFile[] {
    return this.listed().filter(({ name, size }) => size > 0 && worthAsExample(name) > 0);
  }

  private filesOf(type: FileType): GivenFile[] {
    const isCode = CODE_TYPES.includes(type);
    // A copy goes into a file to commit. A file that is not committed itself may hold private data.
    const mayUse = ({ origin, size }: ProjectFile): boolean =>
      !this.places || origin === "fixture" || (size <= LARGEST_COPY.binary && (origin === "committed" || isCode));
    const worth = ({ name, size, origin }: ProjectFile): number =>
      (origin === "fixture" ? 100 : worthAsExample(name)) / (1 + Math.abs(Math.log(size / BEST_SIZE)));
    const candidates = this.examples()
      .filter((file) => fileTypeOf(file.path) === type && mayUse(file))
      .sort((one, other) => worth(other) - worth(one))
      .slice(0, MOST_READ);
    for (const file of candidates) {
      const content = file.size <= LARGEST_COPY.binary ? file.read() : undefined;
      const text = content && textOf(content);
      const isHeld = content !== undefined && (text ?? "").length <= LARGEST_COPY.text;
      if (text !== undefined && isCode && positionsIn(text).length === 0) continue;
      // A fixture is test data, so to use a large one in place does no harm.
      if (!this.places || (file.origin === "fixture" && !isHeld)) return [givenFile(file.path, file.name, type, text)];
      if (isHeld && !holdsSecret(text ?? "")) return this.copiesOf(file, type, content);
    }
    const [name, content] = SAMPLE_FILES[type] ?? [];
    if (!name || !content) return [];
    const bytes = Buffer.from(content);
    if (this.places) return this.copiesOf({ name, path: name }, type, bytes);
    return this.store ? [givenFile(this.store(name, bytes), name, type, textOf(bytes))] : [];
  }

  /** A copy never covers a file of the project, which may be the server's own code. */
  private copiesOf(
    original: Pick<ProjectFile, "name" | "path"> & Partial<ProjectFile>,
    type: GivenFile["type"],
    content: Buffer,
  ): GivenFile[] {
    if (!this.places) return [];
    const { project, folder, scratch } = this.places;
    const text = textOf(content);
    const copy = (variable: string, base: string, name: string): GivenFile => ({
      ...givenFile(join(base, name), name, type, text),
      step: { files: { [`\${${variable}}/${name}`]: text ?? { base64: content.toString("base64") } } },
    });
    if (original.origin === "fixture") return [copy("scratch", scratch, original.name)];
    const name = basename(original.name);
    const inProject = project ? [copy("project", project, join(dirname(original.name), COPY_FOLDER, name))] : [];
    if (folder === undefined || folder === project) return project ? inProject : [copy("scratch", scratch, name)];
    const isInFolder = !relative(folder, original.path).startsWith("..") && original.origin !== undefined;
    return isInFolder ? inProject : [copy("folder", folder, name), ...inProject];
  }
}

function repositoryIn({ folder, scratch }: CopyPlaces): NonNullable<GivenFiles["repository"]> {
  const [variable, base] = folder ? ["folder", folder] : ["scratch", scratch];
  const files = Object.entries(sampleRepository()).map(([name, content]) => [
    `\${${variable}}/${REPOSITORY_FOLDER}/${name}`,
    typeof content === "string" ? content : { base64: content.toString("base64") },
  ]);
  return { path: join(base, REPOSITORY_FOLDER), step: { files: Object.fromEntries(files) } };
}

function searches(tool: Named): boolean {
  const parameters = Object.entries(propertiesOf(Object(tool.inputSchema)));
  const takesQuery = parameters.some(([key, schema]) =>
    ["query", "glob"].includes(guessKind(key, Object(schema)).value),
  );
  return takesQuery && guessReadStyle(tool.name).value === "list";
}

function withFolders(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...withFolders(dirname(path))];
}

function givenFile(path: string, relativePath: string, type: GivenFile["type"], text: string | undefined): GivenFile {
  return { path, relativePath, type, text, positions: positionsIn(text ?? "") };
}

/** For each argument that takes a path, at any depth, its key and description. */
function pathDescriptionsIn(schema: unknown, depth = 0): string[] {
  if (typeof schema !== "object" || schema === null || depth > DEEPEST_SCHEMA) return [];
  const properties = at(schema, "properties");
  const own = Object.entries(isObject(properties) ? properties : {}).flatMap(([key, inner]) => {
    const kind = guessKind(key, isObject(inner) ? inner : {}).value;
    return kind === "path" || kind === "folder" ? `${key} ${at(inner, "description") ?? ""}` : [];
  });
  return [...own, ...Object.values(schema).flatMap((inner) => pathDescriptionsIn(inner, depth + 1))];
}
