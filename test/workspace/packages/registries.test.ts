import { expect, test, vi } from "vitest";
import { scrub } from "../../../src/base/scrub.ts";
import { readSecrets } from "../../../src/config/secrets.ts";
import { tempDir, writeFiles } from "../fixtures.ts";
import { isolate, read } from "./fixtures.ts";

isolate();

const CORP = "https://corp.example/npm/";
const GITHUB = "example.pkg.github.com";
const variable = (name) => `\${${name}}`;
const withNpmrc = (lines, settings = {}) => read({ "package.json": {}, ".npmrc": lines.join("\r\n") }, settings);
const basic = (pair) => `Basic ${Buffer.from(pair).toString("base64")}`;

test("with no settings the registry is npm's own, and public", async () => {
  expect((await withNpmrc([])).registryFor("@a/b")).toMatchObject({ isPublic: true, authorization: undefined });
});

test("the environment outranks the commit, which outranks the checkout and then the home", async () => {
  const source = tempDir();
  const lines = (place, ...scopes) => scopes.map((scope) => `${scope}registry=https://${place}.example`);
  writeFiles(process.env.HOME, { ".npmrc": lines("home", "", "@a:", "@b:", "@c:").join("\n") });
  writeFiles(source, { ".npmrc": `\ufeff${lines("checkout", "@b:", "@a:", "").join("\n")}` });
  vi.stubEnv("NPM_CONFIG_REGISTRY", "https://variable.example");
  const { registryFor } = await withNpmrc(lines("commit", "", "@a:"), { source });
  expect(["x", "@a/x", "@b/x", "@c/x"].map((name) => registryFor(name).url)).toEqual(
    ["variable", "commit", "checkout", "home"].map((place) => `https://${place}.example/`),
  );
});

test.each([
  [{ ".npmrc": `@corp:registry=${CORP}\n//corp.example/:_authToken=${variable("CORP")}` }, "Bearer corp-token"],
  [{ ".npmrc": `@corp:registry=${CORP}\n//corp.example/other/:_authToken=x\n//corp.ex:_authToken=y` }, undefined],
  [{ ".npmrc": `@corp:registry=${CORP}\n//corp.example/:_authToken=${variable("UNSET")}` }, undefined],
  [{ ".npmrc": `registry=${CORP}\n//corp.example/:username=u\n//corp.example/:_password=cA==` }, basic("u:p")],
  [{ ".npmrc": "registry=https://u:p%40@corp.example/npm" }, basic("u:p@")],
  [{ ".yarnrc": `"@corp:registry" "${CORP}"`, ".npmrc": "//corp.example/:_authToken=t", "yarn.lock": "" }, "Bearer t"],
  [{ ".yarnrc.yml": `npmRegistryServer: ${CORP}\nnpmRegistries:\n  "${CORP}":\n    npmAuthIdent: u:p` }, basic("u:p")],
  [
    { "bunfig.toml": `[install.scopes]\ncorp = { url = "${CORP}", token = "$CORP" }`, "bun.lock": { workspaces: {} } },
    "Bearer corp-token",
  ],
  [{ "pnpm-workspace.yaml": `registries:\n  "@corp": ${CORP}` }, undefined],
])("a private registry in %j", async (files, authorization) => {
  vi.stubEnv("CORP", "corp-token");
  const { registryFor } = await read({ "package.json": {}, ...files });
  expect(registryFor("@corp/a")).toMatchObject({ url: CORP, isPublic: false, authorization });
});

test("a token is masked from then on", async () => {
  await withNpmrc(["//corp.example/:_authToken=a-long-enough-token"]);
  expect(scrub("got a-long-enough-token")).toBe("got [secret]");
});

