// Stages and workflows are files: the built-in ones, under the project's own.
import * as z from "zod";
import {
  BadInput,
  decodeText,
  type Locate,
  parseYaml,
  readTextFolder,
  type Snapshot,
  suggest,
  type Texts,
  validate,
} from "../../src/index.ts";
import { name as nameSchema, type Stage, stageFile, type Workflow, workflowFile } from "./schema.ts";

const PROJECT = ".sereno/";
const LARGEST_FILE = 100_000;
const REMEDY =
  "Correct that line and commit it: definitions are read at the start commit. docs/stages.md lists every key.";

export interface Definitions {
  stages: Stage[];
  workflows: Workflow[];
}

export async function loadDefinitions(snapshot: Snapshot): Promise<Definitions> {
  const paths = (await snapshot.list()).filter((path) => /^\.sereno\/(stages|workflows)\/.*\.(ya?ml|md)$/.test(path));
  const own = await Promise.all(
    paths.map(async (path) => {
      const bytes = (await snapshot.read(path)) ?? new Uint8Array();
      if (bytes.length > LARGEST_FILE) throw new BadInput(`${path} is larger than the limit of 100 kB.`, "Shorten it.");
      return [path.slice(PROJECT.length), decodeText(bytes).replace(/\r\n?/g, "\n")];
    }),
  );
  return defineFrom(Object.fromEntries(own));
}

/** `own` holds the project's files, by their paths in `.sereno/`. */
export function defineFrom(own: Texts): Definitions {
  // The build copies both folders beside the bundle.
  const builtIn = Object.assign(
    {},
    ...["stages/", "workflows/"].map((folder) => readTextFolder(import.meta.dirname, folder)),
  ) as Texts;
  const paths = Object.keys({ ...builtIn, ...own }).filter((path) => !path.endsWith("/README.md"));
  const namesIn = (folder: string): string[] => [
    ...new Set(paths.filter((path) => path.startsWith(folder)).map(nameIn)),
  ];

  const stages = namesIn("stages/").map((name) => {
    const path = `stages/${name}/stage.md`;
    const { value, locate } = readOver(stageFile, `stages/${name}/stage.yml`, builtIn, own);
    const template = (own[path] ?? builtIn[path])?.trim();
    if (!template) throw new BadInput(`${PROJECT}${path}:1: the stage's template is missing or empty`, REMEDY);
    return { stage: { ...value, name, template }, locate };
  });
  const names = stages.map(({ stage }) => stage.name);
  for (const { stage, locate } of stages) checkStage(stage, names, locate);

  const workflows = namesIn("workflows/").map((name) => {
    const { value, locate } = readOver(workflowFile, `workflows/${name}.yml`, builtIn, own);
    checkWorkflow({ ...value, name }, names, locate);
    return { ...value, name };
  });
  return { stages: stages.map(({ stage }) => stage), workflows };
}

/** A file that would never be read is a mistake, and must not pass for an override. */
function nameIn(path: string): string {
  const [, stage, scope] = /^(?:stages\/([^/]+)\/stage\.(?:yml|md)|workflows\/([^/]+)\.yml)$/.exec(path) ?? [];
  const found = nameSchema.safeParse(stage ?? scope).data;
  if (found) return found;
  throw new BadInput(
    `${PROJECT}${path} is not the name of a definition.`,
    "Name it stages/NAME/stage.yml, stages/NAME/stage.md or workflows/NAME.yml, with NAME in small letters.",
  );
}

/** Each key of the project's file replaces the built-in key. */
function readOver<T>(schema: z.ZodType<T>, path: string, builtIn: Texts, own: Texts): { value: T; locate: Locate } {
  const keysOf = (text: string, file: string): { keys: Record<string, unknown>; locate: Locate } => {
    const { value, locate } = parseYaml(text, file);
    return { keys: validate(z.record(z.string(), z.unknown()), value ?? {}, locate, REMEDY), locate };
  };
  const [under, over] = [keysOf(builtIn[path] ?? "", path), keysOf(own[path] ?? "", PROJECT + path)];
  return { value: validate(schema, { ...under.keys, ...over.keys }, over.locate, REMEDY), locate: over.locate };
}

function refuse(locate: Locate, path: (string | number)[], cause: string): never {
  throw new BadInput(`${locate(path)}: ${path[0]} ${cause}`, REMEDY);
}

function checkNames(key: string, given: string[] | object, known: string[], what: string, locate: Locate): void {
  const entries = Array.isArray(given) ? [...given.entries()] : Object.keys(given).map((name) => [name, name] as const);
  for (const [at, name] of entries)
    if (!known.includes(name))
      refuse(locate, [key, at], `names "${name}", which is not ${what}.${suggest(name, known)}`);
}

function checkStage({ name, inputs, checks, outputs }: Stage, stages: string[], locate: Locate): void {
  checkNames("inputs", inputs, stages, "a stage", locate);
  if (name === "plan" && !checks.includes("plan"))
    refuse(locate, ["checks"], "must include plan, which Build relies on.");
  if (name === "build" && outputs.join() !== "handoff.md")
    refuse(locate, ["outputs"], "must be [handoff.md]: Build's other output is its commits.");
}

function checkWorkflow({ order, skip, gates, outputs }: Workflow, stages: string[], locate: Locate): void {
  checkNames("order", order, stages, "a stage", locate);
  for (const [key, given] of Object.entries({ skip, gates, outputs }))
    checkNames(key, given, stages, "a stage", locate);
  if (outputs.build) refuse(locate, ["outputs", "build"], "cannot add to Build, whose output is its commits.");
  for (const [index, name] of order.entries()) {
    if (order.indexOf(name) < index) refuse(locate, ["order", index], `names "${name}" twice.`);
    const needs = { plan: "build", build: "watch" }[name];
    if (needs && order.slice(0, index).includes(needs))
      refuse(locate, ["order", index], `must have ${name} before ${needs}.`);
  }
}

export function findWorkflow({ workflows }: Definitions, scope: string): Workflow {
  const found = workflows.find(({ name }) => name === scope);
  if (found) return found;
  const names = workflows.map(({ name }) => name);
  throw new BadInput(
    `There is no scope named "${scope}".${suggest(scope, names)}`,
    `The scopes are: ${names.join(", ")}.`,
  );
}

/** How much comes before the pull request. */
export function sizeOf({ order, skip }: Workflow): string {
  const stages = order.filter((name) => !skip.includes(name));
  if (skip.length === 0 && order.length >= 5) return "spec (all five stages)";
  return stages.includes("build") && stages.indexOf("build") <= 1
    ? "quick (straight to a PR)"
    : "standard (a short definition first)";
}
