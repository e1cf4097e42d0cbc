import { Problem } from "../../base/problem.ts";
import type { Tree } from "../types.ts";
import { download } from "./download.ts";
import { inFormOf, plainLines, replaceValues } from "./form.ts";
import { readLayout, readText } from "./layout.ts";
import type { Edit, Job } from "./manager.ts";
import { faultsOf, planEdits, Refusal } from "./plan.ts";
import { type Survey, survey } from "./project.ts";
import { Scratch } from "./scratch.ts";
import type { Move, MoveResult, Project } from "./types.ts";

/** How the managers say that a version exists but is too young. */
const TOO_YOUNG = /with a date before|minimum.?release.?age|NO_MATURE|quarantined|No candidates found/i;

/** A refused set leaves the worktree as it was. */
export async function moveVersions(
  tree: Tree,
  project: Project,
  moves: Move[],
  { before }: { before: Date },
): Promise<MoveResult> {
  const start = await surveyTree(tree, project);
  const undo = new Scratch(tree, start.layout);
  try {
    const edits = moves.flatMap((move) => planEdits(start, move));
    for (const { place } of edits) await undo.keep(place.file);
    if (start.layout.lockfile) await undo.keep(start.layout.lockfile);
    const end = await moveWithinAge(tree, start, moves, before);
    const faults = project.lockfile ? moves.flatMap((move) => faultsOf(start.project, end.project, move)) : [];
    if (faults.length > 0) throw new Refusal(`read ${project.lockfile} back`, faults.join("\n"));
    return { ok: true, project: end.project };
  } catch (error) {
    await undo.restore();
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, command: error.command, lines: error.message };
  }
}

/** The age limit is lifted only where it trips on an urgent move, or on a package that was locked already. */
async function moveWithinAge(tree: Tree, start: Survey, moves: Move[], before: Date): Promise<Survey> {
  if (moves.length === 0) return start;
  try {
    return await apply(tree, start, moves, before);
  } catch (error) {
    if (!(error instanceof Refusal) || !TOO_YOUNG.test(error.message)) throw error;
    const urgent = moves.filter((move) => move.urgent);
    if (urgent.length > 0) {
      const others = moves.filter((move) => !move.urgent);
      // Moves that need each other, as a plugin and its peer do, cannot be made one after the other.
      const partly = await moveWithinAge(tree, start, others, before).catch((refusal: unknown) => {
        if (refusal instanceof Refusal && !TOO_YOUNG.test(refusal.message)) return undefined;
        throw refusal;
      });
      return partly ? apply(tree, partly, urgent, undefined) : apply(tree, start, moves, undefined);
    }
    const end = await apply(tree, start, moves, undefined);
    const known = new Set(start.project.locked.map(({ name, version }) => `${name}@${version}`));
    const added = end.project.locked.filter(({ name, version }) => !known.has(`${name}@${version}`));
    const blamed = new Set(error.message.split(/[\s"'`:,]+/).map((word) => word.replace(/(?<=.)@.*/, "")));
    if (added.some(({ name }) => blamed.has(name))) throw error;
    return end;
  }
}

async function apply(tree: Tree, start: Survey, moves: Move[], before: Date | undefined): Promise<Survey> {
  const { layout, declared, connection, manifests, project } = start;
  const { lockfile, manager } = layout;
  const edits = moves.flatMap((move) => planEdits(start, move));
  const scratch = new Scratch(tree, layout);
  const read = (file: string): Promise<string | undefined> => readText(tree, layout.at(file));
  const write: Job["write"] = async (form) => {
    await scratch.restore();
    if (form !== "original") await writeEdits(scratch, edits, form);
  };

  if (lockfile) {
    const lockScratch = new Scratch(tree, layout);
    const original = (await lockScratch.keep(lockfile)) ?? Buffer.of();
    const editLock: Job["editLock"] = async (change) =>
      tree.write(layout.at(lockfile), change((await read(lockfile)) ?? ""));
    // Some managers tidy manifests, and pnpm notes exceptions in its settings.
    for (const file of [...manifests.map(({ file }) => file), ...(manager.rewrites ?? [])]) await scratch.keep(file);
    try {
      await editLock(plainLines);
      await manager.move({
        layout,
        declared,
        registry: connection.registryFor("").url,
        moves,
        edits,
        pins: Object.fromEntries(moves.filter((move) => move.transitive).map(({ name, to }) => [`${name}@${to}`, to])),
        locked: project.locked,
        minimumAgeMs: before ? Math.max(0, Date.now() - before.getTime()) : 0,
        write,
        editLock,
        adjust: async (file, change) => scratch.write(file, change(await read(file))),
        async run(command) {
          const { exitCode, output } = await download(tree, layout, connection, command, { allowFailure: true });
          if (exitCode !== 0)
            throw new Refusal(command.argv.join(" "), output.trim().split("\n").slice(-30).join("\n"));
        },
      });
      await editLock((text) => inFormOf(original, text));
    } catch (error) {
      await scratch.restore();
      await lockScratch.restore();
      throw error;
    }
  }
  await write("final");
  return surveyTree(tree, project);
}

async function writeEdits(scratch: Scratch, edits: Edit[], form: "pinned" | "final"): Promise<void> {
  for (const file of new Set(edits.map(({ place }) => place.file))) {
    const values = edits
      .filter((edit) => edit.place.file === file && edit.place.spec !== edit[form])
      .map((edit): [string[], string] => [edit.place.path, edit[form]]);
    await scratch.write(file, await replaceValues(file, (await scratch.keep(file)) ?? Buffer.of(), values));
  }
}

async function surveyTree(tree: Tree, { origin }: Project): Promise<Survey> {
  const layout = await readLayout({ list: () => origin.files.list(), read: (path) => tree.read(path) }, origin.repo);
  if (!layout) throw new Problem("The worktree has no package.json.", "Move versions before anything deletes it.");
  return survey(layout);
}
