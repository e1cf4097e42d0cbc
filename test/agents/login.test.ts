import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { claudeLogin, codexLogin } from "../../src/agents/login.ts";
import { write } from "../support/world.ts";

const SAVED = "saved-subscription-token";
const apiUrl = "http://127.0.0.1:1";
let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "login-"));
  write(join(folder, ".credentials.json"), JSON.stringify({ claudeAiOauth: { accessToken: SAVED } }));
  write(join(folder, "auth.json"), JSON.stringify({ tokens: { access_token: SAVED } }));
  for (const name of ["CLAUDE_CONFIG_DIR", "CODEX_HOME"]) vi.stubEnv(name, folder);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

describe.each([
  ["ANTHROPIC_API_KEY", claudeLogin],
  ["OPENAI_API_KEY", codexLogin],
])("beside %s", (name, loginOf) => {
  const saved = { kind: "subscription", headers: { authorization: `Bearer ${SAVED}` } };

  test("a saved login comes before a key that is only in the environment", () => {
    vi.stubEnv(name, "a-key-for-the-test");
    expect(loginOf({ settings: {}, secrets: { [name]: "a-key-for-the-test" } })).toMatchObject(saved);
  });

  test("a saved login goes to another address only when the owner says so", () => {
    expect(() => loginOf({ settings: { apiUrl }, secrets: {} })).toThrow("only if `agent.login` is set");
    expect(loginOf({ settings: { apiUrl, login: "subscription" }, secrets: {} })).toMatchObject({
      ...saved,
      url: apiUrl,
    });
  });
});
