/** A step of a GitHub workflow. */
export interface Step {
  name?: string;
  if?: string;
  uses?: string;
  with?: Record<string, string | boolean>;
  run?: string;
  /** From the root of the repository. */
  "working-directory"?: string;
  env?: Record<string, string>;
}

export const RUNNER = "ubuntu-24.04";

export const ACTIONS = {
  checkout: "actions/checkout@v7",
  node: "actions/setup-node@v7",
  python: "actions/setup-python@v7",
  upload: "actions/upload-artifact@v7",
  // It has no tag for a major version.
  uv: "astral-sh/setup-uv@v10.0.1",
};
