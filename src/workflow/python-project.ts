import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { quote } from "shlex";
import { isWithin } from "../files/paths.js";
import type { Checkout } from "./checkout.js";
import { printedVersion } from "./printed-version.js";
import { ACTIONS, type Step } from "./step.js";

/** Otherwise it moves the cache to a folder that only later steps know. */
const SET_UP_UV: Step = { uses: ACTIONS.uv, with: { "enable-cache": false } };

/**
 * Sets up Python for a server that runs on it. `program` is the first word of its command, which runs in `cwd`, and `paths`
 * are those that the command names.
 */
export function pythonSteps(checkout: Checkout, program: string, cwd: string, paths: string[]): Step[] {
  const environment = environmentOf(program, cwd, checkout);
  const runsUv = /^uvx?$/.test(basename(program));
  if (!runsUv && !environment && !/^python[\d.]*$/.test(basename(program))) return [];
  const nearest = (...names: string[]): string | undefined =>
    [...paths, cwd].map((path) => checkout.nearest(path, ...names)).find(Boolean);
  const stepIn = (folder: string, run: string): Step => ({ run, "working-directory": checkout.fromRoot(folder) });
  const [lock, manifest, requirements] = [nearest("uv.lock"), nearest("pyproject.toml"), nearest("requirements.txt")];
  const versionFile = nearest(".python-version");
  const version = versionFile ? undefined : versionOf(environment ? join(environment, "bin/python") : program, cwd);

  if (basename(program) === "uvx") return [SET_UP_UV];
  if (runsUv || (lock && environment === join(dirname(lock), ".venv"))) {
    const wanted = version && !runsUv ? ` --python ${version}` : "";
    return [SET_UP_UV, ...(manifest ? [stepIn(dirname(manifest), `uv sync${lock ? " --locked" : ""}${wanted}`)] : [])];
  }
  const python = quote(environment ? relative(cwd, join(environment, "bin/python")) : "python");
  // A pyproject.toml beside a requirements.txt may hold only the settings of tools.
  const isPackage =
    manifest &&
    (requirements ? /^\[build-system\]/m : /^\[(project|build-system)\]/m).test(readFileSync(manifest, "utf8"));
  const wanted = [
    ...(requirements ? [`-r ${quote(relative(cwd, requirements))}`] : []),
    ...(isPackage ? [`-e ${quote(`${relative(cwd, dirname(manifest)) || "."}/`)}`] : []),
  ];
  const versionInput: Step["with"] = versionFile
    ? { "python-version-file": checkout.fromRoot(versionFile) }
    : { "python-version": version ?? "3.x" };
  return [
    { uses: ACTIONS.python, with: versionInput },
    ...(environment ? [stepIn(cwd, `python -m venv ${quote(relative(cwd, environment))}`)] : []),
    ...(wanted.length > 0 ? [stepIn(cwd, `${python} -m pip install ${wanted.join(" ")}`)] : []),
  ];
}

/** The virtual environment that the program is part of, if it lies in the repository. */
function environmentOf(program: string, cwd: string, { root }: Checkout): string | undefined {
  const folder = dirname(dirname(resolve(cwd, program)));
  return program.includes("/") && isWithin(folder, root) && existsSync(join(folder, "pyvenv.cfg")) ? folder : undefined;
}

function versionOf(python: string, cwd: string): string | undefined {
  return /^Python (\d+\.\d+)/.exec(printedVersion(python, cwd))?.[1];
}
