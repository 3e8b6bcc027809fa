import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { quote, join as shellJoin } from "shlex";
import { stringify } from "yaml";
import type { Settings } from "../../contracts/core/settings.js";
import { isLoopback } from "../../engine/guess/setting.js";
import { namedPaths } from "../files/named-paths.js";
import { redactor } from "../report/redact.js";
import { Checkout } from "./checkout.js";
import { downloadCommand } from "./download.js";
import { NodeProject } from "./node-project.js";
import { pythonSteps } from "./python-project.js";
import { ACTIONS, RUNNER, type Step } from "./step.js";

const REPORT = "crosscheck-report.html";
const MOST_MINUTES = 30;

export interface WorkflowRequest {
  settings: Settings;
  /** The folder of the config. */
  project: string;
  configFile: string;
  /** With these, the workflow has a job that writes them on the runner. */
  filesToRecord?: string[];
}

export interface Workflow {
  /** From the project's folder. */
  path: string;
  text: string;
  /** What the user must do before it can pass. */
  advice: string[];
}

/** A GitHub workflow that installs and builds the project in its own way, and runs the gate. */
export function workflowFor({ settings, project, configFile, filesToRecord }: WorkflowRequest): Workflow {
  const checkout = new Checkout(project);
  const folder = checkout.fromRoot(project);
  const { command = [], cwd = project } = settings;
  const paths = [...namedPaths(command.slice(1), cwd).filter(existsSync), cwd];
  const node = new NodeProject(checkout, paths);
  const variables = Object.keys(settings.variables ?? {})
    .filter((name) => /^\w+$/.test(name))
    .sort();
  const secrets = variables.map((name) => [name, `\${{ secrets.${secretFor(name)} }}`]);
  const env = secrets.length > 0 ? Object.fromEntries(secrets) : undefined;
  const localUrl = isLoopback(URL.parse(settings.url ?? "")?.hostname ?? "") ? settings.url : undefined;
  const download = settings.sandbox && downloadCommand(redactor(settings)(command), cwd);
  const submodules = existsSync(join(checkout.root, ".gitmodules")) && { submodules: "recursive" };

  const setUp: Step[] = [
    { uses: ACTIONS.checkout, with: { "persist-credentials": false, ...submodules } },
    ...node.installSteps(basename(command[0] ?? "")),
    ...pythonSteps(checkout, command[0] ?? "", cwd, paths),
    ...node.buildSteps(),
    ...(download
      ? [{ name: "Download the server", run: shellJoin(download), "working-directory": checkout.fromRoot(cwd) }]
      : []),
    ...(settings.sandbox ? [SANDBOX_STEP] : []),
    ...(localUrl ? [{ ...serverStep(localUrl, node.manager), env }] : []),
  ];
  const crosscheck = (words: string): Step => ({ run: `${node.gateCommand} ${words}`, env });
  const config = `--config ${quote(configFile)}`;
  const gate = [
    crosscheck(`${config} --html ${REPORT}`),
    { if: "failure()", ...upload("crosscheck-report", folder, [REPORT]) },
  ];
  const record = filesToRecord && [
    crosscheck(`record ${config}`),
    crosscheck(`${config} --update-baseline`),
    upload("crosscheck-recording", folder, filesToRecord),
  ];

  const name = folder === "." ? "mcp-crosscheck" : `mcp-crosscheck (${folder})`;
  const job = (title: string, steps: Step[], event: string): object => ({
    name: title,
    if: record && `github.event_name == '${event}'`,
    "runs-on": RUNNER,
    "timeout-minutes": MOST_MINUTES,
    steps: [...setUp, ...steps].map((step) => inFolder(step, folder)),
  });
  const workflow = {
    name,
    on: record ? ["pull_request", "workflow_dispatch"] : "pull_request",
    permissions: { contents: "read" },
    defaults: folder === "." ? undefined : { run: { "working-directory": folder } },
    jobs: { gate: job(name, gate, "pull_request"), record: record && job("Record", record, "workflow_dispatch") },
  };
  const file = ["mcp-crosscheck", ...(folder === "." ? [] : folder.split("/"))].join(".").replace(/[^\w.-]/g, "_");
  const secretNames = variables.map((one) => (secretFor(one) === one ? one : `${secretFor(one)} (for ${one})`));
  return {
    path: relative(project, join(checkout.root, ".github/workflows", `${file}.yml`)),
    text: `${HEADING}\n${stringify(workflow, { lineWidth: 0, aliasDuplicateObjects: false })}`,
    advice: [
      ...(env
        ? [
            `The config reads variables, which the workflow takes from these repository secrets: ${secretNames.join(", ")}`,
          ]
        : []),
      ...(localUrl
        ? [
            `The workflow starts your server with "${node.manager} run start". Change that step if it starts in another way.`,
          ]
        : []),
      ...node.advice(),
    ],
  };
}

const HEADING =
  "# If the server needs more before it can start, add steps for that before the one that runs mcp-crosscheck.";

const SANDBOX_STEP: Step = {
  name: "Set up the sandbox",
  run: `sudo apt-get update && sudo apt-get install -y bubblewrap
sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
`,
};

/** GitHub refuses a secret whose name starts with GITHUB_ or a digit. */
function secretFor(variable: string): string {
  return /^(GITHUB_|\d)/i.test(variable) ? `MCP_${variable}` : variable;
}

function serverStep(url: string, manager: string): Step {
  const wait = `curl --silent --output /dev/null --retry 60 --retry-delay 1 --retry-connrefused ${quote(`${new URL(url).origin}/`)}`;
  return { name: "Start the server", run: `${manager} run start &\n${wait}\n` };
}

/** An action's paths start at the root, whatever the working folder is. */
function upload(name: string, folder: string, files: string[]): Step {
  const path = files.map((file) => join(folder, file)).join("\n");
  return { uses: ACTIONS.upload, with: { name, path, "if-no-files-found": "ignore" } };
}

function inFolder(step: Step, usual: string): Step {
  return step["working-directory"] === usual ? { ...step, "working-directory": undefined } : step;
}
