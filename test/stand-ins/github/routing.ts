// What the REST routes share: their input, paging and ordering.
import { type Call, json, type Reply } from "../faults.ts";
import type { Repo } from "./model.ts";
import { ApiError, type Issue } from "./records.ts";

export interface Ask {
  repo: Repo;
  login: string;
  call: Call;
  params: { n: string; id: string; name: string };
}
/** Keyed by method and the path under /repos/OWNER/NAME. `:n` and `:id` are numbers; `:name` may hold slashes. */
export type Routes = Record<string, (ask: Ask) => Reply | Promise<Reply>>;

export function requireWrite({ repo, login }: Ask): void {
  if (!repo.canWrite(login)) throw new ApiError(403, "Resource not accessible by personal access token");
}

export function paged<T>(
  { repo, call }: Ask,
  items: T[],
  toJson: (item: T) => unknown,
  wrap = (page: unknown[]): unknown => page,
): Reply {
  const size = Math.min(Number(call.query.per_page) || 30, 100);
  const [page, last] = [Number(call.query.page) || 1, Math.ceil(items.length / size)];
  const targets = { ...(page < last && { next: page + 1, last }), ...(page > 1 && { prev: page - 1, first: 1 }) };
  const link = Object.entries(targets)
    .map(
      ([rel, to]) =>
        `<${repo.hub.origin}${call.path}?${new URLSearchParams({ ...call.query, page: String(to) })}>; rel="${rel}"`,
    )
    .join(", ");
  return json(wrap(items.slice((page - 1) * size, page * size).map((item) => toJson(item))), 200, link ? { link } : {});
}

/** Applies `state`, `sort` and `direction`, with GitHub's defaults. */
export function listed<T extends Issue>(items: T[], { state = "open", sort, direction }: Call["query"]): T[] {
  const key = sort === "updated" ? "updatedAt" : "createdAt";
  const kept = items.filter((item) => state === "all" || item.state === state);
  kept.sort((a, b) => Date.parse(a[key]) - Date.parse(b[key]));
  return direction === "asc" ? kept : kept.reverse();
}
