import { type Table, table } from "../../../base/lenient.ts";
import { string } from "../data.ts";
import { withEntries } from "../json.ts";
import { isVersion, lockedPackages, needsIn } from "../locked.ts";
import type { Command, Declarations, Job, Lock } from "../manager.ts";
import { MANIFEST } from "../manifest.ts";
import { splitName } from "../name.ts";
import { allows, parseSpec } from "../specs.ts";
import { parseLockText } from "./syml.ts";

export const YARN_LOCK = "yarn.lock";
const CLASSIC_HEADER = "# yarn lockfile v1\n";

interface Entry {
  name: string;
  version: string;
  raw: Table;
}

/** Both Yarns map each request, `key@spec`, to an entry. Berry writes `npm:` before a plain range. */
export function parseYarnLock(text: string, file: string, { places }: Declarations): Lock {
  const isBerry = /^__metadata:/m.test(text);
  // The parser knows the old syntax by its header, which people sometimes delete.
  const lock = isBerry ? parseLockText(text, file) : parseLockText(CLASSIC_HEADER + text, file, -1);
  const requests = new Map<string, Entry>();
  for (const [header, value] of Object.entries(lock)) {
    const raw = table(value);
    const version = string(raw.version);
    for (const request of header.split(/, */)) {
      const spec = parseSpec(...splitName(request));
      // To Berry `npm:latest` is a tag and not an alias, so its own word on the name comes first.
      const name = splitName(string(raw.resolution) ?? "")[0] || spec?.name;
      if (spec && name && isVersion(version)) requests.set(request, { name, version, raw });
    }
  }
  const exactly = (key: string, spec: string): Entry | undefined =>
    requests.get(`${key}@${spec}`) ?? requests.get(`${key}@npm:${spec}`);
  // Berry records a resolution's range in place of the one that was asked for.
  const find = (key: string, spec: string): Entry | undefined =>
    exactly(key, spec) ??
    places.flatMap((place) => (place.role === "override" && place.key === key && exactly(key, place.spec)) || [])[0];
  return {
    packages: lockedPackages(
      requests.values(),
      ({ raw }) => needsIn([raw.dependencies, raw.optionalDependencies], find),
      ({ raw }) => raw.resolved ?? new URLSearchParams(string(raw.resolution)?.split("::")[1]).get("__archiveUrl"),
    ),
    versionOf: (_dir, key, spec) => find(key, spec)?.version,
  };
}

/**
 * Yarn gives a new range the highest version, and keeps whatever the lockfile says for a known one. So the new
 * versions are first locked under spare names, the real requests are pointed at them, and Yarn tidies up.
 */
export async function moveWithYarn(job: Job, command: Command): Promise<void> {
  const spares = job.moves.map((move, index) => ({
    move,
    key: `sereno-pin-${index}`,
    spec: `npm:${move.name}@${move.to}`,
  }));
  await job.adjust(MANIFEST, (text) =>
    withEntries(text, ["dependencies"], Object.fromEntries(spares.map(({ key, spec }) => [key, spec]))),
  );
  await job.run(command);
  await job.editLock((text) => {
    const isBerry = /^__metadata:/m.test(text);
    const blocks = text.trimEnd().split(/\n\n+/);
    const bodies = new Map(blocks.filter(isEntry).flatMap(requestsOf));
    for (const { move, key, spec } of spares) {
      const body = bodies.get(`${key}@${spec}`)?.replace(/\n {2}name .*/, "");
      if (body === undefined) continue;
      const isOld = (request: string): boolean =>
        /\n {2}version:? "?([^"\n]+)/.exec(bodies.get(request) ?? "")?.[1] === move.from;
      for (const request of [...bodies.keys()].filter(isOld)) {
        const [name, range] = splitName(request);
        const asked = parseSpec(name, range);
        if (asked?.name === move.name && allows(asked.range, move.to)) bodies.set(request, body);
        // Berry's built-in patches are worked out again from the version beneath them.
        if (name === move.name && range.startsWith("patch:")) bodies.delete(request);
      }
      for (const { place, final } of job.edits.filter((edit) => edit.move === move)) {
        const request = `${place.key}@${isBerry && !final.startsWith("npm:") ? "npm:" : ""}${final}`;
        if (!bodies.has(request) || isOld(request)) bodies.set(request, body);
      }
    }
    const entries = [...bodies].map(([request, body]) => `${JSON.stringify(request)}:${body}`);
    return `${[...blocks.filter((block) => !isEntry(block)), ...entries].join("\n\n")}\n`;
  });
  await job.write("final");
  await job.run(command);
}

function isEntry(block: string): boolean {
  return !/^(#|__metadata:)/.test(block);
}

/** Each request in a block's header, with the rest of the block. A very long header is written `? key` and `: value`. */
function requestsOf(block: string): [string, string][] {
  const [, header = "", body = ""] = /^(?:\? )?(.*?)\n?:(\n.*)$/s.exec(block) ?? [];
  return header.split(", ").map((request) => [request.replace(/^"|"$/g, ""), body]);
}
