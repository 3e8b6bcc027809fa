import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../contracts/core/sha256.js";
import { SITE_ORIGIN } from "../../contracts/core/site.js";
import { eventually } from "../../contracts/core/time.js";
import { folderWith } from "../../fixtures/test-support/files.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { BALLAST, inSandbox } from "../../fixtures/test-support/sandbox.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { processesNaming } from "../../fixtures/test-support/servers.js";
import { withoutSandboxQuirks } from "./quirks.js";

afterEach(() => void vi.unstubAllEnvs());

async function listening(address) {
  const server = createServer((socket) => socket.end()).listen(address);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server;
}

describe.runIf(installed("bwrap", "bubblewrap"))("the sandbox", () => {
  test.each([
    ["copied", ""],
    ["overlaid", BALLAST],
  ])("starts each launch from the same %s files, and throws away what it writes", async (_, ballast) => {
    const cwd = folderWith({ "a.txt": "one\n", "gone.txt": ballast, "odd, name: here/b.txt": "b\n" });
    const fixture = folderWith({ "seed.txt": "seed\n" });
    const line = `cat a.txt "$1/b.txt" \${scratch}/seed.txt; ls -A . /var/tmp; echo two >> a.txt; rm gone.txt
      echo x | tee new.txt "$1/b.txt" /var/tmp/x /dev/shm/x \${scratch}/seed.txt; cat a.txt`;
    const odd = join(cwd, "odd, name: here");
    const [first, second] = await inSandbox({ cwd, fixture }, async ({ run }) => [
      await run(line, odd),
      await run(line, odd),
    ]);
    expect(first).toBe("one\nb\nseed\n.:\na.txt\ngone.txt\nodd, name: here\n\n/var/tmp:\nx\none\ntwo");
    expect(second).toBe(first);
    expect(readdirSync(cwd)).toEqual(["a.txt", "gone.txt", "odd, name: here"]);
    expect(readFileSync(join(cwd, "a.txt"), "utf8") + readFileSync(join(fixture, "seed.txt"), "utf8")).toBe(
      "one\nseed\n",
    );
  });

  test("shows what is named or asked for, and of the home folder only what runs servers", async () => {
    const root = folderWith({
      "home/.ssh/key": "",
      "home/.nvm/node": "",
      "home/notes.txt": "",
      "home/other.txt": "",
      "home/code/app/package.json": "",
      "home/code/app/dist/main.js": "",
      "home/code/node_modules/dep/index.js": "",
      "home/code/unrelated/file": "",
      "home/linked/index.js": "",
      "home/data/old.json": "",
      "home/asked/file": "",
      "home/venv/bin/python": "",
      "home/venv/lib/python3/site-packages/a.dist-info/RECORD": "",
      "home/editable/a.py": "",
    });
    const home = join(root, "home");
    symlinkSync("../../linked", join(home, "code/node_modules/linked"));
    symlinkSync(join(home, ".ssh"), join(home, "code/app/keys"));
    symlinkSync("code/app", join(home, "current"));
    const origin = { url: `file://${home}/editable`, dir_info: { editable: true } };
    writeFileSync(join(home, "venv/lib/python3/site-packages/a.dist-info/direct_url.json"), JSON.stringify(origin));
    vi.stubEnv("HOME", home);
    const config = {
      cwd: root,
      env: { DB: `sqlite://${home}/data/new.db` },
      sandbox: { paths: [join(home, "asked")] },
    };
    const named = [home, `${home}/current/dist/main.js`, `--notes=${home}/notes.txt`, `${home}/venv/bin/python`];
    const listed = await inSandbox(config, ({ run }) =>
      run('cd "$1"; find . -type f ! -path "*-info/*" | LC_ALL=C sort; ls "$2"', ...named),
    );
    expect(listed.split("\n")).toEqual([
      "./.nvm/node",
      "./asked/file",
      "./code/app/dist/main.js",
      "./code/app/package.json",
      "./code/node_modules/dep/index.js",
      "./data/old.json",
      "./editable/a.py",
      "./linked/index.js",
      "./notes.txt",
      "./venv/bin/python",
      named[1],
    ]);
  });

  test("reaches no socket or pipe of the user's, even in a folder that it sees", async () => {
    const cwd = scratchFolder();
    const addresses = [{ path: join(cwd, "socket") }, { path: `\0${cwd}` }, { port: 0, host: "127.0.0.1" }];
    const servers = await Promise.all(addresses.map(listening));
    addresses[2].port = servers[2].address().port;
    execFileSync("mkfifo", [join(cwd, "pipe")]);
    const reader = execa("sh", ["-c", "exec 3<>pipe; echo ready; exec sleep 600"], { cwd, reject: false });
    onTestFinished(() => void reader.kill());
    await once(reader.stdout, "data");
    const script = `for (const to of ${JSON.stringify(addresses)})
      require("net").connect(to, () => console.log("reached")).on("error", ({ code }) => console.log(code)).resume();
      const { openSync, constants } = require("fs");
      try { openSync("pipe", constants.O_WRONLY | constants.O_NONBLOCK); console.log("reached") } catch ({ code }) { console.log(code) }`;
    expect((await execa(process.execPath, ["-e", script], { cwd })).stdout).toBe("reached\n".repeat(4).trim());
    const { stdout } = await inSandbox({ cwd }, ({ finish }) => finish([process.execPath, "-e", script]));
    expect(stdout.split("\n").sort()).toEqual(["ECONNREFUSED", "ECONNREFUSED", "ECONNREFUSED", "ENXIO"]);
  });

  test("cannot change the system, or see the user's processes, terminals, devices and memory", async () => {
    const probes = {
      "writes to /usr": "test -w /usr",
      "writes to /etc": "test -w /etc",
      "writes to /dev": "test -w /dev",
      "changes a mount": "mount -o remount,ro,bind /dev/shm",
      "writes to /proc/sys": "test -w /proc/sys/kernel/core_pattern",
      "signals the gate": `kill -0 ${process.pid}`,
      "sees the gate": `test -e /proc/${process.pid}`,
      "looks into its init": "ls /proc/1/root/",
      "has our terminal": "(: </dev/tty)",
      "sees other terminals": "ls /dev/pts | grep -v ptmx",
      "sees a disk": "find /dev -type b | grep .",
      "shares our System V memory": `test "$(readlink /proc/self/ns/ipc)" = '${execFileSync("readlink", ["/proc/self/ns/ipc"]).toString().trim()}'`,
      "writes to /tmp": "test -w /tmp",
    };
    const line = Object.entries(probes).map(([what, probe]) => `{ ${probe}; } >/dev/null 2>&1 && echo ${what}`);
    expect(await inSandbox({}, ({ run }) => run(line.join("\n")))).toBe("writes to /tmp");
  });

  test("caps what a launch writes, wherever it writes", async () => {
    const line =
      'for f in big /tmp/big /dev/shm/big "$HOME/big" /scratch/big; do fallocate -l 600M "$f" 2>/dev/null || echo full; done';
    expect(await inSandbox({ cwd: scratchFolder() }, ({ run }) => run(`${line}; fallocate -l 1M big`))).toBe(
      "full\n".repeat(5).trim(),
    );
  });

  test("passes on how a process ended, and why one did not start", async () => {
    const cwd = folderWith({ plain: "" });
    chmodSync(join(cwd, "plain"), 0o644);
    await inSandbox({ cwd }, async ({ finish }) => {
      expect((await finish(["sh", "-c", "exit 143"])).exit).toEqual({ code: 143, signal: null });
      expect((await finish(["sh", "-c", "kill $$"])).exit).toEqual({ code: null, signal: "SIGTERM" });
      await expect(finish(["no-such-server"])).rejects.toThrow("cannot start no-such-server: no such program");
      await expect(finish(["./plain"])).rejects.toThrow("cannot start ./plain: permission denied");
    });
  });

  test("gives a small number only to its init, which no signal ends, and knows the server's own number", async () => {
    await inSandbox({}, async ({ start }) => {
      const child = await start(["sh", "-c", "echo $$ $(ls /proc | grep -x '[0-9]\\{1,4\\}'); read _"]);
      const said = await Promise.race([new Promise((heard) => child.onLine(heard)), child.silent]);
      expect(said).toBe(`${child.processTree()[0]?.ownPid} 1`);
    });
  });

  test.runIf(process.getuid() === 0).each([
    ["copied", ""],
    ["overlaid", BALLAST],
  ])("lets root use the %s files of another user", async (_, ballast) => {
    const cwd = folderWith({ "private/file": "one\n", ballast });
    execFileSync("sh", ["-c", "chown -R 1001:1001 . && chmod -R go= ."], { cwd });
    const line = "echo two >> private/file; cat private/file; test -w /usr || echo held";
    expect(await inSandbox({ cwd }, ({ run }) => run(line))).toBe("one\ntwo\nheld");
    expect(readFileSync(join(cwd, "private/file"), "utf8")).toBe("one\n");
  });

  test("shows a leak, and none of its own helpers, and ends even what has shed its variables", async () => {
    const marker = `8${process.pid}.5`;
    await inSandbox({}, async ({ start }) => {
      const child = await start(["sh", "-c", `setsid tail -f /dev/null & (env -i setsid sleep ${marker} &); read _`]);
      const names = () => child.processTree().map(({ name }) => name);
      expect(
        await eventually(60_000, () => names().includes("tail") && processesNaming(`sleep\0${marker}`).length > 0),
      ).toBe(true);
      expect([names()[0], child.server().name]).toEqual(["sh", "sh"]);
      child.endInput();
      await child.exited;
      expect(names().filter((name) => name !== "sleep")).toEqual(["tail"]);
      await child.stop();
      expect(await eventually(60_000, () => processesNaming(marker).length === 0)).toBe(true);
    });
  });

  test("can rename a folder in a small project, and puts the refusal in a large one down to itself", async () => {
    const rename = (ballast) =>
      inSandbox({ cwd: folderWith({ "old/file": ballast }) }, ({ run }) =>
        run(
          "\"$1\" -e \"try { fs.renameSync('old', 'new') } catch (error) { console.log(error.message) }\"",
          process.execPath,
        ),
      );
    expect(await rename("")).toBe("");
    const received = await rename(BALLAST);
    const findings = [
      { code: "sample-refused", subject: "move", exchange: { received } },
      { code: "sample-refused", subject: "another cause", exchange: { received: "no such folder" } },
      { code: "sample-refused", subject: "an echo", exchange: { sent: "what is EXDEV?", received } },
      { code: "schema-violated", subject: "a wrong reply", exchange: { received } },
    ];
    expect(withoutSandboxQuirks({ compared: 4, findings }, { hasServices: false, lists: [] })).toMatchObject({
      findings: findings.slice(1),
      skipped: [{ subject: "move", reason: expect.stringContaining("cannot rename a folder") }],
    });
  });

  test("lists the files whose content changed", async () => {
    const cwd = folderWith({ opened: "same", grown: "a", deleted: BALLAST, rewritten: "a" });
    await inSandbox({ cwd }, async ({ start }) => {
      const child = await start([
        "sh",
        "-c",
        ": >> opened; echo >> grown; rm deleted; printf b > rewritten; echo > /var/tmp/new",
      ]);
      await child.exited;
      // A small folder on PATH is copied, and so is listed whole.
      const written = [...child.sandbox.writtenFiles()]
        .filter(([path]) => path.startsWith(cwd) || path === "/var/tmp/new")
        .map(([path, { addedBytes }]) => `${path.replace(`${cwd}/`, "")} ${addedBytes}`);
      expect(written.sort()).toEqual(["/var/tmp/new 1", "deleted 0", "grown 1", "rewritten 0"]);
    });
  });

  test("shares a loopback, a terminal and a folder with the gate", async () => {
    await inSandbox({}, async ({ ports, run, finish, scratch }) => {
      const fixture = createHttpServer((_, response) => response.end("ours")).listen(await ports.listen());
      onTestFinished(() => void fixture.close());
      const url = `http://127.0.0.1:${fixture.address().port}/`;
      const script = `require("http").get("${url}", { agent: false }, (reply) => reply.pipe(process.stdout))`;
      expect((await finish([process.execPath, "-e", script])).stdout).toBe("ours");
      expect((await ports.http({ url, method: "POST", headers: {} })).messages).toEqual(["ours"]);

      const terminal = await ports.terminal();
      expect(await run(`stty -F ${terminal.path} -g; : > ${scratch.root}/made`)).toBe(terminal.settings);
      await terminal.child.stop();
      expect(existsSync(join(scratch.root, "made"))).toBe(true);
    });
  });

  test("starts, with its name server, where bubblewrap's child gets no capabilities", async () => {
    const real = execFileSync("which", ["bwrap"]).toString().trim();
    const folder = folderWith({ bwrap: `#!/bin/sh\nexec ${real} --cap-drop ALL "$@"` });
    chmodSync(join(folder, "bwrap"), 0o755);
    vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
    const line = "getent hosts some.test > /dev/null && echo found; echo written > file; cat file";
    expect(await inSandbox({ cwd: folderWith({ ballast: BALLAST }) }, ({ run }) => run(line))).toBe("found\nwritten");
  });

  test("ends a launch that passes its cap on memory, and says so", async () => {
    const line = "(head -c 50M /dev/zero; read _) | tail -n 1";
    await inSandbox({ sandbox: { memoryMiB: 20 } }, async ({ start }) => {
      expect(await (await start(["sh", "-c", line])).silent).toContain("used over 20 MiB of memory");
    });
  });

  test("serves a site whose pages never change, since recordings hold them", async () => {
    const line = `for page in "" about thanks absent; do curl -si ${SITE_ORIGIN}/$page; done`;
    const pages = await inSandbox({}, ({ run }) => run(line));
    expect(pages).toMatch(/200 OK.*<a href="\/about">.*<form.*200 OK.*200 OK.*404 Not Found/s);
    expect(sha256(SITE_ORIGIN + pages.replace(/^(Connection|Keep-Alive|Transfer).*/gm, ""))).toBe(
      "d07476c3b8510382ec5e89da07b583b5145dbbb31d1b3c82d51a357a9bbb512b",
    );
  });

  test("is refused, with the cure, where bubblewrap may not make namespaces", async () => {
    const folder = folderWith({ bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
    chmodSync(join(folder, "bwrap"), 0o755);
    vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
    await expect(inSandbox({}, () => {})).rejects.toThrow(
      /uid map: Permission denied.*apparmor_restrict.*seccomp=unconfined/s,
    );
  });
});

test("the sandbox is refused without bubblewrap", async () => {
  vi.stubEnv("PATH", scratchFolder());
  await expect(inSandbox({}, () => {})).rejects.toThrow("apt-get install bubblewrap");
});

test.each([
  [{ command: undefined, url: "http://127.0.0.1:1/mcp" }, "already running"],
  [{ command: ["docker", "run", "image"] }, "behind docker"],
  [{ command: ["env", "A=1", "/usr/bin/ssh", "box.invalid"] }, "behind ssh"],
  [{ command: ["sh", "-c", "exec podman run image"] }, "behind podman"],
  [{ url: "http://box.invalid/mcp" }, "http://127.0.0.1"],
  [{ sandbox: { paths: ["/no/such/folder"] } }, "no such file"],
])("the sandbox is refused for %j", async (config, cause) => {
  await expect(inSandbox(config, () => {})).rejects.toThrow(cause);
});
