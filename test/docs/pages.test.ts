// The manual's tables and links, held to the real program.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { configFile } from "../../src/config/file-schema.ts";
import { repoKeys } from "../../src/config/schema.ts";
import { SECRET_NAMES } from "../../src/config/secrets.ts";
import { ROOT } from "../support/index.ts";
import { pages } from "./manual.ts";

test("the config page lists every key", () => {
  const { text } = pages.find(({ page }) => page === "docs/config.md");
  const keys = [...Object.keys(configFile.shape), ...Object.keys(repoKeys.shape), ...SECRET_NAMES];
  expect(keys.filter((key) => !new RegExp(`^\\|[^|]*\`${key}[.\`]`, "m").test(text))).toEqual([]);
});

test("each link in the manual leads to a file, and to a heading if it names one", () => {
  const anchorsOf = (path) =>
    readFileSync(path, "utf8")
      .match(/^#+ .*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/^#+ |[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  for (const { page, text } of pages) {
    for (const [link, file, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const path = join(ROOT, file ? dirname(page) : "", file || page);
      expect.soft(existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)), `${page}: ${link}`).toBe(true);
    }
  }
});
