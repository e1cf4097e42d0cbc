import { isQuestion, type Proposal, verdictsOf } from "../../store/records/proposal.ts";
import { THROUGH_LABEL, VERDICT_LABELS } from "../../views/decision.ts";
import { type Content, type Html, html, toHtml } from "../../views/html.ts";
import { proposalBlocks } from "../../views/proposal.ts";
import type { RunRecords } from "../../views/records.ts";
import { linkTo } from "../layout.ts";

/** A pending proposal as Slack shows it, then its answers. Each form carries the digest of what is shown. */
export function asking(records: RunRecords, proposal: Proposal): Html {
  const { id } = records.checkpoint;
  const { name, digest, effect, revise } = proposal;
  const form = (fields: Content): Html =>
    html`<form method="post" action="${linkTo(id)}"><input type="hidden" name="name" value="${name}"><input type="hidden" name="digest" value="${digest}">${fields}</form>`;
  const button = (verdict: keyof typeof VERDICT_LABELS): Html =>
    html`<button name="verdict" value="${verdict}" class="${verdict}">${VERDICT_LABELS[verdict]}</button>`;
  const noteForm = (verdict: keyof typeof VERDICT_LABELS, label: string): Html =>
    form(
      html`<label>${label}<textarea name="note" rows="3" ${verdict !== "reject" && html`required`}></textarea></label>${button(verdict)}`,
    );
  // Approve has a form of its own, so that a note meant for Revise cannot go with it.
  const unfolding = (verdict: "reject" | "revise", label: string): Content =>
    verdictsOf(proposal).includes(verdict) &&
    html`<details><summary>${VERDICT_LABELS[verdict]}…</summary>${noteForm(verdict, label)}</details>`;
  const reading = [
    effect.commit &&
      html`<a href="${linkTo(id, "diff")}?${String(new URLSearchParams({ proposal: name }))}">Read the diff</a>`,
    effect.kind === "sign" && html`<a href="${linkTo(id, "files")}">Read the files</a>`,
  ];
  const answers = isQuestion(proposal)
    ? noteForm("answer", "Your answer")
    : [
        reading,
        form(button("approve")),
        proposal.through &&
          form(
            html`<input type="hidden" name="through" value="true"><button name="verdict" value="approve">${THROUGH_LABEL}</button>`,
          ),
        unfolding("revise", revise ?? ""),
        unfolding("reject", "Why, if you care to say"),
      ];
  return html`<article class="card asked">${toHtml(proposalBlocks(records, proposal))}<div class="answers">${answers}</div></article>`;
}
