import { type Block, type Line, type Span, spansOf } from "../base/blocks.ts";
import { safe, safeUrl, spanText } from "./plain.ts";

/** For GitHub, where others' text must not become mark-up, a mention, or a "fixes #1". */
export function toMarkdown(blocks: Block[]): string {
  return blocks.map(renderBlock).join("\n\n");
}

function renderBlock(block: Block): string {
  switch (block.type) {
    case "heading":
      return `## ${renderLine(block.text)}`;
    case "text":
      return renderLine(block.text);
    case "list":
      return [`### ${renderLine(block.title)}`, ...block.items.map((item) => `- ${renderLine(item)}`)].join("\n");
    case "facts":
      return block.facts.map(([label, value]) => `- **${renderLine(label)}:** ${renderLine(value)}`).join("\n");
    case "code": {
      const text = safe(block.text).trimEnd();
      const fence = fenceFor(text, 3);
      return `### ${renderLine(block.title)}\n${fence}\n${text}\n${fence}`;
    }
  }
}

function renderLine(line: Line): string {
  return spansOf(line)
    .map(renderSpan)
    .join("")
    .trim()
    .replace(/^(\d*)([-+=]|(?<=\d)[.)](?= ))/, "$1\\$2");
}

function renderSpan(span: Span): string {
  const text = spanText(span).replace(/\s*\n\s*/g, " ");
  if (typeof span === "string") return escapeText(text);
  if ("code" in span) {
    const fence = fenceFor(text, 1);
    const pad = fence.length > 1 ? " " : "";
    return text && fence + pad + text + pad + fence;
  }
  if ("strong" in span) return `**${escapeText(text)}**`;
  const url = "url" in span && safeUrl(span.url);
  return url ? `[${escapeText(text)}](${url})` : escapeText(text);
}

function escapeText(text: string): string {
  // A backslash does not stop GitHub from seeing a mention or a reference; a zero-width space does.
  return text.replace(/[\\`*_[\]<>&~|#$]/g, "\\$&").replace(/(@|#|\bGH-|:\/\/)(?=\w)/gi, "$1&#8203;");
}

function fenceFor(text: string, shortest: number): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  return "`".repeat(Math.max(shortest, longestRun + 1));
}
