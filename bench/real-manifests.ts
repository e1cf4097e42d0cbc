// sereno's choice against npm-check-updates' answer, on real manifests from the registry that npm is set to use.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import semver from "semver";
import { CLI, write } from "../test/support/world.ts";
import { type Difference, RULES, ruleFor } from "./differences.ts";
import { table } from "./measure.ts";
import { install, PEERS } from "./rig.ts";

/** Old enough to be well out of date. */
const RELEASES = [
  "express@4.18.2",
  "axios@1.4.0",
  "commander@11.0.0",
  "execa@7.2.0",
  "fastify@4.21.0",
  "got@13.0.0",
  "koa@2.14.2",
  "mocha@10.2.0",
  "pino@8.15.0",
  "yargs@17.7.2",
];

export async function realManifests(): Promise<string> {
  const ncu = join(await install(PEERS), "ncu");
  const root = mkdtempSync(join(tmpdir(), "sereno-manifests-"));
  const rows: string[][] = [];
  const counts = new Map([...Object.keys(RULES)].map((rule) => [rule, 0]));
  const unexplained: string[] = [];
  const limit = pLimit(4);
  try {
    for (const release of RELEASES) {
      const { total, differences } = await compareOn(release, join(root, release), ncu);
      const rules = await Promise.all(differences.map((difference) => limit(ruleFor, difference)));
      for (const [index, rule] of rules.entries()) {
        if (rule) counts.set(rule, (counts.get(rule) ?? 0) + 1);
        else unexplained.push(`${release}: ${JSON.stringify(differences[index])}`);
      }
      const explained = rules.filter(Boolean).length;
      rows.push([release, total, total - rules.length, explained, rules.length - explained].map(String));
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  for (const line of unexplained) console.error(`No rule explains ${line}`);
  if (unexplained.length > 0) process.exitCode = 1;
  return [
    table("Real manifests", ["Manifest", "Dependencies", "Same answer", "Explained", "Unexplained"], rows),
    table(
      "Why the answers differ",
      ["Rule", "Packages"],
      [...counts].filter(([, count]) => count > 0).map((cells) => cells.map(String)),
    ),
  ].join("\n");
}

async function compareOn(release: string, folder: string, ncu: string) {
  const project = join(folder, "project");
  write(join(folder, "home", "sereno.yaml"), "");
  const { stdout: tarball } = await execa("npm", ["pack", release, "--ignore-scripts", "--silent"], { cwd: folder });
  const { stdout: text } = await execa("tar", ["-xOf", tarball, "package/package.json"], { cwd: folder });
  write(join(project, "package.json"), text);
  const run = execa({ cwd: project, env: { NO_UPDATE_NOTIFIER: "1" } });
  await run`git init --initial-branch=main`;
  await run`git add package.json`;
  await run`git -c user.name=owner -c user.email=owner@example.invalid -c commit.gpgsign=false commit --message=Start`;

  // ncu has no limit on places or on majors, so sereno is given none.
  const options = ["osv=off", "majors=true", "maxUpdates=1000"].flatMap((setting) => ["--set", setting]);
  const [ours, theirs] = await Promise.all([
    run`${process.execPath} ${CLI} --home ${join(folder, "home")} run review ${project} --dry-run --json ${options}`,
    run`${ncu} --jsonUpgraded --removeRange --dep prod,dev,optional`,
  ]);
  const [{ updates, skipped }, latest] = [JSON.parse(ours.stdout), JSON.parse(theirs.stdout)];
  const { dependencies, devDependencies, optionalDependencies, engines } = JSON.parse(text);
  const ranges = Object.entries<string>({ ...devDependencies, ...optionalDependencies, ...dependencies });
  const differences = ranges.flatMap(([name, range]): Difference[] => {
    const from = lowestOf(range);
    const to = updates.find((update) => update.name === name)?.to ?? from;
    const wanted = latest[name] ?? from;
    const reasons = skipped.filter((skip) => skip.name === name).map(({ reason }) => reason);
    return to === wanted ? [] : [{ name, range, from, ours: to, theirs: wanted, reasons, node: engines?.node }];
  });
  return { total: ranges.length, differences };
}

function lowestOf(range: string): string | undefined {
  const lowest = semver.validRange(range) ? semver.minVersion(range)?.version : undefined;
  return lowest === "0.0.0" ? undefined : lowest;
}
