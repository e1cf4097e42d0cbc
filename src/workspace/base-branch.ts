import { BadInput } from "../base/problem.ts";
import type { Transport } from "./transport.ts";

export interface Tip {
  base: string;
  commit: string;
}

/** The tip of `base` on the remote, or of the remote's default branch. */
export async function findBase(from: Transport, base: string | undefined): Promise<Tip> {
  const { refs, head } = await from.list([base ? `refs/heads/${base}` : "HEAD"]);
  const [name, commit] = base ? [base, refs.get(`refs/heads/${base}`)] : [head, refs.get("HEAD")];
  if (name && commit) return { base: name, commit };
  // A bare repository's HEAD often names a branch that was never pushed.
  const all = (await from.list(["refs/heads/*"])).refs;
  const usual = ["refs/heads/main", "refs/heads/master", ...(all.size === 1 ? all.keys() : [])];
  const found = base ? undefined : usual.find((ref) => all.has(ref));
  if (!found) throw noBase(from.url, base, all.size === 0);
  return { base: found.slice("refs/heads/".length), commit: all.get(found) ?? "" };
}

export function noBase(place: string, base: string | undefined, isEmpty: boolean): BadInput {
  if (isEmpty)
    return new BadInput(
      `${place} has no commits on any branch.`,
      "Make a first commit, and push it if there is a remote.",
    );
  const message = base ? `${place} has no branch "${base}".` : `${place} has no default branch.`;
  return new BadInput(message, "Set `base:` to one of its branches.");
}
