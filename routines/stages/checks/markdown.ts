// As much of Markdown as the checks need. Lines count from 1.
export interface Numbered {
  line: number;
  text: string;
}

/** The lines that are not in a fenced block. */
export function proseOf(markdown: string): Numbered[] {
  let fence: string | undefined;
  return markdown.split("\n").flatMap((text, index) => {
    const mark = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[1];
    const wasFenced = fence !== undefined;
    if (mark && !fence) fence = mark;
    else if (fence && mark?.startsWith(fence)) fence = undefined;
    return wasFenced || mark ? [] : [{ line: index + 1, text }];
  });
}

/** The list items and paragraphs under a heading, each as one line. Undefined if there is no such heading. */
export function itemsUnder(markdown: string, heading: string): (Numbered & { isBullet: boolean })[] | undefined {
  const lines = proseOf(markdown);
  const depthOf = ({ text }: Numbered): number => /^(#+)\s/.exec(text)?.[1]?.length ?? 0;
  const title = lines.find(
    (each) => depthOf(each) > 0 && each.text.replace(/[#:*]/g, "").trim().toLowerCase() === heading.toLowerCase(),
  );
  if (!title) return undefined;
  const items: (Numbered & { isBullet: boolean })[] = [];
  let isOpen = false;
  for (const each of lines.slice(lines.indexOf(title) + 1)) {
    const depth = depthOf(each);
    if (depth > 0 && depth <= depthOf(title)) break;
    const bullet = /^ ?([-*+]|\d+[.)])\s+/.exec(each.text)?.[0];
    const text = each.text.slice(bullet?.length).trim();
    const last = items.at(-1);
    if (depth > 0 || !text) isOpen = false;
    else if (last && !bullet && (isOpen || /^\s/.test(each.text))) last.text += ` ${text}`;
    else {
      items.push({ line: each.line, text, isBullet: bullet !== undefined });
      isOpen = true;
    }
  }
  return items;
}

export function titleOf(markdown: string): string | undefined {
  return proseOf(markdown).flatMap(({ text }) => /^#\s+(\S.*)/.exec(text)?.[1]?.trim() ?? [])[0];
}
