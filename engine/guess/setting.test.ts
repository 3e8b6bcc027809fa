import { expect, test } from "vitest";
import { isPlainSetting } from "./setting.js";

test.each([
  ["CONFIG_PATH", "settings.json"],
  ["SETTINGS", "config/app.local.yaml"],
  ["DATA_DIR", "var/data"],
  ["BACK_END", "http://127.0.0.1:8080/api/v1"],
  ["DATABASE_URL", "postgres://app@localhost:5432/app?sslmode=disable"],
  ["DATABASE_URL", "sqlite:///data/app.db"],
  ["API_URL", "https://api.example.com/v2"],
  ["AWS_REGION", "eu-central-1"],
  ["TZ", "America/New_York"],
  ["LANG", "en_US.UTF-8"],
  ["NODE_OPTIONS", "--max-old-space-size=4096"],
  ["MODEL", "gpt-4o-mini"],
])("%s=%s is a plain setting", (name, value) => {
  expect(isPlainSetting(name, value)).toBe(true);
});

test.each([
  ["DB", "correct-horse-battery"],
  ["DATABASE_URL", "postgres://app:made-up@localhost/app"],
  ["DATABASE_URL", "postgres://db.example.com/app"],
  ["BACK_END", "http://localhost/mcp/9f86d081884c7d659a2f"],
  ["BACK_END", "http://localhost/mcp?s=9f86d081884c7d659a2f"],
  ["ALERTS", "https://hooks.example.com/team/alerts"],
  ["DSN", "https://abc@errors.example.com/1"],
  ["PROFILE", "aB3dE5fG7hJ9kL1m"],
  ["MODEL", "sk-9f86d081884c7d659a2f"],
])("%s=%s may be a secret", (name, value) => {
  expect(isPlainSetting(name, value)).toBe(false);
});
