// A small git repository as plain files, so that a scenario can hold it and no program is needed to make it.

import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";

const AUTHOR = "Alpha Beta <alpha@example.invalid>";
/** Each commit's files, in the order of their names. The first is also the tip of a second branch. */
const COMMITS: { message: string; seconds: number; files: Record<string, string> }[] = [
  { message: "Add the notes", seconds: 1_579_080_600, files: { "notes.md": "# Notes\n\nGreen tea\n" } },
  {
    message: "Plan the trip to Oslo",
    seconds: 1_583_055_000,
    files: { "notes.md": "# Notes\n\nGreen tea\nTrains to Oslo\n", "plan.txt": "Buy tickets\n" },
  },
];
/** One file is changed since the last commit, and one is new. */
const WORK_TREE = {
  "notes.md": "# Notes\n\nBlack tea\nTrains to Oslo\n",
  "plan.txt": "Buy tickets\n",
  "draft.md": "An idea\n",
};
const FILE_MODE = 0o100644;

export const REPOSITORY_FILE_NAMES = Object.keys(WORK_TREE);
export const REVISIONS = ["HEAD", "main", "feature/login", "HEAD~1"];

/** By each file's path in the repository. */
export function sampleRepository(): Record<string, string | Buffer> {
  const objects: Record<string, Buffer> = {};
  const store = (type: string, content: Buffer): Buffer => {
    const whole = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = sha1(whole);
    // With no compression, every version of zlib gives the same bytes.
    objects[`.git/objects/${id.toString("hex", 0, 1)}/${id.toString("hex", 1)}`] = deflateSync(whole, { level: 0 });
    return id;
  };
  const tips: string[] = [];
  let blobs: [name: string, id: Buffer][] = [];
  for (const { message, seconds, files } of COMMITS) {
    blobs = Object.entries(files).map(([name, text]) => [name, store("blob", Buffer.from(text))]);
    const entries = blobs.flatMap(([name, id]) => [Buffer.from(`${FILE_MODE.toString(8)} ${name}\0`), id]);
    const lines = [
      `tree ${store("tree", Buffer.concat(entries)).toString("hex")}`,
      ...tips.slice(-1).map((parent) => `parent ${parent}`),
      ...["author", "committer"].map((role) => `${role} ${AUTHOR} ${seconds} +0000`),
    ];
    tips.push(store("commit", Buffer.from(`${lines.join("\n")}\n\n${message}\n`)).toString("hex"));
  }
  return {
    ...WORK_TREE,
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/config": "[user]\nname = Alpha Beta\nemail = alpha@example.invalid\n",
    ".git/refs/heads/main": `${tips.at(-1)}\n`,
    ".git/refs/heads/feature/login": `${tips[0]}\n`,
    ".git/index": indexOf(blobs),
    ...objects,
  };
}

/** Version 2. Times and sizes are left at 0, which makes git compare the contents. */
function indexOf(blobs: [name: string, id: Buffer][]): Buffer {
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
