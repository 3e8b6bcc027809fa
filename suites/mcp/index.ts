import type { Check } from "../../contracts/core/check.js";
import { apiChecks } from "./api/index.js";
import { behaviourChecks } from "./behaviour/index.js";
import { pagesTile } from "./behaviour/paging/checks.js";
import { budgetChecks } from "./budget/index.js";
import { catalogChecks } from "./catalog/index.js";
import { hostChecks } from "./host/index.js";
import { httpChecks } from "./http/index.js";
import { inputChecks } from "./input/index.js";
import { lifecycleChecks } from "./lifecycle/index.js";
import { outputChecks } from "./output/index.js";
import { promptsChecks } from "./prompts/index.js";
import { resourcesChecks } from "./resources/index.js";
import { SCENARIO_CHECKS } from "./scenario/index.js";
import { startupChecks } from "./startup/index.js";
import { wireChecks } from "./wire/index.js";

export const mcpChecks: Check[] = [
  ...catalogChecks,
  ...inputChecks,
  ...outputChecks,
  pagesTile,
  ...resourcesChecks,
  ...promptsChecks,
  ...SCENARIO_CHECKS,
  ...behaviourChecks,
  ...apiChecks,
  ...lifecycleChecks,
  ...httpChecks,
  ...hostChecks,
  ...budgetChecks,
  ...startupChecks,
  ...wireChecks,
];
