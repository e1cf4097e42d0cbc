import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Problem } from "../../src/base/problem.ts";
import { installService, isInstalled, serviceState, uninstallService } from "../../src/service/service.ts";
import * as example from "./example.ts";
import { standInManagers } from "./managers.ts";

function setUp(kind) {
  const userHome = example.scratch();
  const machine = { ...example.machine, kind, userHome, configHome: join(userHome, ".config") };
  const home = join(userHome, example.AWKWARD);
  const filesOnDisk = () =>
    Object.fromEntries(
      readdirSync(userHome, { recursive: true })
        .filter((path) => !path.startsWith("bin"))
        .map((path) => join(userHome, path))
        .filter((path) => statSync(path).isFile())
        .map((path) => [path, readFileSync(path, "utf8")]),
    );
  const install = (changes) => installService({ ...example.spec, home, ...changes }, machine);
  return { machine, home, install, filesOnDisk, manager: standInManagers(userHome) };
}

describe.each(["launchd", "systemd"])("%s", (kind) => {
  const absent = { kind, loaded: false, listens: false, start: undefined };

  test("installs, reports and uninstalls", async () => {
    const { machine, home, install, filesOnDisk, manager } = setUp(kind);
    expect(await serviceState(home, machine)).toEqual(absent);
    const env = { PATH: `/${example.AWKWARD}:/usr/bin:/bin:/usr/sbin:/sbin` };
    const { files } = await install({ env });
    expect(Object.keys(filesOnDisk()).sort()).toEqual(files.toSorted());
    expect(statSync(files.at(-1)).mode & 0o777).toBe(0o700);
    expect(Object.keys(manager.loaded())).toHaveLength(2);
    expect(await serviceState(home, machine)).toEqual({
      kind,
      loaded: true,
      listens: true,
      start: { program: [files.at(-1), machine.node, example.spec.script], env },
    });
    expect(await isInstalled({ ...example.spec, home, env }, machine)).toBe(true);
    expect(await isInstalled({ ...example.spec, home, env, listens: false }, machine)).toBe(false);

    expect((await uninstallService(home, machine)).files.sort()).toEqual(files.toSorted());
    expect([filesOnDisk(), manager.loaded(), manager.enabled()]).toEqual([{}, {}, []]);
    expect(await uninstallService(home, machine)).toEqual({ kind, files: [] });
  });

  test("installing again loads the new schedule and drops the listener", async () => {
    const { install, filesOnDisk, manager } = setUp(kind);
    await install();
    const { files } = await install({ listens: false, schedules: [{ cron: "47 3 * * *", timezone: "UTC" }] });
    expect(Object.values(manager.loaded())).toEqual([expect.stringMatching(/>47<|03:47/)]);
    expect(Object.keys(filesOnDisk()).sort()).toEqual(files.toSorted());
  });

  test("removing one home's service leaves another's", async () => {
    const { machine, home, install } = setUp(kind);
    await install();
    await install({ home: `${home}2` });
    await uninstallService(`${home}2`, machine);
    expect(await serviceState(home, machine)).toMatchObject({ loaded: true, listens: true });
  });

  test("a first install that fails halfway leaves nothing", async () => {
    const { install, filesOnDisk, manager } = setUp(kind);
    await expect(install({ script: "/REFUSE.js" })).rejects.toThrow(/failed.*\nNothing was installed/);
    expect([filesOnDisk(), manager.loaded(), manager.enabled()]).toEqual([{}, {}, []]);
  });

  test("a later one puts the earlier service back", async () => {
    const { install, filesOnDisk, manager } = setUp(kind);
    await install({ listens: false });
    const before = [filesOnDisk(), manager.loaded(), manager.enabled()];
    await expect(install({ script: "/REFUSE.js" })).rejects.toThrow(/put back/);
    expect([filesOnDisk(), manager.loaded(), manager.enabled()]).toEqual(before);
  });

  test("a file that cannot be written undoes the others", async () => {
    const { home, install, filesOnDisk } = setUp(kind);
    const inTheWay = example.put(join(home, "service"), "");
    await expect(install()).rejects.toThrow(/Nothing was installed/);
    expect(Object.keys(filesOnDisk())).toEqual([inTheWay]);
  });

  test("with no session, or no manager, it gives the remedy and writes nothing", async () => {
    const { machine, home, install, manager } = setUp(kind);
    manager.set("absent");
    const problem = await install().catch((error) => error);
    expect(problem).toBeInstanceOf(Problem);
    expect(problem.remedy).toMatch(kind === "systemd" ? /enable-linger/ : /desktop session/);
    vi.stubEnv("PATH", home);
    await expect(install()).rejects.toThrow(/ctl is not on PATH/);
    expect(await serviceState(home, machine)).toEqual(absent);
    expect(existsSync(home)).toBe(false);
  });
});

test("the notes name what the service will lack, and no value", async () => {
  const { home, install, manager } = setUp("systemd");
  example.put(join(home, "secrets.env"), "export GITHUB_TOKEN=hunter2\r\n");
  const env = {
    GITHUB_TOKEN: "hunter2",
    SLACK_BOT_TOKEN: "hunter2",
    HTTPS_PROXY: "http://owner:hunter2@proxy.example",
  };
  const notes = (await install({ env })).notes.join("\n");
  expect(notes).toMatch(/HTTPS_PROXY.*\nSLACK_BOT_TOKEN.*\n.*enable-linger/);
  expect(notes).not.toMatch(/hunter2|GITHUB_TOKEN/);
  manager.set("linger");
  expect((await install()).notes.join()).not.toContain("linger");
});
