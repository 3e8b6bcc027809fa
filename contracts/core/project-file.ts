/** A file of the project or the fixture that a launch in the sandbox can see. */
export interface ProjectFile {
  /** As the server sees it. */
  path: string;
  /** Its path from the project's folder, or from the fixture's. */
  name: string;
  size: number;
  origin: "fixture" | "committed" | "uncommitted";
  read(): Buffer | undefined;
}

/** Writes these files into the sandbox. A path or a link may hold variables, and a content is taken as it stands. */
export interface FilesStep {
  readonly files: Readonly<Record<string, string | { base64: string } | { link: string }>>;
}

/** Those that it writes, and those that its links lead to. */
export function pathsIn({ files }: FilesStep): string[] {
  return Object.entries(files).flatMap(([path, content]) =>
    typeof content === "object" && "link" in content ? [path, content.link] : path,
  );
}
