import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Outage } from "../../../src/index.ts";
import { startOsv } from "../../stand-ins/osv.ts";
import { filesOf, selector, serve } from "./look.ts";
import { daysAgo, flaw, moves, published, reasonsFor } from "./world.ts";

const two = { a: published("1.0.0", "1.1.0"), "@s/b": published("1.0.0", "1.0.1") };

async function setUp(catalogue = two, { has = undefined, npmrc = (_url) => "", ...settings } = {}) {
  const registry = await serve(catalogue, settings);
  const direct = has ?? Object.fromEntries(Object.keys(catalogue).map((name) => [name, "^1.0.0"]));
  const files = filesOf(direct, catalogue, `registry=${registry.url}\n${npmrc(registry.url)}`);
  const select = selector();
  return { registry, files, home: select.home, select: (more, others = {}) => select({ ...files, ...others }, more) };
}

describe("the cache", () => {
  test("is revalidated on every run, and sees a new release", async () => {
    const { registry, select } = await setUp();
    expect(moves((await select()).data)).toEqual(["@s/b@1.0.1", "a@1.1.0"]);
    registry.setPackage("a", published("1.0.0", "1.2.0"));
    registry.resetStats();
    expect(moves((await select()).data)).toEqual(["@s/b@1.0.1", "a@1.2.0"]);
    expect(registry.stats()).toMatchObject({ requests: 3, notModified: 1 });
  });

  test("is shared by the runs of one tick, whatever versions they have", async () => {
    const catalogue = { a: published("1.0.0", "1.1.0", "1.2.0") };
    const { registry, select, files } = await setUp(catalogue);
    const now = new Date(Date.now() - 1000);
    await select({ now }, filesOf({ a: "^1.1.0" }, catalogue, files[".npmrc"]));
    expect((await select({ now })).data.updates).toMatchObject([{ from: "1.0.0", to: "1.2.0" }]);
    expect(registry.requestsTo("GET /a")).toHaveLength(1);
  });

  test.each(["", "{", '{"name":"a","floor":"1.0.0","conditions":{},"found":{"releases":[{"version":"x"}]}}\n'])(
    "is ignored when it holds %j",
    async (damage) => {
      const { select, home } = await setUp();
      await select();
      const paths = readdirSync(join(home, "cache"), { recursive: true }).filter((path) => path.endsWith(".answer"));
      expect(paths).toHaveLength(2);
      for (const path of paths) writeFileSync(join(home, "cache", path), damage);
      expect(moves((await select({ now: new Date(Date.now() - 1000) })).data)).toEqual(["@s/b@1.0.1", "a@1.1.0"]);
    },
  );

  test("does not stand in for a registry that is down", async () => {
    const { registry, select } = await setUp();
    await select();
    registry.faults.add({ on: "*", fault: "down" });
    await expect(select()).rejects.toBeInstanceOf(Outage);
  });
});

describe("what cannot be looked up is unknown", () => {
  test.each([{ status: 404 }, { status: 403 }, { status: 503 }, "html", "cut"])("a package: %j", async (fault) => {
    const { registry, select } = await setUp({ ...two, "@s/b": published("1.0.0") });
    registry.faults.add({ on: "GET /a", fault });
    const { summary, unknown, data } = await select();
    expect(summary).toBe("No update to propose; 1 package unknown");
    expect(unknown).toEqual([expect.stringMatching(/^Updates for a: 127\.0\.0\.1/)]);
    expect(reasonsFor(data, "a")).toContain("could not be looked up");
  });

  test.each([{ status: 405 }, "html", { status: 200, body: { a: "?" } }])("advisories: %j", async (fault) => {
    const { registry, select } = await setUp({ a: published("1.0.0") });
    registry.faults.add({ on: "POST /**", fault });
    expect(await select()).toMatchObject({
      summary: "No update to propose; advisories unknown",
      unknown: [expect.stringMatching(/^Advisories for 1 package: /)],
      notify: false,
    });
  });
});

