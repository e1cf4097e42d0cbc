import { posix } from "node:path";
import { itemsUnder } from "./markdown.ts";
import { holds, isOutside, tidyPath } from "./sources.ts";

/** Each component of a design lands on a path that exists, or on a new one in a folder that does. */
export function componentFaults(design: string, paths: string[]): string[] {
  const components = (itemsUnder(design, "Components") ?? [])
    .filter(({ isBullet }) => isBullet)
    .map(({ line, text }) => {
      const [, path, isNew] = /`([^`]+)`\**(\s*\(new\))?/.exec(text) ?? [];
      return { place: `design.md:${line}`, path: path && tidyPath(path), isNew: isNew !== undefined };
    });
  if (components.length === 0) return ['design.md:1: it lists nothing under "## Components"'];
  const planned = components.flatMap(({ path, isNew }) => (path && isNew ? [path] : []));
  return components.flatMap(({ place, path, isNew }) => {
    if (!path) return [`${place}: this component names no path in backticks`];
    if (isOutside(path)) return [`${place}: ${path} is outside the repository`];
    if (!isNew) return holds(paths, path) ? [] : [`${place}: ${path} does not exist, and is not marked (new)`];
    if (holds(paths, path)) return [`${place}: ${path} is marked (new), but exists`];
    const folder = posix.dirname(path);
    return holds(paths, folder) || planned.includes(folder)
      ? []
      : [`${place}: the folder ${folder} does not exist, and is not listed as (new)`];
  });
}
