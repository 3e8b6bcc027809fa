// The narrower measure: of the mutants that an ordinary use of a server can see, which does the recording catch?
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { answerOf } from "../../dist/contracts/core/answer.js";
import { caught, ServerFault } from "../../dist/contracts/core/outcome.js";
import { sha256 } from "../../dist/contracts/core/sha256.js";
import { withoutTimes } from "../../dist/engine/guess/times.js";
import { resolveConfig } from "../../dist/src/config/resolve.js";
import { mutantJudge } from "../../dist/src/controls/run-mutants.js";
import { withServer } from "../../dist/src/run/with-server.js";
import { CACHE } from "./servers.js";

/** What the use sees: each value or refusal, with no times, and with the ids that it returns numbered. */
async function transcript(server, session) {
  const seen = [];
  const call = async (tool, args = {}) => {
    const { refused, value } = answerOf(await session.call(tool, args));
    seen.push(refused ? "refused" : value);
    return value;
  };
  try {
    const ids = (await server.use(call, session.child.launch.placeholders.scratch)) ?? [];
    return ids.reduce((text, id, index) => text.replaceAll(id, `#${index}`), withoutTimes(JSON.stringify(seen), ""));
  } catch (error) {
    return `failed: ${error.message}`;
  }
}

/** The verdicts on the first `count` mutants that the server's `use` sees. */
export async function visibleMutants(server, config, count) {
  return withServer(await resolveConfig({ config, cwd: dirname(config) }), {}, async (context) => {
    const { code, judge } = await mutantJudge(context);
    const use = async (launching) => {
      const session = await launching.session();
      const [seen, ran] = [await transcript(server, session), await code.ran(session)];
      session.release();
      return { seen, ran };
    };
    const [sound, again] = [await use(code.measured(context)), await use(code.measured(context))];
    if (sound.seen !== again.seen || sound.seen.startsWith("failed"))
      throw new Error(`the use of ${server.name} does not repeat`);

    // This does not depend on the recorder, so the answer is kept for later runs.
    const isVisible = async (mutant) => {
      const folder = join(CACHE, server.name, "visible");
      const path = join(folder, sha256(JSON.stringify([server.pinned, `${server.use}`, mutant.id, mutant.to])));
      if (!existsSync(path)) {
        // A server that no longer starts needs no recording to be caught, so it does not count.
        const changed = await use(code.mutated(context, mutant)).catch(caught(ServerFault));
        mkdirSync(folder, { recursive: true });
        writeFileSync(path, String(!(changed instanceof ServerFault) && changed.seen !== sound.seen));
      }
      return readFileSync(path, "utf8") === "true";
    };

    const mutants = [];
    for (const mutant of code.mutants(context.settings.seed, sound.ran.keys())) {
      if (mutants.length === count) break;
      if (!(await isVisible(mutant))) continue;
      const { verdict } = await judge(mutant);
      mutants.push({ verdict });
      if (verdict !== "caught")
        console.log(`missed in ${server.name}: ${mutant.file}:${mutant.line} ${mutant.from} → ${mutant.to}`);
    }
    return { mutants };
  });
}
