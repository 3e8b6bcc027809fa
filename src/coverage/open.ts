import { basename, dirname } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { caught, ServerFault } from "../../contracts/core/outcome.js";
import { WHY_NO_PROC } from "../driver/proc.js";
import { isWithin } from "../files/paths.js";
import { JavaScriptReader } from "./javascript/reader.js";
import { OwnFiles, packageRoot } from "./own-files.js";
import { type Language, type Probe, ProbeError, ProbeFolder } from "./probe.js";
import { PythonReader } from "./python.js";
import { InstrumentedCode } from "./server-code.js";

export interface Unmeasured {
  /** Completes "Lines were not measured, because". */
  reason: string;
}

interface Hello {
  language: Language;
  entry?: string;
  canEval?: boolean;
  /** For Python: the folder of the package that was started, or the file of a lone module. */
  package?: string | null;
  /** The version of a Python that has no `sys.monitoring`. */
  tooOld?: string;
}

/** Starts the server once, to learn its language and what it runs at start-up. */
export async function openServerCode(context: Context): Promise<InstrumentedCode | Unmeasured> {
  if (!context.settings.command) return { reason: "the gate does not start this server" };
  if (WHY_NO_PROC) return { reason: WHY_NO_PROC };
  const folder = new ProbeFolder(context, ["javascript", "python"], { measures: true });
  const session = await context.session(folder.options).catch(caught(ServerFault));
  // Node's permission model, for one, refuses the probe.
  if (session instanceof ServerFault)
    return { reason: `the server does not start with our instrument in it: ${session.message}` };
  try {
    await session.firstCatalog();
    // These lists declare things too. The baseline holds them, and no scenario does.
    for (const list of ["resources", "resourceTemplates"] as const) await session.list(list).catch(caught(ServerFault));
    const probe = folder.connect(session.child);
    if (!probe) return { reason: "the server runs on neither Node nor Python, or ignores NODE_OPTIONS or PYTHONPATH" };
    return await codeBehind(probe, context);
  } catch (error) {
    if (error instanceof ProbeError || error instanceof ServerFault)
      return { reason: `its code could not be read: ${error.message}` };
    throw error;
  } finally {
    session.retire();
    session.release();
  }
}

async function codeBehind(probe: Probe, context: Context): Promise<InstrumentedCode | Unmeasured> {
  const { language, entry, canEval = false, package: pythonPackage, tooOld } = await probe.ask<Hello>("hello");
  if (tooOld) return { reason: `that needs Python 3.12 or later, and the server runs on ${tooOld}` };
  if (!entry) return { reason: "the server has no entry file" };
  const { sources } = context.settings;
  const isPython = language === "python";
  const project = await packageRoot(entry, isPython ? "pyproject.toml" : "package.json", probe);
  // An installed Python package has no project around it, and its neighbours are its dependencies.
  const isInstalled = pythonPackage && basename(dirname(pythonPackage)).endsWith("-packages");
  const root = pythonPackage && (isInstalled || !isWithin(pythonPackage, project)) ? dirname(pythonPackage) : project;
  const own = new OwnFiles(root, sources, pythonPackage ?? root);
  const reader = isPython ? new PythonReader(own) : new JavaScriptReader(own);
  const startUp = await reader.take(probe);
  if (reader.outlines().every(({ functions, problem }) => functions.length === 0 && !problem)) {
    const where = sources.length > 0 ? "the files that --source names" : `${own.nameOf(entry)} and its package`;
    return { reason: `the server loads no function from ${where}; name its code with --source` };
  }
  return new InstrumentedCode(context, { language, entry, root, canEval, reader }, new Set(startUp.keys()));
}