test.each(["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "GITHUB_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"])(
  "a repository cannot send %s anywhere",
  async (name) => {
    vi.stubEnv(name, "own-secret");
    const secret = variable(name);
    const lines = [`registry=${CORP}`, `//corp.example/:_authToken=${secret}`, `proxy=http://${secret}.example`];
    expect(JSON.stringify((await withNpmrc(lines)).registryFor("a"))).not.toContain("own-secret");
    await expect(withNpmrc([`registry=${CORP}${secret}`])).rejects.toThrow("sereno's own secrets");
    const yarnrc = `npmRegistryServer: ${CORP}\nnpmAuthToken: "${variable(`${name}:-none`)}"`;
    expect((await read({ "package.json": {}, ".yarnrc.yml": yarnrc })).registryFor("a").authorization).toBe(
      "Bearer none",
    );
  },
);

test.each([
  [`https://${GITHUB}`, "", "Bearer own-secret"],
  [`http://${GITHUB}`, "", undefined],
  [`https://${GITHUB}`, "https-proxy=http://proxy.example", undefined],
  [`https://${GITHUB}.example`, "", undefined],
])("GITHUB_TOKEN for %s %s", async (url, more, authorization) => {
  vi.stubEnv("GITHUB_TOKEN", "own-secret");
  const login = `//${new URL(url).host}/:_authToken=${variable("GITHUB_TOKEN")}`;
  expect((await withNpmrc([`@corp:registry=${url}`, login, more])).registryFor("@corp/a")).toMatchObject({
    authorization,
  });
});

test("the user's token with no address goes to the user's registry alone", async () => {
  writeFiles(process.env.HOME, { ".npmrc": "_authToken=users-token" });
  expect((await withNpmrc([])).registryFor("a").authorization).toBe("Bearer users-token");
  expect((await withNpmrc([`registry=${CORP}`])).registryFor("a").authorization).toBeUndefined();
});

test("a proxy is used except for the hosts in noproxy", async () => {
  vi.stubEnv("HTTPS_PROXY", "http://proxy.example:3128");
  const { registryFor } = await withNpmrc([`@corp:registry=${CORP}`, "noproxy=localhost,.corp.example"]);
  expect([registryFor("a").proxy, registryFor("@corp/a").proxy]).toEqual(["http://proxy.example:3128", undefined]);
});

test("only certificates are taken from cafile", async () => {
  const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----";
  writeFiles(process.env.HOME, { "ca.pem": `private words\n${certificate}\n` });
  expect((await withNpmrc(["cafile=~/ca.pem"])).registryFor("a").ca).toEqual([certificate]);
});

test("a variable may be in secrets.env, where sereno's own tokens stay its own", async () => {
  const home = tempDir();
  writeFiles(home, { "secrets.env": "CORP=saved-token\nSLACK_BOT_TOKEN=xoxb-own\n" });
  readSecrets(home);
  const login = async (name) =>
    (await withNpmrc([`registry=${CORP}`, `//corp.example/:_authToken=${variable(name)}`])).registryFor("a")
      .authorization;
  expect([await login("CORP"), await login("SLACK_BOT_TOKEN")]).toEqual(["Bearer saved-token", undefined]);
});

const TARBALL = `${CORP}~/11/a/1.0.0.tgz`;
test.each([
  ["package-lock.json", { packages: { "node_modules/a": { version: "1.0.0", resolved: TARBALL } } }],
  ["yarn.lock", `a@^1.0.0:\n  version "1.0.0"\n  resolved "${TARBALL}"\n`],
  [
    "yarn.lock",
    `__metadata:\n  version: 8\n"a@npm:^1.0.0":\n  version: 1.0.0\n  resolution: "a@npm:1.0.0::__archiveUrl=${encodeURIComponent(TARBALL)}"\n`,
  ],
  ["pnpm-lock.yaml", `lockfileVersion: '9.0'\npackages:\n  a@1.0.0:\n    resolution: {tarball: '${TARBALL}'}\n`],
  ["bun.lock", { workspaces: {}, packages: { a: ["a@1.0.0", TARBALL, {}] } }],
])("a package that %s has from a host of its own is not taken for a public one", async (file, lock) => {
  const files = { "package.json": { dependencies: { a: "^1.0.0" } }, [file]: lock };
  const { registryFor, locked } = await read(files);
  expect(locked).toMatchObject([{ name: "a", version: "1.0.0" }]);
  expect(["a", "b"].map((name) => registryFor(name).lockedFrom)).toEqual(["corp.example", undefined]);
  expect((await read({ ...files, ".npmrc": `registry=${CORP}` })).registryFor("a").lockedFrom).toBeUndefined();
});
