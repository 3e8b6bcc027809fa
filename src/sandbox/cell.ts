import { realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { join as shellLine } from "shlex";
import { MIB } from "../../contracts/core/limits.js";
import { SANDBOX_SCRATCH } from "../../contracts/core/placeholders.js";
import type { WritableArea, WrittenFile } from "../../contracts/core/process.js";
import { childrenOf, orNothing, readProc } from "../driver/proc.js";
import { isWithin } from "../files/paths.js";
import { threadLimitFlag, watchCaps } from "./caps.js";
import { GIT_CONFIG } from "./identity.js";
import { idMaps } from "./ids.js";
import { Keeper } from "./keeper.js";
import type { Layer } from "./layers.js";
import { type Network, STORE } from "./network.js";
import { onlyPipes, type Programs } from "./programs.js";
import { WrittenFiles } from "./written-files.js";

/** All that one launch may write. It is held in memory. */
const STORE_BYTES = 512 * MIB;
/** With an `idOffset` the disk is far larger, so that even a figure in whole gigabytes differs. */
const BYTES_FOR_AN_OFFSET = 30 * MIB;
const AS_IT_IS = "--preserve-credentials";
/** Copying a large fixture takes longer than the other steps of the set-up. */
const COPY_MS = 60_000;
const LAST_PID = "/proc/sys/kernel/ns_last_pid";
/** A small made-up number must not be the pid of the server or of our helpers, in case a tool signals it. */
const FIRST_PID = 21_700;

export interface CellPlan {
  layers: Layer[];
  /** Where the launch starts. It is empty if it is not shown. */
  cwd: string;
  /** By real paths. */
  fixture?: { path: string; hidden: string[] };
  /** Its process ids and inode numbers start this much later than usual, and its disk is another. */
  idOffset?: number;
  /** All files are shown a second time under this folder, and the launch starts there. */
  pathPrefix?: string;
  /** By path, the text to show in place of a file under /etc. */
  systemFiles: Map<string, string>;
  memoryMiB?: number;
  /** The named files and folders that are not shown. */
  withheld: string[];
}

/**
 * The files and the pid namespace of one launch. Bubblewrap builds them around an idle process, and the server enters
 * afterwards: as bubblewrap's own child, its death by a signal would read as an exit code.
 */
export class Cell {
  private readonly keeper: Keeper;
  private idle?: Keeper;
  private readonly written: WrittenFiles;
  readonly ready: Promise<void>;
  /** The idle process, by its number inside. */
  private idlePid = "";
  /** Set once the launch has been ended for passing a cap. */
  whyEnded?: string;
  private stopWatching?: () => void;

  constructor(
    private readonly programs: Programs,
    network: Network,
    private readonly plan: CellPlan,
  ) {
    this.keeper = new Keeper(network.entering([programs.unshare, "--mount", "/bin/sh", "-es"]), onlyPipes());
    this.ready = this.setUp();
    this.written = new WrittenFiles(plan.layers, (index) => `/proc/${this.keeper.process.pid}/root${upperOf(index)}`);
  }

  /** The command that runs this one inside. Each nsenter stays as a parent, and dies as its child did. */
  entering(command: string[]): string[] {
    const { nsenter, prlimit } = this.programs;
    const { cwd, pathPrefix = "" } = this.plan;
    // Recorded file modes must repeat on other machines.
    const isUsual = /^Umask:\s*0022$/m.test(readProc(process.pid, "status") ?? "");
    return [
      ...(isUsual ? [] : ["/bin/sh", "-c", 'umask 022; exec "$@"', "sh"]),
      ...[prlimit, threadLimitFlag(), ...this.besideInit()],
      ...[nsenter, "--target", this.idlePid, "--user", "--pid", AS_IT_IS, `--wd=${pathPrefix}${cwd}`, "--", ...command],
    ];
  }

  writtenFiles(): Map<string, WrittenFile> {
    return this.written.list();
  }

  /** The launch's own root folder, as the gate reaches it. */
  root(): string {
    return `/proc/${childrenOf(this.keeper.process.pid as number)[0]}/root`;
  }

  writableAreas(): WritableArea[] {
    const root = `/proc/${this.keeper.process.pid}/root`;
    return this.plan.layers.flatMap(({ path, kind }, index) => {
      const upper = root + upperOf(index);
      if (kind === "overlay") return { folder: `${root}${STORE}/${index}/view`, overlay: { lower: path, upper } };
      return kind === "blank" || kind === "copy" ? { folder: upper } : [];
    });
  }

  /** Ends every process inside, and frees all that they wrote. */
  close(): void {
    this.stopWatching?.();
    this.keeper.close();
    this.idle?.close();
  }

  private async setUp(): Promise<void> {
    const { programs, plan, keeper } = this;
    // On stdin, because an argument has a limit on its length.
    keeper.process.stdin?.write(`${setUpScript(programs, plan)}\n`);
    await keeper.firstLine("making a launch's files", plan.fixture && COPY_MS);
    this.idle = new Keeper([...this.besideInit(), "/bin/sh", "-c", idleScript(programs.unshare, plan)], onlyPipes());
    this.idlePid = await this.idle.firstLine("making a launch's user namespace");
    keeper.process.stdin?.write("go on\n");
    const end = (why: string): void => {
      this.whyEnded = why;
      this.close();
    };
    this.stopWatching = watchCaps(`/proc/${this.initPid()}/root/proc`, end, plan.memoryMiB);
  }

  private initPid(): number {
    const [init] = childrenOf(this.keeper.process.pid as number);
    if (!init) throw new Error(this.whyEnded ?? "the sandbox of this launch has ended");
    return init;
  }

  /** The start of a command that runs in the launch's namespaces, with the capabilities that bubblewrap's child may lack. */
  private besideInit(): string[] {
    const namespaces = ["--user", "--net", "--uts", "--mount", "--pid", "--ipc"];
    return [this.programs.nsenter, "--target", String(this.initPid()), ...namespaces, AS_IT_IS];
  }
}

function upperOf(index: number): string {
  return `${STORE}/${index}/upper`;
}

/** Overlays are mounted by hand, since bubblewrap makes them only from 0.10 on. */
function setUpScript(programs: Programs, plan: CellPlan): string {
  const { mount } = programs;
  const root = upperOf(0);
  const folders = ["/tmp", "/var/tmp", "/run", SANDBOX_SCRATCH, plan.cwd].map((path) => root + path);
  // Each of these uses up an inode number.
  folders.unshift(...Array.from({ length: plan.idOffset ?? 0 }, (_, index) => `${STORE}/spare-${index}`));
  const steps: string[] = [];
  const run = (...words: string[]): void => void steps.push(shellLine(words));
  const copy = (from: string, to: string): void => run("cp", "-RP", "--preserve=mode,timestamps,links", from, to);
  // With other ids comes another disk, since the free space here depends on the size of the project.
  const spareBytes = (plan.idOffset ?? 0) * MIB;
  const diskBytes = STORE_BYTES + (plan.idOffset ?? 0) * BYTES_FOR_AN_OFFSET;
  if (spareBytes > 0) steps.push(`head -c ${spareBytes} /dev/zero > ${STORE}/spare`);
  const unwanted: string[] = [];
  const gitConfigs: string[] = [];
  for (const [index, { path, kind, copies, hidden }] of plan.layers.entries()) {
    const [upper, work, view] = [upperOf(index), `${STORE}/${index}/work`, `${STORE}/${index}/view`];
    if (kind === "blank" || kind === "copy") folders.push(upper);
    if (kind === "copy") copy(`${path}/.`, upper);
    for (const file of copies) {
      const folder = dirname(join(upper, relative(path, file)));
      folders.push(folder);
      // Every root has the links of a merged /usr, and bubblewrap makes those without a process for each.
      if (!isRootLink(file)) copy(file, folder);
    }
    const inside = hidden.map((file) => join(kind === "overlay" ? view : upper, relative(path, file)));
    unwanted.push(...inside);
    gitConfigs.push(...inside.filter((file) => file.endsWith("/.git/config")));
    if (kind !== "overlay") continue;
    // An empty file covers each, so that even a large folder is removed in one step.
    for (const cover of hidden.map((file) => join(upper, relative(path, file)))) {
      folders.push(dirname(cover));
      steps.push(writing(cover, ""));
    }
    folders.push(upper, work, view);
    // As "." the folder needs no escapes among the options.
    const options = `userxattr,lowerdir=.,upperdir=${upper},workdir=${work}`;
    run("cd", path);
    run(mount, "-n", "-t", "overlay", "-o", options, "overlay", view);
  }
  if (plan.fixture) {
    const { path, hidden } = plan.fixture;
    copy(`${path}/.`, root + SANDBOX_SCRATCH);
    unwanted.push(...hidden.map((file) => join(root, SANDBOX_SCRATCH, relative(path, file))));
  }
  if (unwanted.length > 0) run("rm", "-rf", ...unwanted);
  return [
    "umask 022",
    shellLine([mount, "-n", "-t", "tmpfs", "-o", `size=${diskBytes}`, "tmpfs", STORE]),
    shellLine(["mkdir", "-p", ...new Set(folders)]),
    ...[...plan.systemFiles].map(([path, text]) => writing(join(STORE, basename(path)), text)),
    ...steps,
    ...gitConfigs.map((file) => writing(file, GIT_CONFIG)),
    "cd /",
    shellLine(["exec", ...bubblewrap(programs, plan)]),
  ].join("\n");
}

function writing(path: string, text: string): string {
  return `${shellLine(["printf", "%s", text])} > ${shellLine([path])}`;
}

function isRootLink(path: string): boolean {
  return dirname(path) === "/" && realpathSync(path) !== path;
}

function bubblewrap({ bwrap }: Programs, { layers, systemFiles, pathPrefix }: CellPlan): string[] {
  const mountsUnder = (top: string): string[][] =>
    layers.map(({ path, kind }, index) => {
      if (kind === "read-only") return ["--ro-bind", path, top + path];
      if (kind === "shared") return ["--bind", path, top + path];
      return ["--bind", kind === "overlay" ? `${STORE}/${index}/view` : upperOf(index), top + path];
    });
  const tops = pathPrefix ? ["", pathPrefix] : [""];
  const [root = [], ...mounts] = tops.flatMap(mountsUnder);
  const links = (layers[0]?.copies ?? []).filter(isRootLink).flatMap((link) => ["--symlink", realpathSync(link), link]);
  // Where resolv.conf is a link into /run it leads nowhere, and resolvers then ask 127.0.0.1 by themselves.
  const replaced = [...systemFiles.keys()].flatMap((path) => {
    const real = orNothing(() => realpathSync(path)) ?? "";
    return isWithin(real, "/etc") ? tops.flatMap((top) => ["--ro-bind", join(STORE, basename(path)), top + real]) : [];
  });
  return [
    ...[bwrap, "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--die-with-parent", ...root, ...links],
    ..."--dev /dev --dev-bind /dev/pts /dev/pts --proc /proc --ro-bind /proc/sys /proc/sys".split(" "),
    ...["--bind-try", LAST_PID, LAST_PID],
    ...mounts.flat(),
    ...replaced,
    // The init collects orphans only while it waits for a child, and that child must not get a small pid.
    ...["--remount-ro", "/dev", "--", "/bin/sh", "-c", "echo ready; read _; (read _); :"],
  ];
}

/** Starts the idle process in a user namespace below the one that made the mounts, where not even root can change them. */
function idleScript(unshare: string, { idOffset = 0 }: CellPlan): string {
  const idle = shellLine([unshare, "--user", "/bin/sh", "-c", "echo $$; exec sleep infinity"]);
  const mapIds = idMaps().map(([file, map]) => `${shellLine(["printf", map])} > /proc/$pid/${file}`);
  return `echo ${FIRST_PID + idOffset} 2> /dev/null > ${LAST_PID}
    ${idle} | { read pid && ${mapIds.join(" && ")} && echo $pid || kill $pid; } &`;
}
