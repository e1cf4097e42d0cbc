import fc from "fast-check";
import { expect, test } from "vitest";
import type { Block } from "../../src/base/blocks.ts";
import { diffLines } from "../../src/views/diff.ts";
import { html, htmlLine, toHtml } from "../../src/views/html.ts";

const everywhere = (text: string): Block[] => [
  { type: "heading", text },
  { type: "text", text: [text, { code: text }, { strong: text }, { member: text, name: text }] },
  { type: "list", title: text, items: [{ text, url: `https://example.invalid/${text}` }] },
  { type: "facts", facts: [[text, text]] },
  { type: "code", title: text, text },
];

test("no text changes the mark-up around it", () => {
  const skeleton = (text: string) =>
    String(html`<p title="${text}">${toHtml(everywhere(text))}</p>`).replace(/[^<>"']/g, "");
  const unit = fc.constantFrom("<", ">", '"', "'", "&", "\\", "`", "\n", "\u001b[31m", "</pre>", "a", " ");
  fc.assert(
    fc.property(fc.string({ unit }), (text) => skeleton(text) === skeleton("plain")),
    { seed: 8 },
  );
});

test("only web links are links, and tokens are masked", () => {
  expect(String(htmlLine({ text: "notes", url: "javascript:void(0)" }))).toBe("notes");
  expect(String(htmlLine(`a &amp; ghp_${"a".repeat(36)}`))).toBe("a &#38;amp; [secret]");
});

test("a diff's lines are told apart by place, and hide no character", () => {
  const diff = "diff --git a/x b/x\n+++ b/x\n@@ -1 +1 @@\n--- old\r\n+++ new\u202e\u001b[8m";
  expect(diffLines(diff).slice(1)).toEqual([
    { kind: "header", text: "+++ b/x" },
    { kind: "hunk", text: "@@ -1 +1 @@" },
    { kind: "removed", text: "--- old" },
    { kind: "added", text: "+++ new<U+202E><U+001B>[8m" },
  ]);
});
