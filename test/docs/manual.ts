// The manual's pages, and the examples on them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/world.ts";

const inDocs = readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`);
export const pages = ["README.md", "state/README.md", "launchd/README.md", ...inDocs]
  .filter((page) => page.endsWith(".md"))
  .map((page) => ({ page, text: readFileSync(join(ROOT, page), "utf8") }));

/** Each fenced block that names its language. In a shell block, each line is an example. */
export const examples = pages.flatMap(({ page, text }) =>
  [...text.matchAll(/^( *)```(\w*)\n(.*?)^\1```/gms)].flatMap(([, , language, block]) => {
    const codes = language === "sh" ? block.replaceAll("\\\n", " ").split("\n") : language ? [block] : [];
    return codes.filter((code) => code.trim()).map((code) => ({ page, language, code }));
  }),
);
