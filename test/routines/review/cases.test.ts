// Inputs on which updaters go wrong, from the choice to the approved commit. Cases 5 to 8 are in choose.test.ts.
import { expect, test } from "vitest";
import { site } from "./site.ts";
import { daysAgo, flaw, moves, published, reasonsFor } from "./world.ts";

const minor = published("1.0.0", "1.1.0");
const approved = async (world) => world.decide("approve", await world.night());
const changedBy = ({ git }, { proposals }) => git("diff", "--name-only", "main", proposals.at(-1).effect.commit);

test("cases 1 and 3: an alias stays one, and an override moves with its dependency", async () => {
  const dependencies = { old: "npm:lib@^1.0.0", a: "^1.0.0", b: "~1.0.0" };
  const catalogue = { lib: minor, a: minor, b: minor, old: published("9.0.0") };
  const world = await site({ dependencies, overrides: { a: "^1.0.0", b: "$b" } }, catalogue);
  const run = await approved(world);
  expect(JSON.parse(await world.fileOf(run, "package.json"))).toMatchObject({
    dependencies: { old: "npm:lib@^1.1.0", a: "^1.1.0", b: "~1.1.0" },
    overrides: { a: "^1.1.0", b: "$b" },
  });
  expect(world.registry.requestsTo("GET /old")).toEqual([]);
  expect(await changedBy(world, run)).toBe("package-lock.json\npackage.json");
  expect(await world.git("log", "-1", "--format=%s", run.proposals[0].effect.commit)).toBe(
    "chore(deps): update a, b, lib",
  );
  expect(world.checksRun()).toBe(1);
});

test("case 2: only the catalog and the lockfile change", async () => {
  const files = { "pnpm-workspace.yaml": "catalog:\n  a: 1.0.0\n" };
  const world = await site({ dependencies: { a: "catalog:" } }, { a: minor }, { files, manager: "pnpm12" });
  const run = await approved(world);
  expect(await changedBy(world, run)).toBe("pnpm-lock.yaml\npnpm-workspace.yaml");
  expect(await world.fileOf(run, "pnpm-workspace.yaml")).toBe("catalog:\n  a: 1.1.0\n");
});

test("case 4: only what the new lockfile bears out is called fixed", async () => {
  const vulnerable = (id) => ({ ...published("1.0.0", "1.0.1"), advisories: [flaw("<1.0.1", "high", id)] });
  const needing = (dependencies) => ({ versions: { "1.0.0": { dependencies } } });
  const catalogue = {
    a: needing({ t: "^1.0.0", u: "^1.0.0", v: "1.0.0" }),
    ...{ t: vulnerable(1), u: vulnerable(2), v: vulnerable(3) },
  };
  const world = await site({ dependencies: { a: "^1.0.0", v: "^1.0.0" }, overrides: { t: "1.0.0" } }, catalogue);
  const { report } = await world.night();
  expect(report.summary).toBe("Update 2 dependencies, fixing 1 advisory");
  expect(report.data.updates).toMatchObject([
    { name: "u", transitive: true, fixes: [{ path: ["a", "u"] }] },
    { name: "v", fixes: [] },
  ]);
  expect(reasonsFor(report.data, "t")).toContain("blocked by the override");
  expect(report.data.advisories.at(-1).reason).toBe("the new lockfile still has v 1.0.0");
});

test("cases 9 and 10: files keep their form, and an entry that npm rewrites is listed", async () => {
  const saved = (text) => JSON.stringify(JSON.parse(text), null, "\t").replaceAll("\n", "\r\n");
  let manifest = "";
  const edit = (files) => {
    const lock = JSON.parse(files["package-lock.json"]);
    lock.packages["node_modules/n"].libc = ["musl"];
    manifest = `\ufeff${saved(files["package.json"])}`;
    return { ...files, "package.json": manifest, "package-lock.json": saved(JSON.stringify(lock)) };
  };
  const has = { dependencies: { a: "^1.0.0" }, optionalDependencies: { n: "^1.0.0" } };
  const world = await site(has, { a: minor, n: published("1.0.0") }, { edit });
  const run = await approved(world);
  expect(await world.fileOf(run, "package.json")).toBe(manifest.replace("^1.0.0", "^1.1.0"));
  const lock = await world.fileOf(run, "package-lock.json");
  expect(lock).toBe(saved(lock));
  expect(/outside these updates: n@1\.0\.0/.test(await world.shown(run))).toBe(!lock.includes("musl"));
});

test("case 11: a rejected update comes back only as a newer version", async () => {
  const world = await site({ dependencies: { a: "^1.0.0", b: "^1.0.0" } }, { a: minor, b: minor }, { manager: "bun" });
  await world.decide("reject", await world.night());
  expect(await world.night()).toMatchObject({ status: "done", proposals: [], notices: [] });
  world.registry.setPackage("a", published("1.0.0", "1.1.0", "1.2.0"));
  expect(moves((await world.night()).report.data)).toEqual(["a@1.2.0"]);
});

test("what an update drags in is old enough, even beside a young fix", async () => {
  const fresh = { time: daysAgo(1, Date.now()) };
  const catalogue = {
    a: { versions: { "1.0.0": {}, "1.1.0": { dependencies: { t: "^1.0.0" } } } },
    b: { versions: { "1.0.0": {}, "1.0.1": fresh }, advisories: [flaw("<1.0.1")] },
    t: { versions: { "1.0.0": {}, "1.1.0": fresh } },
  };
  const world = await site({ dependencies: { a: "^1.0.0", b: "^1.0.0" } }, catalogue);
  const run = await approved(world);
  expect(JSON.parse(await world.fileOf(run, "package-lock.json")).packages["node_modules/t"].version).toBe("1.0.0");
  const shown = await world.shown(run);
  expect(shown).toContain("Younger than the minimum age: b 1.0.1.");
  expect(shown).toContain("New transitive packages: t 1.0.0.");
});
