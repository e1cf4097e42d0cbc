// Registries as companies run them.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startOsv } from "../../stand-ins/osv.ts";
import { write } from "../../support/index.ts";
import { filesOf, selector, serve } from "./look.ts";
import { site } from "./site.ts";
import { moves, published, reasonsFor } from "./world.ts";

const catalogue = { a: published("1.0.0", "1.1.0") };
const has = { a: "^1.0.0" };

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** The registry under a name that only the proxy can reach, with a certificate of its own. */
async function behindProxy(registry, folder) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=corp";
  const name = "subjectAltName=DNS:registry.corp.test";
  await execa("openssl", [...request.split(" "), "-addext", name, "-keyout", key, "-out", cert]);
  const url = "https://registry.corp.test/";
  const port = await listen(
    createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (asked, reply) => {
      const body = asked.method === "POST" ? await buffer(asked) : undefined;
      const answer = await fetch(registry.url + asked.url.slice(1), { method: asked.method, body });
      const bytes = Buffer.from(await answer.arrayBuffer()).toString("latin1");
      reply.writeHead(answer.status).end(bytes.replaceAll(registry.url, url), "latin1");
    }),
  );
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url: target }, inside) => {
    tunnels.push(target);
    const outside = connect(port, "127.0.0.1", () => inside.write("HTTP/1.1 200 OK\r\n\r\n"));
    inside.on("error", () => outside.destroy()).pipe(outside);
    outside.on("error", () => inside.destroy()).pipe(inside);
  });
  const route = `https-proxy=http://127.0.0.1:${await listen(proxy)}\n`;
  return { url, route, tunnels, ca: `ca=${JSON.stringify(readFileSync(cert, "utf8"))}\n` };
}

test("an HTTPS registry with its own authority is reached through a proxy, from the sandbox too", async () => {
  const withoutAddresses = (files) => ({
    ...files,
    "package-lock.json": files["package-lock.json"].replace(/^ *"resolved".*\n/gm, ""),
  });
  const world = await site({ dependencies: has }, catalogue, { edit: withoutAddresses });
  const { url, route, ca, tunnels } = await behindProxy(world.registry, world.root);
  write(join(world.env.HOME, ".npmrc"), route + ca);
  Object.assign(world.env, { npm_config_registry: url, npm_config_globalconfig: "/dev/null" });
  world.configure({ repo: { sandbox: "on", checks: "grep 1.1.0 node_modules/a/package.json" } });
  expect(await world.night()).toMatchObject({ status: "waiting", checks: [{ exitCode: 0 }] });
  expect(new Set(tunnels)).toEqual(new Set(["registry.corp.test:443"]));
});

test("an unknown certificate is refused with a remedy, unless strict-ssl is off", async () => {
  const select = selector();
  const { url, route } = await behindProxy(await serve(catalogue), select.home);
  const look = (more) => select(filesOf(has, catalogue, `registry=${url}\n${route}${more}`));
  await expect(look("")).rejects.toThrow("set cafile in .npmrc");
  expect(moves((await look("strict-ssl=false")).data)).toEqual(["a@1.1.0"]);
});

test("a name locked from a registry that no setting names goes neither to the public one nor to OSV", async () => {
  const select = selector();
  const osv = await startOsv({ vulns: [] });
  onTestFinished(() => osv.close());
  // With the proxy, a request for the public registry would show here and go no further.
  const { route, tunnels } = await behindProxy(await serve(catalogue), select.home);
  const packages = { "node_modules/a": { version: "1.0.0", resolved: "https://corp.example/a/-/a-1.0.0.tgz" } };
  const files = { ...filesOf(has, catalogue, route), "package-lock.json": JSON.stringify({ packages }) };
  const { data, unknown, notify } = await select(files, { options: { osv: osv.url } });
  expect([tunnels, [...osv.asked], notify]).toEqual([[], [], true]);
  expect(reasonsFor(data, "a")).toContain("the lockfile names corp.example");
  expect(unknown.join()).toContain("Advisories for 1 package");
});

test("an optional dependency that the manager drops is never proposed: an outage waits, and a gap is refused", async () => {
  const versions = { "1.0.0": {}, "1.1.0": { optionalDependencies: { native: "1.0.0", unpublished: "1.0.0" } } };
  const world = await site({ dependencies: has }, { a: { versions }, native: published("1.0.0") });
  const mend = world.registry.faults.add({ on: "GET /native", fault: { status: 503 } });
  expect((await world.night()).error.message).toContain("HTTP 503");
  mend();
  const isNpm = ({ path, headers }) => path === "/native" && headers["user-agent"] !== "sereno";
  world.registry.faults.add({ on: isNpm, fault: { status: 503 } });
  const run = await world.night();
  expect(run.proposals).toEqual([]);
  expect(JSON.stringify(run.report.blocks).match(/lacks \w+/g)).toEqual(["lacks native"]);
});
