// Preloaded into every Node process of an instrumented launch, from a folder that also holds its plan.
// It answers the gate's questions on a socket in that folder, as one line of JSON each. See ../probe.ts.
import fs = require("node:fs");
import inspector = require("node:inspector");
import Module = require("node:module");
import net = require("node:net");
import path = require("node:path");
import readline = require("node:readline");
import url = require("node:url");
import threads = require("node:worker_threads");

const plan: import("./plan.js").Plan = JSON.parse(fs.readFileSync(path.join(__dirname, "plan.json"), "utf8"));
const entry = entryFile();
const session = new inspector.Session();

/** A launcher such as npx is a Node process too, and is left alone once the server's entry file is known. */
const mayBeServer = threads.isMainThread && entry === (plan.entry ?? entry);

function entryFile(): string | undefined {
  try {
    return require.resolve(path.resolve(process.argv[1] ?? "."));
  } catch {
    return undefined;
  }
}

/** A session on its own thread answers at once. */
function post<Result>(method: string, params: object = {}): Result {
  let answer: [Error | null, unknown] = [new Error(`${method} got no answer`), undefined];
  session.post(method, params, (error, result) => (answer = [error, result]));
  if (answer[0]) throw answer[0];
  return answer[1] as Result;
}

/** Has Node load other text for some files, whether they are required or imported. The files stay as they are. */
function replaceFiles(replacements: Record<string, string>): void {
  const loader = Module.prototype as unknown as { _compile(text: string, file: string, ...rest: unknown[]): unknown };
  const compile = loader._compile;
  loader._compile = function (text, file, ...rest) {
    const replacement = replacements[file];
    if (!replacement) return compile.call(this, text, file, ...rest);
    fs.writeFileSync(path.join(__dirname, "replaced"), "");
    return compile.call(this, fs.readFileSync(replacement, "utf8"), file, ...rest);
  };
  Module.register(url.pathToFileURL(path.join(__dirname, "node-hooks.mjs")), { data: replacements });
}

function isWithin(file: string, folder: string): boolean {
  return file.startsWith(folder + path.sep) && !file.slice(folder.length).split(path.sep).includes("node_modules");
}

/** False under --disallow-code-generation-from-strings. */
function canEval(): boolean {
  try {
    return new Function("return true")();
  } catch {
    return false;
  }
}

const switched = { scope: "", code: "" };

const answers = {
  /** The server has started, so neither it nor what it starts should see the probe any more. */
  hello() {
    const rest = process.env.NODE_OPTIONS?.replace(plan.nodeOption, "").trim();
    if (rest) process.env.NODE_OPTIONS = rest;
    else delete process.env.NODE_OPTIONS;
    return { language: "javascript", entry, canEval: canEval() };
  },
  /** What has run in these folders since the last time. */
  take(folders: string[]) {
    const { result } = post<inspector.Profiler.TakePreciseCoverageReturnType>("Profiler.takePreciseCoverage");
    return result.flatMap(({ url: address, scriptId, functions }) => {
      const file = address.startsWith("file:") ? url.fileURLToPath(address) : address;
      return folders.some((folder) => isWithin(file, folder)) ? { file, scriptId, functions } : [];
    });
  },
  /** The text that V8 runs, which under a loader such as tsx is not that of the file. */
  source(scriptId: string) {
    // The debugger stays on, because turning it off would discard the coverage counters.
    post("Debugger.enable");
    post("Debugger.setSkipAllPauses", { skip: true });
    return post<inspector.Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", { scriptId }).scriptSource;
  },
  /** The gate reads no file at a path that the server names. It asks here, inside the sandbox. */
  read(file: string) {
    try {
      return fs.statSync(file).isFile() ? fs.readFileSync(file, "utf8") : null;
    } catch {
      return null;
    }
  },
  switchTo(mutant: typeof switched) {
    Object.assign(switched, mutant);
    return true;
  },
};

function answer(line: string): string {
  try {
    const [question, argument] = JSON.parse(line) as [keyof typeof answers, never];
    return JSON.stringify({ answer: answers[question](argument) });
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

if (mayBeServer) {
  Object.defineProperty(globalThis, "__crosscheck", { value: switched, configurable: true });
  if (plan.replacements) replaceFiles(plan.replacements);
  if (plan.measures) {
    // Optimised code does not count its calls, so a small function that has become hot would seem not to run.
    (require("node:v8") as typeof import("node:v8")).setFlagsFromString("--no-opt --no-maglev");
    session.connect();
    post("Profiler.enable");
    post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }
  // Unreferenced, so that the server still exits when its own work is done.
  const server = net.createServer((socket) => {
    const lines = readline.createInterface({ input: socket.unref() });
    lines.on("line", (line) => socket.write(`${answer(line)}\n`)).on("error", () => {});
  });
  server.on("error", () => {});
  // A socket's path may have only 108 bytes, so the folder is named by a descriptor.
  const socket = `/proc/self/fd/${fs.openSync(__dirname, "r")}/${process.pid}`;
  // A launcher may replace itself with the server, which then has the same pid.
  fs.rmSync(socket, { force: true });
  server.listen({ path: socket, exclusive: true }).unref();
}
