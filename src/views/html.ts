import { type Block, type Line, type Span, spansOf } from "../base/blocks.ts";
import { localTime, safe, safeUrl, spanText } from "./plain.ts";

/** Mark-up. Only the `html` tag makes it, so no string can pass for it. */
class Html {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type { Html };

/** `false` and `undefined` show nothing, so that a part can be conditional. */
export type Content = Html | string | number | false | undefined | Content[];

/** Every value is text unless `html` made it. Put values between tags, or in an attribute's double quotes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.toString();
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === false || content === undefined) return "";
  return safe(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function toHtml(blocks: Block[]): Html {
  return html`${blocks.map(renderBlock)}`;
}

function renderBlock(block: Block): Html {
  switch (block.type) {
    case "heading":
      return html`<h2>${block.text}</h2>`;
    case "text":
      return html`<p>${htmlLine(block.text)}</p>`;
    case "list":
      return html`<h3>${block.title}</h3><ul>${block.items.map((item) => html`<li>${htmlLine(item)}</li>`)}</ul>`;
    case "facts":
      return html`<dl>${block.facts.map(([label, value]) => html`<dt>${label}</dt><dd>${htmlLine(value)}</dd>`)}</dl>`;
    case "code":
      return html`<h3>${block.title}</h3><pre>${block.text.trimEnd()}</pre>`;
  }
}

export function htmlLine(line: Line): Html {
  return html`${spansOf(line).map(renderSpan)}`;
}

function renderSpan(span: Span): Content {
  const text = spanText(span);
  if (typeof span === "string")
    return /^[✓✗]/.test(text)
      ? html`<b class="${text[0] === "✓" ? "good" : "bad"}">${text[0]}</b>${text.slice(1)}`
      : text;
  if ("code" in span) return html`<code>${text}</code>`;
  if ("strong" in span) return html`<strong>${text}</strong>`;
  if ("time" in span) return htmlTime(span.time);
  const url = "url" in span && safeUrl(span.url);
  return url ? html`<a href="${url}" rel="noreferrer">${text}</a>` : text;
}

export function htmlTime(moment: string, unit: "minute" | "second" = "minute"): Html {
  return html`<time datetime="${moment}">${localTime(moment, unit)}</time>`;
}
