// Repositories and machines as people really have them.
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { QUICK, world, write } from "../support/index.ts";

test("a PR from owner/name has the signed commit that was checked, and reviewers besides its author", async () => {
  const pr = { labels: "deps", reviewers: ["approver", "Owner"] };
  const { env, json, remote } = await world({ github: true, repo: { ...QUICK, source: "owner/app", pr } });
  const key = join(env.HOME, "key");
  await execa("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  write(join(env.HOME, ".gitconfig"), `[gpg]\nformat = ssh\n[user]\nsigningkey = ${key}\n[commit]\ngpgsign = true\n`);
  const { checks } = await json("approve", (await json("run", "command", "app")).id);
  expect(remote.pulls).toMatchObject([{ headSha: checks[0].commit, labels: ["deps"], reviewers: ["approver"] }]);
  expect(await remote.git("cat-file", "commit", checks[0].commit)).toContain("BEGIN SSH SIGNATURE");
});

test("a submodule stays as it is, and `copy` brings its files to the checks", async () => {
  const repo = { ...QUICK, copy: "vendor/lib", checks: "test -f vendor/lib/README.md" };
  const { root, git, commit, initRepo, json } = await world({ repo });
  await git("-c", "protocol.file.allow=always", "submodule", "add", await initRepo(join(root, "lib")), "vendor/lib");
  await commit({});
  const { proposals } = await json("approve", (await json("run", "command", "app")).id);
  expect(await git("diff", "--name-only", "main", proposals[0].effect.branch)).toBe("note.txt");
});

test("the service keeps the shell's registry, and bad usage is JSON too", async () => {
  const { json, registry } = await world({ repo: { routines: { review: { schedule: "0 2 * * *" } } } });
  for (const kind of ["launchd", "systemd"])
    expect((await json("install", "--print", kind))[0].text).toContain(registry.url);
  expect((await json("run")).error.message).toBe("missing required argument 'routine'");
});
