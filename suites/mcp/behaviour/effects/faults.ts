import { quote } from "shlex";
import type { Control } from "../../../../contracts/core/check.js";
import type { Named } from "../../../../contracts/core/session.js";
import { hint } from "../../../../engine/explore/tool-access.js";

/** Puts a shell before the server's stdin, in its sandbox, which runs `action` for each call to such a tool. */
function beforeEachCall(name: string, about: string, suits: (tool: Named) => boolean, action: string): Control {
  return {
    name,
    plant: (ports, fired, { server }) => ({
      ...ports,
      start(launch) {
        const patterns = server.catalog.tools
          .filter(suits)
          .map((tool) => `*${quote(`"name":${JSON.stringify(tool.name)}`)}*`);
        if (!launch.sandbox || launch.listensOn || patterns.length === 0) return ports.start(launch);
        fired(about);
        const relay = `while IFS= read -r line; do case $line in ${patterns.join("|")}) ${action};; esac; printf '%s\\n' "$line"; done | "$@"`;
        return ports.start({ ...launch, command: ["/bin/sh", "-c", relay, "sh", ...launch.command] });
      },
    }),
  };
}

export const readWritesAFile = beforeEachCall(
  "read-writes-a-file",
  "planted",
  (tool) => hint(tool, "readOnly") === true,
  "calls=$((calls + 1)); printf %09d $calls > /var/tmp/planted",
);

export const callLooksUpAHost = beforeEachCall(
  "call-looks-up-a-host",
  "planted.invalid",
  (tool) => hint(tool, "openWorld") === false,
  "getent hosts planted.invalid >&2",
);
