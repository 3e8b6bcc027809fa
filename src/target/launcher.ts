import type { HttpLaunch } from "../../contracts/core/binding.js";
import { sum } from "../../contracts/core/lists.js";
import { NoHandshake, Skip } from "../../contracts/core/outcome.js";
import { fillPlaceholders } from "../../contracts/core/placeholders.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Child, Launch } from "../../contracts/core/process.js";
import type { SessionOptions } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import type { Connection, HttpEndpoint } from "../../contracts/core/transport.js";
import { childrenOf, residentBytes } from "../driver/proc.js";
import { withFilledSamples } from "./filled-samples.js";
import { announcedUrl, whyNotListening } from "./listening.js";
import { portOf } from "./real-ports.js";

export const NEEDS_LAUNCH = "the gate must start the server for this, so give its command as well as --url";

export type LaunchRequest = SessionOptions & Pick<Launch, "ownServices"> & { httpLaunch?: HttpLaunch };

/** Over HTTP if there is a `url`, and otherwise over the child's stdio. */
export interface Server {
  child?: Child;
  url?: string;
}

/** Starts the server's processes, and ends those that are left. */
export class Launcher {
  launches = 0;
  /** A second copy does not start while one runs. */
  singleCopy = false;
  private closed = false;
  private readonly running = new Set<Child>();

  constructor(
    private readonly settings: Settings,
    private readonly ports: Ports,
    /** Ends the copies that nobody is using. */
    private readonly makeRoom: () => Promise<void>,
  ) {}

  async serve(request: LaunchRequest, onStart: (child: Child) => void): Promise<Server> {
    const { url, launchedUrl, timeoutMs } = this.settings;
    if (url) return { url };
    if (launchedUrl) return this.serveAt(launchedUrl, request, onStart);
    const launchHttp = request.http ? request.httpLaunch : undefined;
    const command = launchHttp ? launchHttp.command(request.command ?? this.settings.command ?? []) : request.command;
    if (request.http && !command) throw new Skip("no HTTP mode is known for this command; pass --url");
    const child = await this.start({ ownServices: true, ...request, command });
    onStart(child);
    return { child, url: launchHttp && (await announcedUrl(child, launchHttp, timeoutMs)) };
  }

  connect({ child, url }: Server, more: Partial<HttpEndpoint> = {}): Connection {
    const values = child?.launch.placeholders;
    const headers = Object.entries(this.settings.headers).map(([name, text]) => [name, fillPlaceholders(text, values)]);
    const endpoint = url ? { ...more, url, headers: Object.fromEntries(headers) } : { child: child as Child };
    return withFilledSamples(this.ports.connect(endpoint), this.settings, values);
  }

  async start(options: LaunchRequest): Promise<Child> {
    return this.launch(await this.prepare(options));
  }

  private async serveAt(written: string, request: LaunchRequest, onStart: (child: Child) => void): Promise<Server> {
    const launch = await this.prepare({ ownServices: true, ...request });
    const url = fillPlaceholders(written, launch.placeholders);
    // Whatever answers there would be judged in the server's place.
    if (await this.ports.isListening(url))
      throw new NoHandshake(`something already listens on ${new URL(url).host}; end it, or use \${port}`);
    const child = this.launch({ ...launch, listensOn: portOf(new URL(url)) });
    onStart(child);
    const why = await whyNotListening(child, url, this.ports, this.settings.timeoutMs);
    if (why) throw new NoHandshake(why);
    return { child, url };
  }

  private async prepare(options: LaunchRequest & Pick<Launch, "group">): Promise<Launch> {
    const { command = this.settings.command, env = {}, evenIfSingleCopy, group, ownServices, beside } = options;
    if (!command) throw new Skip(NEEDS_LAUNCH);
    if (this.singleCopy && !evenIfSingleCopy) {
      await this.makeRoom();
      if (this.running.size > 0) throw new Skip("needs two copies of the server at once, and a second does not start");
    }
    if (beside) return beside.launch;
    const more = Object.entries(env).map(([name, value]) => [this.settings.names.variable(name), value]);
    const all = Object.entries({ ...this.settings.env, ...Object.fromEntries(more) });
    const defined = all.filter((entry): entry is [string, string] => entry[1] !== undefined);
    return this.ports.prepare({
      command,
      env: Object.fromEntries(defined),
      cwd: this.settings.cwd,
      group,
      idOffset: options.idOffset,
      pathPrefix: options.pathPrefix,
      ownServices,
    });
  }

  private launch(launch: Launch): Child {
    if (this.closed) throw new Skip("the run is over");
    const child = this.ports.start(launch);
    this.launches++;
    this.running.add(child);
    void child.exited.then(() => this.running.delete(child));
    return child;
  }

  /** The memory of each running server, with the programs that it started: a browser or a language server outweighs it. */
  residentSizes(): number[] {
    const withHelpers = (pid: number): number => residentBytes(pid) + sum(childrenOf(pid).map(withHelpers));
    return [...this.running].flatMap((child) => child.server() ?? []).map(({ pid }) => withHelpers(pid));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.running].map((child) => child.stop()));
  }
}
