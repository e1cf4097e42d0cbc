import { posix } from "node:path";
import * as z from "zod";
import { table } from "../../base/lenient.ts";
import { type Path, validate } from "../../base/validate.ts";
import { lineAt, strings } from "./data.ts";
import { parseJson, spanInJson } from "./json.ts";
import type { Place } from "./manager.ts";
import { splitName } from "./name.ts";

export const MANIFEST = "package.json";
export const KINDS = { dependencies: "prod", devDependencies: "dev", optionalDependencies: "optional" } as const;
export const FIELDS = ["dependencies", "devDependencies", "optionalDependencies"] as const;

const texts = z.record(z.string(), z.string()).nullish();
const fields = z.looseObject({
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  packageManager: z.string().optional(),
});

export interface Manifest {
  /** From the project's folder. */
  file: string;
  /** Empty for the root. */
  dir: string;
  data: z.infer<typeof fields>;
}

/** `shownAs` is its path from the repository's root. */
export function parseManifest(text: string, file: string, shownAs: string): Manifest {
  const locate = (path: Path): string => `${shownAs}:${lineAt(text, spanInJson(text, path)?.[0] ?? 0)}`;
  const data = validate(fields, parseJson(text, shownAs), locate, "Correct that line, and commit it.");
  return { file, dir: file === MANIFEST ? "" : posix.dirname(file), data };
}

export function workspacePatterns({ data }: Manifest): string[] {
  const listed = Array.isArray(data.workspaces) ? data.workspaces : table(data.workspaces).packages;
  return Array.isArray(listed) ? listed.filter((pattern) => typeof pattern === "string") : [];
}

/** The overrides in `value`, in npm's nested form or with the selectors of pnpm (`a>b@1`) and Yarn (`a/b`). */
export function overridesIn(value: unknown, file: string, path: string[]): Place[] {
  return Object.entries(table(value)).flatMap(([selector, spec]): Place[] => {
    const here = [...path, selector];
    if (typeof spec !== "string") return overridesIn(spec, file, here);
    const key = selectedName(selector === "." ? (path.at(-1) ?? "") : selector);
    return spec.startsWith("$") || spec === "-" ? [] : [{ role: "override", file, path: here, key, spec }];
  });
}

function selectedName(selector: string): string {
  // A ">" after "@", a space or "|" belongs to a range.
  const steps = (selector.split(/(?<![@ |])>/).at(-1) ?? "").split("/");
  const isScoped = steps.at(-2)?.startsWith("@");
  return splitName(steps.slice(isScoped ? -2 : -1).join("/"))[0];
}

/** The entries under `catalog` and `catalogs` in `value`. */
export function catalogsIn(value: unknown, file: string, path: string[] = []): Place[] {
  const { catalog: unnamed, catalogs: named } = table(value);
  const entries = (catalog: string, specs: unknown, at: string[]): Place[] =>
    strings(specs).map(([key, spec]) => ({ role: "catalog", file, path: [...path, ...at, key], key, spec, catalog }));
  return [
    ...entries("default", unnamed, ["catalog"]),
    ...Object.entries(table(named)).flatMap(([name, specs]) => entries(name, specs, ["catalogs", name])),
  ];
}
