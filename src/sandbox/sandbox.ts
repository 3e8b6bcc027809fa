import { realpathSync } from "node:fs";
import { Agent } from "node:http";
import type { Server, Socket } from "node:net";
import { filledLaunch, SANDBOX_SCRATCH } from "../../contracts/core/placeholders.js";
import type { Child, Launch, LaunchSandbox } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import { uvSamplePath } from "../../fixtures/artifacts/uv-sample.js";
import { startChild } from "../driver/child.js";
import { type Machine, Users } from "../driver/machine.js";
import { isWithin, kindOf } from "../files/paths.js";
import { Cell, type CellPlan } from "./cell.js";
import { IDENTITY_VARIABLES, identityFiles } from "./identity.js";
import { type Layer, layersFor } from "./layers.js";
import { Network } from "./network.js";
import { offlineVariables } from "./offline.js";
import { findPrograms, onlyPipes } from "./programs.js";
import { projectFilesOf } from "./project-files.js";
import { linkUnder, readUnder, writeUnder } from "./under-root.js";
import { shownIn, type View, viewOf } from "./view.js";

/** Runs each launch on files that are thrown away, among its own processes, with no network but the run's loopback. */
export class Sandbox implements Machine {
  readonly agent = new Agent();
  private readonly programs = findPrograms();
  readonly network = new Network(this.programs);
  readonly nameServer = this.network.nameServer;
  /** Added to the variables of each launch. */
  readonly variables: Record<string, string> = { ...offlineVariables(), ...IDENTITY_VARIABLES };
  /** By path, the text that launches see in place of a file under /etc. */
  readonly systemFiles = identityFiles().set("/etc/resolv.conf", "nameserver 127.0.0.1\nsearch .\n");
  private readonly plans = new Map<string, CellPlan>();
  private readonly cells = new Map<LaunchSandbox, Cell>();
  private readonly users = new Users<Cell>();
  private readonly groups = new Map<string, Cell>();

  constructor(
    private readonly settings: Settings,
    /** The gate's own scratch folder, which every launch shares with it. */
    private readonly shared: string,
  ) {
    this.agent.createConnection = ({ host, port }, done) => {
      this.dial(host ?? "", Number(port)).then((socket) => done?.(null, socket), done as (error: Error) => void);
      return undefined;
    };
  }

  /** Throws a `UsageError`, with the cure, where this machine allows no sandbox. */
  ready(): Promise<void> {
    return this.network.ready();
  }

  async prepare(given: Launch): Promise<Launch> {
    const launch = { ...given, placeholders: { ...given.placeholders, scratch: SANDBOX_SCRATCH } };
    const { group, idOffset, pathPrefix } = launch;
    const view = viewOf(filledLaunch(launch));
    const plan = this.planFor(view);
    const cell =
      this.groups.get(group ?? "") ?? new Cell(this.programs, this.network, { ...plan, idOffset, pathPrefix });
    if (group) this.groups.set(group, cell);
    const isOwnFolder = (path: string): boolean =>
      isWithin(path, SANDBOX_SCRATCH) || (kindOf(path) === "folder" && isWritable(realpathSync(path), plan.layers));
    const project = isOwnFolder(view.cwd) ? plan.cwd : undefined;
    const sandbox: LaunchSandbox = {
      folders: [...new Set([...view.named, SANDBOX_SCRATCH, view.cwd])].filter(isOwnFolder),
      hidden: [...plan.withheld, ...plan.layers.flatMap(({ hidden }) => hidden)],
      project: project && (pathPrefix ?? "") + project,
      projectFiles: () => projectFilesOf(plan, project),
      write: (path, content) => writeUnder(cell.root(), path, content),
      link: (path, target) => linkUnder(cell.root(), path, target),
      readText: (path) => readUnder(cell.root(), path),
      writableAreas: () => cell.writableAreas(),
      writtenFiles: () => cell.writtenFiles(),
      networkAttempts: () => this.network.attempts(),
    };
    this.cells.set(sandbox, cell);
    await cell.ready;
    return { ...launch, sandbox };
  }

  start(launch: Launch): Child {
    const { sandbox, group } = launch;
    const cell = sandbox && this.cells.get(sandbox);
    if (!cell) throw new Error("under --sandbox, a launch must come from ports.prepare");
    this.users.add(cell);
    const release = (): void => {
      if (!this.users.remove(cell) || group) return;
      cell.close();
      this.cells.delete(sandbox);
    };
    const entry = { command: (command: string[]) => cell.entering(command), env: this.variables, stdio: onlyPipes() };
    return startChild(launch, this.shared, { entry, release, whyEnded: () => cell.whyEnded });
  }

  listen(port?: number, host?: string): Promise<Server> {
    return this.network.listen(port, host);
  }

  dial(host: string, port: number): Promise<Socket> {
    return this.network.dial(host, port);
  }

  close(): void {
    for (const cell of this.cells.values()) cell.close();
    this.network.close();
  }

  private planFor(whole: View): CellPlan {
    const isOfMachine = (path: string): boolean => !isWithin(path, this.shared) && !isWithin(path, SANDBOX_SCRATCH);
    const view = { ...whole, named: whole.named.filter(isOfMachine), programs: whole.programs.filter(isOfMachine) };
    const key = JSON.stringify(view);
    const known = this.plans.get(key);
    if (known) return known;
    const shown = shownIn(view, this.settings);
    for (const path of [...Object.values(this.programs), uvSamplePath]) shown.named(path);
    const path = this.settings.fixture && realpathSync(this.settings.fixture);
    const fixture = path
      ? { path, hidden: [...(shown.hidden?.paths ?? [])].filter((file) => isWithin(file, path)) }
      : undefined;
    const layers = layersFor(shown, this.shared);
    const plan = {
      layers,
      withheld: shown.withheld,
      cwd: realpathSync(view.cwd),
      fixture,
      systemFiles: this.systemFiles,
      memoryMiB: this.settings.sandbox?.memoryMiB,
    };
    this.plans.set(key, plan);
    return plan;
  }
}

function isWritable(folder: string, layers: Layer[]): boolean {
  const layer = layers.findLast(({ path }) => isWithin(folder, path));
  if (layer?.hidden.some((path) => isWithin(folder, path))) return false;
  return layer?.kind === "overlay" || layer?.kind === "copy" || (layer?.kind === "blank" && layer.path === folder);
}
