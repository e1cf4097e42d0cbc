import * as z from "zod";
import type { StoredEffect } from "../../store/records/proposal.ts";
import { createBranch } from "./branch.ts";
import { createIssues } from "./create-issues.ts";
import { assign, comment, label } from "./issue.ts";
import type { EffectKind } from "./kind.ts";
import { merge } from "./merge.ts";
import { openPr } from "./open-pr.ts";
import { push } from "./push.ts";
import { sign } from "./sign.ts";

const table = {
  sign,
  "create-branch": createBranch,
  "open-pr": openPr,
  push,
  merge,
  "create-issues": createIssues,
  comment,
  assign,
  label,
};

export type Effect = z.infer<(typeof table)[keyof typeof table]["schema"]>;

/** The row for an effect, which is first held to that row's schema. */
export function rowOf(stored: StoredEffect): { row: EffectKind<Effect>; effect: Effect } {
  const kind = z.enum(Object.keys(table) as (keyof typeof table)[]).parse(stored.kind);
  const row: EffectKind<Effect> = table[kind];
  return { row, effect: row.schema.parse(stored) };
}
