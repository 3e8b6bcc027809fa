import { basename, dirname, extname, isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { guessPathSpelling, mayBeEither, mayBeFolder, namesSomethingNew, type PathSpelling } from "../guess/field.js";
import { isSystemPath } from "../guess/file-role.js";
import { extensionOf, guessFileTypes } from "../guess/file-types.js";
import type { GivenFile } from "./given-files.js";
import type { Slot } from "./slots.js";
import type { Style, ValueContext } from "./value-context.js";
import { FILES, FOLDERS, NUMBERED } from "./vocabulary.js";

const USUAL_SHARES: Record<PathSpelling, number> = { absolute: 1, relative: 0.5, bare: 0.05, uri: 0 };
/** The share of each spelling other than the one that a description asks for. */
const UNASKED_SHARE = 0.03;

/** Some files or folders, by their paths from `base`. */
interface Places {
  name: string;
  weight: number;
  paths: { absolute: string; relative: string }[];
}

/** The paths for a slot in the sandbox: of files that exist, and of files and folders that calls may make. */
export function pathStyles(slot: Slot, { folders, files, memory, intent, taken }: ValueContext): Style[] {
  // A server that names its own folder may refuse any other.
  const ours = folders ? [...(memory?.folders ?? []), ...folders] : [];
  const [base] = ours;
  const spelling = guessPathSpelling(slot.key, `${slot.complaints} ${slot.description}`).value;
  const isPath = slot.kind === "path" || slot.kind === "folder" || (slot.kind === "url" && spelling === "uri");
  if (base === undefined || !isPath) return [];
  const isFolder = mayBeFolder(slot, slot.description);
  const types = guessFileTypes(`${slot.complaints} ${slot.description} ${slot.toolProse}`).value;
  const under = (name: string, weight: number, names: string[]): Places => ({
    name,
    weight,
    paths: names.map((relative) => ({ absolute: `${base}/${relative}`, relative })),
  });
  const existing = (name: string, weight: number, given: GivenFile[], asFolder = isFolder): Places => {
    const spell = asFolder ? dirname : String;
    const paths = given.map(({ path, relativePath }) => ({ absolute: spell(path), relative: spell(relativePath) }));
    return { name, weight: isFolder ? weight / 2 : weight, paths };
  };

  const usable = intent === "create" && !isFolder ? undefined : namesSomethingNew(slot) ? undefined : files;
  const asked = usable?.ofTypes(types) ?? [];
  const others = usable?.all.filter((file) => !asked.includes(file)) ?? [];
  // A tool that names many types of file takes any.
  const extensions = types.length > 2 ? [] : types.filter((type) => type !== "code").map(extensionOf);
  const typed = extensions.flatMap((extension) => [`report.${extension}`, `plan.${extension}`]);
  const untypedShare = typed.length > 0 ? 0.2 : 1;
  const places = [
    existing("asked file", 12, asked),
    existing("other file", asked.length > 0 ? 0.3 : 3, others),
    existing(
      "searched folder",
      isFolder || mayBeEither(slot.description) ? 12 : 0,
      usable?.toSearch?.slice(0, 1) ?? [],
      true,
    ),
    under("folder", isFolder ? 2 : 0.2, FOLDERS),
    under("file", isFolder ? 0.1 : 3 * untypedShare, FILES),
    under(
      "numbered file",
      isFolder ? 0 : 0.6 * untypedShare,
      NUMBERED.map((name) => `${name}.md`),
    ),
    under("typed file", isFolder ? 0 : intent === "read" ? 0.5 : 6, typed),
  ];
  const shares = Object.entries(USUAL_SHARES).map(([one, usual]) => ({
    one: one as PathSpelling,
    share: spelling === undefined ? usual : one === spelling ? 1 : usual && UNASKED_SHARE,
  }));
  const styles = places.flatMap(({ name, weight, paths }) =>
    shares.map(({ one, share }) => ({
      name: `${name} ${one}`,
      weight: weight * share,
      values: [...new Set(paths.map((path) => spelt(path, one)))].filter((path) => !files?.isTaken(path)),
    })),
  );
  // A write to the folder itself would be one that is refused, or one that empties it.
  const takesBase = intent === "read" || (isFolder && intent === "change");
  // Elsewhere, a folder may be missing, or on another device.
  const isOurFile = (path: string): boolean =>
    extname(path) !== "" &&
    !path.includes("://") &&
    (!isAbsolute(path) || [...ours, files?.project].some((one) => path.startsWith(`${one}/`)));
  const source = namesSomethingNew(slot) && !isFolder && typed.length === 0 && taken.map(String).findLast(isOurFile);
  const beside = source ? besideOf(source).filter((path) => !files?.isTaken(path)) : [];
  return [
    ...styles,
    { name: "beside", weight: 4, values: beside },
    {
      name: "base",
      weight: isFolder ? 3 : 0.4,
      values: takesBase && (folders?.includes(base) || !isSystemPath(base)) ? [base] : [],
    },
  ];
}

/** New names in the folder of a path that the call already has. */
function besideOf(path: string): string[] {
  return ["copy", "moved"].map((name) => join(dirname(path), name + extname(path)));
}

function spelt(path: Places["paths"][number], spelling: PathSpelling): string {
  if (spelling === "uri") return pathToFileURL(path.absolute).href;
  return spelling === "bare" ? basename(path.relative) : path[spelling];
}
