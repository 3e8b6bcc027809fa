import { expect, test } from "vitest";
import { withoutSecrets } from "./starter.js";

test.each([
  [
    { env: { MODE: "dev", PIN_PASSWORD: "abc", DB: "a-long-value" } },
    { env: { MODE: "dev", PIN_PASSWORD: "${env:PIN_PASSWORD}", DB: "${env:DB}" } },
  ],
  [
    { command: ["s", "--max-tokens", "4096", "--password", "pass"] },
    { command: ["s", "--max-tokens", "4096", "--password", "${env:PASSWORD}"] },
  ],
  [{ command: ["sh", "-c", "TOKEN=abc server"] }, { command: ["sh", "-c", "TOKEN=${env:TOKEN} server"] }],
  [{ command: ["s", "--password=pass"] }, { command: ["s", "--password=${env:PASSWORD}"] }],
  [{ command: ["s", "--password", "1234"] }, { command: ["s", "--password", "${env:PASSWORD}"] }],
  [
    { command: ["s", "--key", "one", "--key", "two"] },
    { command: ["s", "--key", "${env:KEY}", "--key", "${env:KEY_2}"] },
  ],
  [
    { command: ["docker", "run", "-e", "API_TOKEN=a b c d e"] },
    { command: ["docker", "run", "-e", "API_TOKEN=${env:API_TOKEN}"] },
  ],
  [{ command: ["s", "postgres://db:db@db/x"] }, { command: ["s", "postgres://db:${env:PASSWORD}@db/x"] }],
  [{ command: ["s", "mysql://db:p@ss/word@db/x"] }, { command: ["s", "mysql://db:${env:PASSWORD}@db/x"] }],
  [
    { command: ["s", '{"apiKey": "abc", "mode": "a"}'] },
    { command: ["s", '{"apiKey": "${env:APIKEY}", "mode": "a"}'] },
  ],
  [
    { env: { NODE_ENV: "development", F: "${scratch}/a.db" } },
    { env: { NODE_ENV: "development", F: "${scratch}/a.db" } },
  ],
  [
    { env: { KEY_FILE: "certs/dev.json", JAVA_OPTS: "-Dpassword=hunter" } },
    { env: { KEY_FILE: "certs/dev.json", JAVA_OPTS: "-Dpassword=${env:DPASSWORD}" } },
  ],
  [{ command: ["s", "a-long-value"], env: { DB: "a-long-value" } }, { command: ["s", "${env:DB}"] }],
  [{ command: ["s", "--key", "${env:MINE}"] }, { command: ["s", "--key", "${env:MINE}"] }],
  [
    { url: "http://h/?token=abcdefgh&a=1", headers: { Authorization: "Bearer ijklmnop", "X-Mode": "dev" } },
    {
      url: "http://h/?token=${env:TOKEN}&a=1",
      headers: { Authorization: "Bearer ${env:MCP_AUTHORIZATION}", "X-Mode": "dev" },
    },
  ],
])("%j is written with references", (given, written) => {
  expect(withoutSecrets(given).config).toMatchObject(written);
});
