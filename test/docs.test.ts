// The manual's examples, held to the real program.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { makeProgram } from "../src/cli/program.ts";
import { configFile } from "../src/config/file-schema.ts";
import { repoKeys } from "../src/config/schema.ts";
import { SECRET_NAMES } from "../src/config/secrets.ts";
import { ROOT, world, write } from "./support/index.ts";

const pages = ["README.md", "state/README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md"))
  .map((page) => ({ page, text: readFileSync(join(ROOT, page), "utf8") }));

const examples = (language) =>
  pages.flatMap(({ page, text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, code]) => ({ page, code })),
  );

test("each config in the manual is one that sereno can schedule", async () => {
  const w = await world();
  for (const name of readdirSync(join(ROOT, "examples/routines")).filter((file) => !file.includes(".test."))) {
    write(join(w.home, "routines", name), readFileSync(join(ROOT, "examples/routines", name)));
  }
  const configs = examples("yaml").filter(({ code }) =>
    Object.keys(parse(code)).some((key) => key in configFile.shape),
  );
  expect(configs.length).toBeGreaterThan(5);
  for (const { page, code } of configs) {
    write(join(w.home, "sereno.yaml"), code);
    const { exitCode, stderr } = await w.sereno("schedule");
    expect.soft({ page, exitCode, stderr }).toEqual({ page, exitCode: 0, stderr: "" });
  }
});

test("the config page lists every key", () => {
  const { text } = pages.find(({ page }) => page === "docs/config.md");
  const keys = [...Object.keys(configFile.shape), ...Object.keys(repoKeys.shape), ...SECRET_NAMES];
  expect(keys.filter((key) => !new RegExp(`^\\|[^|]*\`${key}[.\`]`, "m").test(text))).toEqual([]);
});

test("each command line in the manual is one that sereno takes", async () => {
  const lines = examples("sh").flatMap(({ code }) => code.replaceAll("\\\n", " ").match(/^sereno [^|<>\n]*/gm) ?? []);
  expect(lines.length).toBeGreaterThan(20);
  for (const line of lines) {
    const { stdout } = await execa("sh", ["-fc", `sereno() { printf '%s\\0' "$@"; }; ${line}`]);
    const program = makeProgram().configureOutput({ writeErr: () => {} });
    program.hook("preAction", () => {
      throw new Error("taken");
    });
    await expect
      .soft(program.parseAsync(stdout.split("\0").slice(0, -1), { from: "user" }), line)
      .rejects.toThrow("taken");
  }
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