describe("the registry", () => {
  test("gets its token, and a 401 is a problem with a remedy", async () => {
    const catalogue = { a: { ...two.a, token: "sesame-sesame" } };
    const { registry, select, home } = await setUp(catalogue);
    await expect(select()).rejects.toMatchObject({ message: /wants a token for a/, remedy: /\.npmrc/ });
    writeFileSync(join(home, ".npmrc"), `${registry.url.slice(5)}:_authToken=sesame-sesame`);
    expect(moves((await select()).data)).toEqual(["a@1.1.0"]);
  });

  test("is followed to another server, without the token", async () => {
    const other = await serve(two);
    const { registry, select, home } = await setUp();
    writeFileSync(join(home, ".npmrc"), `${registry.url.slice(5)}:_authToken=sesame-sesame`);
    registry.faults.add({ on: "GET /a", fault: { status: 302, headers: { location: `${other.url}a` } } });
    expect(moves((await select()).data)).toContain("a@1.1.0");
    expect(registry.requestsTo("GET /a")[0].headers.authorization).toBe("Bearer sesame-sesame");
    expect(other.requests[0].headers.authorization).toBeUndefined();
  });

  test("is reached through the proxy in .npmrc", async () => {
    const seen = [];
    const proxy = createServer((from, to) => {
      seen.push(from.url);
      const { method, headers } = from;
      from.pipe(
        request(from.url, { method, headers }, (reply) => reply.pipe(to.writeHead(reply.statusCode, reply.headers))),
      );
    }).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    onTestFinished(() => void proxy.close());
    const { registry, select } = await setUp(two, { npmrc: () => `proxy=http://127.0.0.1:${proxy.address().port}` });
    expect((await select()).data.updates).toHaveLength(2);
    expect(seen).toContain(`${registry.url}a`);
    expect(seen).toHaveLength(3);
  });

  test("is obeyed when it asks for a pause", async () => {
    const { registry, select } = await setUp();
    const times = [];
    registry.before(({ path }) => void (path === "/a" && times.push(Date.now())));
    const asked = Date.now();
    registry.faults.add({ on: "GET /a", times: 1, fault: { retryAfter: 1 } });
    expect((await select()).data.updates).toHaveLength(2);
    expect(times.at(-1) - asked).toBeGreaterThanOrEqual(1000);
    registry.faults.add({ on: "GET /a", fault: { retryAfter: 600 } });
    await expect(select()).rejects.toMatchObject({ retryAfterMs: 600_000 });
  });

  test("of a scope hears only of that scope, and the default does not hear of it", async () => {
    const scoped = await serve(two);
    const { registry, select } = await setUp(two, { npmrc: () => `@s:registry=${scoped.url}` });
    await select();
    expect(Object.keys(scoped.requestsTo("POST /**")[0].args)).toEqual(["@s/b"]);
    expect(JSON.stringify(registry.requests)).not.toContain("@s");
  });

  test("is asked about the parents of a vulnerable package, as far up as needed", async () => {
    const catalogue = {
      a: { versions: { "1.0.0": { dependencies: { m: "^1.0.0", idle: "^1.0.0" } } } },
      m: { versions: { "1.0.0": { dependencies: { t: "1.0.0" } }, "1.1.0": { dependencies: { t: "1.0.1" } } } },
      t: { ...published("1.0.0", "1.0.1"), advisories: [flaw("<1.0.1")] },
      idle: published("1.0.0"),
    };
    const { registry, select } = await setUp(catalogue, { has: { a: "^1.0.0" } });
    expect(moves((await select()).data)).toEqual(["m@1.1.0"]);
    expect(registry.requestsTo("GET /idle")).toEqual([]);
  });

  test("may hold malformed old releases, and names that objects have", async () => {
    const odd = { engines: ["node"], dependencies: [], peerDependencies: "x", license: 7 };
    const { select } = await setUp({ constructor: { versions: { "1.0.0": odd, "1.0.1": odd } } });
    expect(moves((await select()).data)).toEqual(["constructor@1.0.1"]);
  });
});

