import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { at } from "../../contracts/core/json.js";
import { isWithin } from "../files/paths.js";
import type { Checkout } from "./checkout.js";
import { type Installation, installationOf, isManager, manifestOf, versionInUse } from "./package-managers.js";
import { ACTIONS, type Step } from "./step.js";

const OWN_NAME = "mcp-crosscheck";
const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "optionalDependencies"];

/** The npm packages that a gate needs: the one that has mcp-crosscheck, and the server's. */
export class NodeProject {
  /** Each after those that it depends on. */
  private readonly packages: string[];
  private readonly installations: Installation[];
  /** The package that depends on mcp-crosscheck. */
  private readonly gatePackage?: string;

  /** `paths` are those that the server's command names. */
  constructor(
    private readonly checkout: Checkout,
    paths: string[],
  ) {
    this.gatePackage = checkout.upFrom(checkout.project).find((folder) => dependenciesOf(folder).has(OWN_NAME));
    const own = [checkout.project, ...paths].flatMap((path) => this.packageOf(path) ?? []);
    this.packages = this.inBuildOrder(own);
    const all = [this.gatePackage ?? own[0] ?? checkout.project, ...this.packages];
    const installations = all.map((folder) => installationOf(folder, checkout));
    this.installations = [...new Map(installations.map((one) => [one.folder, one])).values()];
  }

  /** `program` is the first word of the server's command. */
  installSteps(program: string): Step[] {
    const managers = this.installations.flatMap(({ managerPackage }) => managerPackage ?? []);
    if (isManager(program) && program !== "npm" && !this.installations.some(({ manager }) => manager === program))
      managers.push(`${program}@${versionInUse(program, this.checkout.project)}`);
    return [
      { uses: ACTIONS.node, with: { ...this.nodeVersion(), "package-manager-cache": false } },
      ...(managers.length > 0 ? [{ run: `npm install --global ${[...new Set(managers)].join(" ")}` }] : []),
      ...this.installations.map(({ command, folder }) => this.stepIn(folder, command)),
    ];
  }

  buildSteps(): Step[] {
    return this.packages
      .filter((folder) => at(manifestOf(folder), "scripts", "build"))
      .map((folder) => this.stepIn(folder, `${installationOf(folder, this.checkout).manager} run build`));
  }

  get manager(): string {
    return this.installations[0]?.manager ?? "npm";
  }

  get gateCommand(): string {
    if (!this.installations[0]?.isModernYarn) return `npx --no -- ${OWN_NAME}`;
    const isOwn = this.gatePackage === this.packageOf(this.checkout.project);
    return `yarn run ${isOwn ? "" : "--top-level "}${OWN_NAME}`;
  }

  /** What the user must see to, so that a checkout can install the gate. */
  advice(): string[] {
    const { gatePackage, checkout } = this;
    if (!gatePackage) return [`The workflow needs ${OWN_NAME} among this folder's devDependencies.`];
    const source = /^(?:file:)?(.+\.tgz)$|^(?:file|link):(.+)$/.exec(dependenciesOf(gatePackage).get(OWN_NAME) ?? "");
    const local = source && !source[0].includes("://") ? [resolve(gatePackage, source[1] ?? source[2] ?? "")] : [];
    const files = [
      join(gatePackage, "package.json"),
      ...(this.installations[0]?.lockFile ? [this.installations[0].lockFile] : []),
      ...local,
    ];
    const lost = local.filter((path) => !checkout.wouldHold(path));
    return [
      `The workflow installs ${OWN_NAME} as you did, so also commit ${files.map((path) => checkout.fromRoot(path)).join(", ")}.`,
      ...lost.map((path) =>
        isWithin(path, checkout.root)
          ? `Git ignores ${checkout.fromRoot(path)}, so add it with "git add --force".`
          : `${path} is outside the repository, so CI cannot install it. Copy the tarball in, and install that.`,
      ),
    ];
  }

  private stepIn(folder: string, run: string): Step {
    return { run, "working-directory": this.checkout.fromRoot(folder) };
  }

  private packageOf(path: string): string | undefined {
    const manifest = path.includes("/node_modules/") ? undefined : this.checkout.nearest(path, "package.json");
    return manifest && dirname(manifest);
  }

  /** A dependency that links to another folder of the repository has to be built too. */
  private inBuildOrder(folders: string[], seen = new Set<string>()): string[] {
    return folders.flatMap((folder) => {
      if (seen.has(folder)) return [];
      seen.add(folder);
      const linked = [...dependenciesOf(folder).keys()].flatMap((name) => {
        const installed = this.checkout.upFrom(folder).map((above) => join(above, "node_modules", name));
        const path = installed.find(existsSync);
        return (path && this.packageOf(realpathSync(path))) || [];
      });
      return [...this.inBuildOrder(linked, seen), folder];
    });
  }

  /** The project's own choice, or else the Node that made the recording. */
  private nodeVersion(): Record<string, string> {
    const { checkout } = this;
    const [major = ""] = process.versions.node.split(".");
    const namesNode = (path: string): boolean => {
      if (path.endsWith(".tool-versions")) return /^node(js)?\s/m.test(readFileSync(path, "utf8"));
      if (!path.endsWith("package.json")) return true;
      const manifest = manifestOf(dirname(path));
      const range = at(manifest, "engines", "node");
      const least = /^>=\s*v?(\d+)[\d.]*$/.exec(String(range))?.[1];
      return Boolean(at(manifest, "volta", "node") ?? (range && !(Number(least) <= Number(major))));
    };
    const file = checkout
      .upFrom(checkout.project)
      .flatMap((folder) =>
        [".nvmrc", ".node-version", ".tool-versions", "package.json"].map((name) => join(folder, name)),
      )
      .find((path) => existsSync(path) && checkout.wouldHold(path) && namesNode(path));
    return file ? { "node-version-file": checkout.fromRoot(file) } : { "node-version": major };
  }
}

function dependenciesOf(folder: string): Map<string, string> {
  const manifest = manifestOf(folder);
  return new Map(DEPENDENCY_KEYS.flatMap((key) => Object.entries<string>(Object(manifest[key]))));
}
