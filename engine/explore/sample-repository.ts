// A small git repository as plain files, so that a scenario can hold it and no program is needed to make it.

import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";

const AUTHOR = "Alpha Beta <alpha@example.invalid>";
const FIRST = { "notes.md": "# Notes\n\nGreen tea\n" };
const SECOND = { "notes.md": "# Notes\n\nGreen tea\nTrains to Oslo\n", "plan.txt": "Buy tickets\n" };
/** Each follows the one before it, and is the tip of its `refs`. Its files are in the order of their names. */
const COMMITS = [
  {
    message: "Add the notes",
    seconds: 1_579_080_600,
    files: FIRST,
    refs: ["refs/heads/feature/login", "refs/tags/v1.0.0", "refs/remotes/origin/main", "origin/refs/heads/main"],
  },
  { message: "Plan the trip to Oslo", seconds: 1_583_055_000, files: SECOND, refs: ["refs/heads/main"] },
  {
    message: "List what to pack",
    seconds: 1_585_733_400,
    files: { ...SECOND, "suitcase.txt": "A warm coat\n" },
    refs: ["refs/heads/feature/packing"],
  },
];
/** Since the last commit, one file has a change that is staged, one has a change that is not, and one is new. */
const STAGED = { ...SECOND, "plan.txt": "Buy tickets\nBook a room\n" };
const WORK_TREE = { ...STAGED, "notes.md": "# Notes\n\nBlack tea\nTrains to Oslo\n", "draft.md": "An idea\n" };
/** The remote is a bare repository inside this one, and borrows its objects. */
const CONFIG = `[user]
name = Alpha Beta
email = alpha@example.invalid
[remote "origin"]
url = .git/origin
fetch = +refs/heads/*:refs/remotes/origin/*
[branch "main"]
remote = origin
merge = refs/heads/main
`;
const ON_MAIN = "ref: refs/heads/main\n";
const FILE_MODE = 0o100644;

export const REPOSITORY_FILE_NAMES = Object.keys(WORK_TREE);
export const REVISIONS = ["HEAD", "main", "feature/login", "HEAD~1", "feature/packing"];

type Blobs = [name: string, id: Buffer][];

/** By each file's path in the repository. */
export function sampleRepository(): Record<string, string | Buffer> {
  const inGitFolder: Record<string, string | Buffer> = {};
  const store = (type: string, content: Buffer): Buffer => {
    const whole = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = sha1(whole);
    // With no compression, every version of zlib gives the same bytes.
    inGitFolder[`.git/objects/${id.toString("hex", 0, 1)}/${id.toString("hex", 1)}`] = deflateSync(whole, { level: 0 });
    return id;
  };
  const blobsOf = (files: Record<string, string>): Blobs =>
    Object.entries(files).map(([name, text]) => [name, store("blob", Buffer.from(text))]);
  let tip: string | undefined;
  for (const { message, seconds, files, refs } of COMMITS) {
    const entries = blobsOf(files).flatMap(([name, id]) => [Buffer.from(`${FILE_MODE.toString(8)} ${name}\0`), id]);
    const lines = [
      `tree ${store("tree", Buffer.concat(entries)).toString("hex")}`,
      ...(tip ? [`parent ${tip}`] : []),
      ...["author", "committer"].map((role) => `${role} ${AUTHOR} ${seconds} +0000`),
    ];
    tip = store("commit", Buffer.from(`${lines.join("\n")}\n\n${message}\n`)).toString("hex");
    for (const ref of refs) inGitFolder[`.git/${ref}`] = `${tip}\n`;
  }
  const index = indexOf(blobsOf(STAGED));
  return {
    ...WORK_TREE,
    ".git/HEAD": ON_MAIN,
    ".git/config": CONFIG,
    ".git/index": index,
    ".git/origin/HEAD": ON_MAIN,
    ".git/origin/objects/info/alternates": "../../objects\n",
    ...inGitFolder,
  };
}

/** Version 2. Times and sizes are left at 0, which makes git compare the contents. */
function indexOf(blobs: Blobs): Buffer {
  const header = Buffer.from("DIRC\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(blobs.length, 8);
  const entries = blobs.map(([name, id]) => {
    // 62 bytes and the name, and at least one zero up to a multiple of 8.
    const entry = Buffer.alloc(Math.ceil((63 + name.length) / 8) * 8);
    entry.writeUInt32BE(FILE_MODE, 24);
    id.copy(entry, 40);
    entry.writeUInt16BE(name.length, 60);
    entry.write(name, 62);
    return entry;
  });
  const content = Buffer.concat([header, ...entries]);
  return Buffer.concat([content, sha1(content)]);
}

function sha1(content: Buffer): Buffer {
  return createHash("sha1").update(content).digest();
}
