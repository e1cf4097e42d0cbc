import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startOsv } from "./osv.ts";
import { startReceiver } from "./receiver.ts";
import { startRegistry } from "./registry.ts";

async function started(starting) {
  const standIn = await starting;
  onTestFinished(() => standIn.close());
  return standIn;
}
const catalogue = { "@scope/a": { versions: { "1.0.0": {} } } };

test.each([
  ["down", "failed", 0],
  ["lost", "failed", 1],
  ["cut", "failed", 1],
  ["html", "200 text/html", 0],
  [{ retryAfter: 7 }, "429 7", 0],
  [{ status: 502, headers: { "retry-after": "1" } }, "502 1", 0],
  [{ slow: 20 }, "200 application/json", 1],
])("%j strikes once, on its route alone", async (fault, outcome, served) => {
  const registry = await started(startRegistry({ catalogue }));
  const get = async (path) => {
    const response = await fetch(registry.url + path);
    await response.text();
    return `${response.status} ${response.headers.get("retry-after") ?? response.headers.get("content-type")}`;
  };
  registry.faults.add({ on: "GET /@scope/*", times: 1, fault });
  expect(await get("@scope/a/1.0.0")).toBe("200 application/json");
  expect(await get("@scope%2fa").catch(() => "failed")).toBe(outcome);
  expect(registry.stats().requests - 1).toBe(served);
  expect(await get("@scope%2fa")).toBe("200 application/json");
});

test("the registry can refuse advisories", async () => {
  const registry = await started(startRegistry({ catalogue }));
  const ask = () => fetch(`${registry.url}-/npm/v1/security/advisories/bulk`, { method: "POST", body: "{}" });
  expect((await ask()).status).toBe(200);
  registry.refuseAdvisories();
  expect((await ask()).status).toBe(405);
});

test("a hang lasts until cleared, and hooks run around the work", async () => {
  const receiver = await started(startReceiver());
  receiver.faults.add({ on: "*", fault: "hang" });
  await expect(fetch(receiver.url, { signal: AbortSignal.timeout(50) })).rejects.toThrow("timeout");
  receiver.faults.clear();
  const seen = [];
  const note = async (call) => call.path === "/hook" && seen.push([call.args.text, call.status]);
  receiver.before(note);
  receiver.after(note);
  await fetch(`${receiver.url}/hook`, { method: "POST", body: '{"text":"hi"}' });
  expect(seen).toEqual([
    ["hi", undefined],
    ["hi", 200],
  ]);
  receiver.before(() => "drop");
  await expect(fetch(receiver.url)).rejects.toThrow("fetch failed");
});

test("OSV pages ids, gives details and records the names asked", async () => {
  const vulns = ["V-1", "V-2"].map((id) => ({ id, name: "a", fixed: "1.1.0" }));
  const osv = await started(startOsv({ vulns, pageSize: 1 }));
  const ask = async (version, page_token) => {
    const body = JSON.stringify({ queries: [{ package: { name: "a", ecosystem: "npm" }, version, page_token }] });
    return (await (await fetch(`${osv.url}/v1/querybatch`, { method: "POST", body })).json()).results[0];
  };
  const second = await ask("1.0.0", (await ask("1.0.0")).next_page_token);
  expect(second).toEqual({ vulns: [{ id: "V-2", modified: expect.any(String) }] });
  expect(await ask("1.1.0")).toEqual({});
  expect(osv.asked).toEqual(["a", "a", "a"]);
  const { affected } = await (await fetch(`${osv.url}/v1/vulns/V-1`)).json();
  expect(affected[0].ranges[0].events).toEqual([{ introduced: "0" }, { fixed: "1.1.0" }]);
});

test("every stand-in starts and stops in a plain Node script", async () => {
  const script = `import { createJiti } from "jiti";
    for (const name of ["Slack", "GitHub", "Osv", "Receiver", "Registry"]) {
      const module = await createJiti(process.cwd() + "/").import("./" + name.toLowerCase() + ".ts");
      await (await module["start" + name]({ catalogue: {} })).close();
    }
    console.log("stopped");`;
  const args = ["--input-type=module", "-e", script];
  expect((await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname })).stdout).toBe("stopped\n");
});
