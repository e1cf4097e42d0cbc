import { join } from "node:path";
import { type Table, table } from "../../../base/lenient.ts";
import { MINUTE, toMs } from "../../../base/time.ts";
import { span, string, strings } from "../data.ts";
import { CA_FILE, HOME } from "../download.ts";
import type { Layout } from "../layout.ts";
import type { Manager } from "../manager.ts";
import { catalogsIn, MANIFEST, overridesIn, workspacePatterns } from "../manifest.ts";
import { settingsFiles } from "../npmrc.ts";
import { type Connection, loginFor } from "../registries.ts";
import { withoutScheme } from "../settings.ts";
import { readYaml, rewriteYaml } from "../yaml.ts";
import { moveWithYarn, parseYarnLock, YARN_LOCK } from "./yarn-lock.ts";

const YARNRC = ".yarnrc.yml";
/** Its names for .npmrc's settings. */
const LOGIN = { npmRegistryServer: "registry", npmAuthToken: "_authToken", npmAuthIdent: "_auth" };
const ROUTE = {
  httpProxy: "proxy",
  httpsProxy: "https-proxy",
  httpsCaFilePath: "cafile",
  caFilePath: "cafile",
  enableStrictSsl: "strict-ssl",
};
const REPLACED = [...Object.keys({ ...LOGIN, ...ROUTE }), "npmScopes", "npmRegistries", "npmAlwaysAuth"];

export const manager: Manager = {
  command: "yarn",
  rewrites: [YARNRC],
  async program(layout) {
    const format = Number(/^__metadata:\s+version: (\d+)/m.exec((await layout.text(YARN_LOCK)) ?? "")?.[1] ?? 8);
    const file = string((await readYarnrc(layout)).yarnPath);
    return { package: "@yarnpkg/cli-dist", fits: format > 6 ? ">=4" : "3", file: file && join(file) };
  },
  async declarations(layout) {
    const yarnrc = await readYarnrc(layout);
    const age = string(yarnrc.npmMinimalAgeGate) ?? "";
    return {
      workspaces: workspacePatterns(layout.root),
      places: [...catalogsIn(yarnrc, YARNRC), ...overridesIn(layout.root.data.resolutions, MANIFEST, ["resolutions"])],
      minimumAgeMs: /[a-z]$/.test(age) ? span(toMs(age), 1) : span(age, MINUTE),
    };
  },
  async settings(layout) {
    const files = await settingsFiles(layout, YARNRC);
    const { YARN_NPM_REGISTRY_SERVER: npmRegistryServer, YARN_NPM_AUTH_TOKEN: npmAuthToken } = process.env;
    return [
      ...files.map(({ text, ...origin }) => ({ ...origin, values: asNpmrc(readYaml(text, origin.source)) })),
      { source: "the environment", trusted: true, values: asNpmrc({ npmRegistryServer, npmAuthToken }) },
    ];
  },
  parseLock: parseYarnLock,
  env: (cacheDir, registry) => ({
    YARN_GLOBAL_FOLDER: join(cacheDir, "berry"),
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_IGNORE_PATH: "1",
    YARN_ENABLE_TELEMETRY: "false",
    // A retry would wait as long as Retry-After says.
    YARN_HTTP_RETRY: "0",
    YARN_HTTP_TIMEOUT: "45000",
  }),
  async downloadFiles(layout, connection) {
    const own = await layout.text(YARNRC);
    // With a lockfile, only a move looks versions up, and it brings its own limit.
    const age = layout.lockfile ? { npmMinimalAgeGate: variable("AGE_GATE", "0") } : {};
    return {
      ...(own !== undefined && { [YARNRC]: rewriteYaml(own, [], [...REPLACED, ...Object.keys(age)]) }),
      [`${HOME}/${YARNRC}`]: JSON.stringify({ ...homeSettings(connection), ...age }),
    };
  },
  download: ({ lockfile }) => ({
    argv: ["yarn", "install", "--mode=skip-build"],
    env: { YARN_ENABLE_IMMUTABLE_INSTALLS: String(lockfile !== undefined) },
  }),
  build: () => ({ commands: [{ argv: ["yarn", "install", "--immutable", "--inline-builds"] }] }),
  async move(job) {
    const minutes = Math.floor(job.minimumAgeMs / MINUTE);
    const env = {
      AGE_GATE: String(minutes),
      YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
      // So that it writes nothing in .yarn/.
      YARN_ENABLE_GLOBAL_CACHE: "true",
      YARN_INSTALL_STATE_PATH: `${HOME}/install-state.gz`,
    };
    await moveWithYarn(job, { argv: ["yarn", "install", "--mode=update-lockfile"], env });
  },
};

async function readYarnrc(layout: Layout): Promise<Table> {
  return readYaml(await layout.text(YARNRC), layout.at(YARNRC));
}

function asNpmrc(yarnrc: Table): Record<string, string> {
  const translate = (names: Record<string, string>, from: unknown, prefix = ""): string[][] =>
    strings(from).flatMap(([key, value]) => (Object.hasOwn(names, key) ? [[prefix + names[key], value]] : []));
  return Object.fromEntries([
    ...translate({ ...LOGIN, ...ROUTE }, yarnrc),
    ...Object.entries(table(yarnrc.npmScopes)).flatMap(([scope, own]) => translate(LOGIN, own, `@${scope}:`)),
    ...Object.entries(table(yarnrc.npmRegistries)).flatMap(([url, own]) =>
      translate(LOGIN, own, `${withoutScheme(url)}:`),
    ),
  ]);
}

/** Only in the home's file does Yarn pass over the settings that its version does not know. */
function homeSettings({ registries, logins, other }: Connection): Table {
  const all = [...registries.values()];
  const server = (url: string): Table => {
    const login = loginFor(logins, url);
    const key = login?.scheme === "Basic" ? "npmAuthIdent" : "npmAuthToken";
    return { npmRegistryServer: url, ...(login && { [key]: `\${${login.variable}}`, npmAlwaysAuth: true }) };
  };
  const scopes = [...registries].flatMap(([scope, { url }]) => (scope ? [[scope.slice(1), server(url)]] : []));
  const plain = all.flatMap(({ url }) => (url.startsWith("http:") ? new URL(url).hostname : []));
  // Yarn ignores the proxy variables. It reaches a loopback registry, or one that needs no proxy, as they say.
  const direct = { httpProxy: "", httpsProxy: "" };
  return {
    ...server(registries.get("")?.url ?? ""),
    npmScopes: Object.fromEntries(scopes),
    unsafeHttpWhitelist: plain,
    httpProxy: variable("HTTP_PROXY"),
    httpsProxy: variable("HTTPS_PROXY"),
    networkSettings: { localhost: direct, "127.0.0.1": direct },
    enableStrictSsl: other["strict-ssl"] !== "false",
    ...(all.some(({ ca }) => ca) && { httpsCaFilePath: CA_FILE, caFilePath: CA_FILE }),
  };
}

function variable(name: string, fallback = ""): string {
  return `\${${name}:-${fallback}}`;
}