describe("OSV", () => {
  async function withOsv(vulns, catalogue = two, settings = {}) {
    const osv = await startOsv({ vulns, pageSize: 1 });
    onTestFinished(() => osv.close());
    const world = await setUp(catalogue, settings);
    return { ...world, osv, options: { osv: { url: osv.url, mirrors: world.registry.url } } };
  }
  const vuln = { id: "GHSA-aaaa-bbbb-cccc", name: "a", fixed: "1.1.0", severity: "CRITICAL" };

  test("answers where the registry refuses, page by page", async () => {
    const { registry, select, options } = await withOsv([vuln, { id: "MAL-1", name: "a" }]);
    registry.refuseAdvisories();
    const { data, unknown } = await select({ options });
    expect(unknown).toEqual([]);
    expect(data.updates[0]).toMatchObject({ name: "a", fixes: [{ id: vuln.id, severity: "critical" }] });
    expect(data.advisories).toContainEqual(
      expect.objectContaining({ id: "MAL-1", reason: "no fix has been published" }),
    );
  });

  test("adds no second copy of what the registry said", async () => {
    const advisories = [{ ...flaw("<1.1.0"), url: `https://advisories.example.invalid/${vuln.id}` }];
    const { select, options } = await withOsv([vuln, { ...vuln, id: "X-1", aliases: [vuln.id] }], {
      a: { ...two.a, advisories },
    });
    expect((await select({ options })).data.advisories).toHaveLength(1);
  });

  test("hears no name from a private registry, nor a scoped one that needed a token", async () => {
    const { registry, select, osv, options, home } = await withOsv([]);
    await select({ options: { osv: osv.url } });
    expect(osv.asked).toEqual([]);
    writeFileSync(join(home, ".npmrc"), `${registry.url.slice(5)}:_authToken=sesame-sesame`);
    await select({ options });
    expect(osv.asked).toEqual(["a"]);
    expect(osv.requests[0].headers.authorization).toBeUndefined();
  });

  test("that fails is said to be unknown", async () => {
    const { select, osv, options } = await withOsv([]);
    osv.faults.add({ on: "*", fault: { status: 400 } });
    expect((await select({ options })).unknown).toEqual([expect.stringMatching(/^OSV's advisories: /)]);
  });
});

describe("the project's own settings", () => {
  test("Expo's pins come from its tarball", async () => {
    const files = { "bundledNativeModules.json": JSON.stringify({ a: "~1.0.0" }) };
    const { select } = await setUp({
      expo: { versions: { "1.0.0": { files } } },
      a: published("1.0.0", "1.0.1", "1.1.0"),
    });
    expect(moves((await select()).data)).toEqual(["a@1.0.1"]);
  });

  test("a longer release age in .npmrc holds", async () => {
    const a = { versions: { "1.0.0": {}, "1.0.1": { time: daysAgo(5, Date.now()) } } };
    const { select } = await setUp({ a }, { npmrc: () => "min-release-age=7" });
    expect(reasonsFor((await select()).data, "a")).toContain("too young");
  });

  test(".nvmrc names the Node that updates must run on", async () => {
    const { select } = await setUp({ a: { versions: { "1.0.0": {}, "1.0.1": { engines: { node: ">=98" } } } } });
    expect(moves((await select()).data)).toEqual([]);
    expect(moves((await select({}, { ".nvmrc": "v98\r\n" })).data)).toEqual(["a@1.0.1"]);
  });

  test("with no lockfile, the range's lowest version is the one in use", async () => {
    const { files } = await setUp();
    const { "package-lock.json": _, ...rest } = files;
    const { data, unknown } = await selector()(rest);
    expect(data.updates).toContainEqual(expect.objectContaining({ name: "a", from: "1.0.0", to: "1.1.0" }));
    expect(unknown).toEqual(["Advisories in transitive packages: there is no lockfile."]);
  });

  test("another ecosystem is told once, and is never up to date", async () => {
    const select = selector();
    const first = await select({ "go.mod": "" });
    expect(first).toMatchObject({ summary: "Not reviewed: this is a Go project", notify: true });
    expect(JSON.stringify(first.blocks)).toContain("go get -u");
    const history = [{ id: "one", ended: true, reports: [first], proposals: [] }];
    expect(await select({ "go.mod": "" }, { history })).toMatchObject({ summary: first.summary, notify: false });
  });
});
