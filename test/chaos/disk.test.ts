import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "../support/world.ts";
import { type Night, withNight } from "./rig/night.ts";
import { findPoints, sweep } from "./rig/points.ts";
import { figure, LONG, WHOLE } from "./rig/scale.ts";

const MOUNT = "mount -t tmpfs -o size=2m,mode=700 none";
const canMount = !(await execa("unshare", ["-rm", "sh", "-c", `${MOUNT} /mnt`], { reject: false })).failed;

test("the disk fills at any write of the state, and is freed later", LONG, async () => {
  const fills = (points: string[]) => points.filter((point) => /^before .* writes /.test(point));
  const { night, morning } = WHOLE
    ? await findPoints({})
    : { night: ["before run writes report-1.json #1"], morning: ["before loop writes proposals.json #4"] };
  const points = { night: fills(night), morning: fills(morning) };
  expect(await sweep({}, points, "fill")).toEqual([]);
  figure(`a full disk at ${points.night.length + points.morning.length} writes`);
});

/** Puts the state on 2 MB in a mount namespace of its own, and gives a way to run programs in there. */
async function smallDisk(n: Night) {
  mkdirSync(n.state);
  const holder = execa("unshare", ["-rm", "sh", "-c", `${MOUNT} ${n.state} && echo && exec cat`], { reject: false });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const enter = ["-t", String(holder.pid), "-U", "-m", "--preserve-credentials"];
  const inside = (...command: string[]) =>
    execa("nsenter", [...enter, ...command], { env: n.env, extendEnv: false, reject: false, all: true });
  return { inside, sereno: (...args: string[]) => inside(process.execPath, CLI, ...args) };
}

test.runIf(canMount)("a disk that is really full, and a home that is really read-only", LONG, () =>
  withNight({}, async (n) => {
    const { inside, sereno } = await smallDisk(n);
    const told = () => n.slack.messages.map(n.slack.textOf).filter((text) => /ENOSPC|EROFS/.test(text));
    async function tickWith(freeKilobytes: number) {
      const filler = `${n.state}/filler`;
      await inside("sh", "-c", `cat /dev/zero > ${filler}; truncate -s -${freeKilobytes}K ${filler}`);
      const { all } = await sereno("tick");
      expect(all).not.toMatch(/not expected|^\s+at /m);
      await inside("rm", filler);
      n.travel(15 * 60_000);
      return all;
    }
    expect(await tickWith(0)).toContain("Free some disk space");
    // Each tick gets a little further, so that git and the run's process meet the full disk too.
    for (const free of WHOLE ? [8, 8, 12, 12, 16, 16, 20, 24, 28, 32, 40, 48, 56, 64] : [24, 32]) await tickWith(free);
    await sereno("tick");
    const { id, ...run } = JSON.parse((await sereno("show", "--json")).stdout);
    expect(run).toMatchObject({ status: "waiting", proposals: [{ status: "pending" }] });
    expect(told()).toEqual([expect.stringContaining("ENOSPC")]);

    await inside("mount", "-o", "remount,ro,bind", n.state);
    expect(await sereno("approve", id)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("writable") });
    expect(await sereno("tick")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("writable") });
    expect(await sereno("status")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(id) });
    await n.expectNothingLeft();

    await inside("mount", "-o", "remount,rw,bind", n.state);
    expect((await sereno("approve", id)).exitCode).toBe(0);
    expect([n.slack.messages.length - told().length, n.remote.pulls.length]).toEqual([1, 1]);
  }),
);
