import fc from "fast-check";
import semver from "semver";
import { expect, test } from "vitest";
import { replaceValues } from "../../../src/workspace/packages/form.ts";
import { parseSpec, restyle, writeSpec } from "../../../src/workspace/packages/specs.ts";

const SEEDED = { seed: 4, numRuns: 500 };
const numbers = fc.tuple(fc.nat(12), fc.nat(12), fc.nat(12));
const style = fc.record({
  prefix: fc.constantFrom("", "npm:", "npm:lib@", "npm:@scope/lib@"),
  operator: fc.constantFrom("", "^", "~", ">=", ">= ", "=", "v"),
  length: fc.constantFrom(1, 2, 3),
  wildcard: fc.constantFrom("", ".x", ".*"),
});
const write = ({ prefix, operator, length, wildcard }, version) =>
  prefix + operator + version.slice(0, length).join(".") + wildcard.repeat(3 - length);

test("a range keeps its style and allows the new version", () => {
  fc.assert(
    fc.property(style, numbers, numbers, (written, from, to) => {
      const spec = parseSpec("key", write(written, from));
      const range = restyle(spec.range, to.join("."));
      expect(writeSpec(spec, range)).toBe(write(written, to));
      expect(semver.satisfies(to.join("."), range)).toBe(true);
    }),
    SEEDED,
  );
});

test.each([
  ["*", "1.1.0", "*"],
  ["latest", "1.1.0", "latest"],
  [">=1.0.0 <2", "1.1.0", ">=1.0.0 <2"],
  ["^1.0.0 || ^2.0.0", "2.1.0", "^1.0.0 || ^2.0.0"],
  [">=1.0.0 <2", "2.0.0", undefined],
  ["^1.0.0-beta.1", "1.0.0", "^1.0.0"],
  ["^1.0.0-beta.1", "1.0.0-beta.2", "^1.0.0-beta.2"],
  ["1.x", "2.0.0-rc.1", undefined],
])("%s moved to %s is %s", (range, to, expected) => {
  expect(restyle(range, to)).toBe(expected);
});

test.each(["owner/repo", "github:owner/repo#v1", "file:../a", "../a", "a.tgz", "link:a", "https://example.com/a.tgz"])(
  "%s is not a registry package",
  (spec) => expect(parseSpec("a", spec)).toBeUndefined(),
);

test("an edit leaves every other byte alone", async () => {
  const form = fc.record({
    mark: fc.constantFrom("", "\xef\xbb\xbf"),
    indent: fc.constantFrom("", "\t", "  ", "    "),
    end: fc.constantFrom("\n", "\r\n"),
    last: fc.constantFrom("", "\n"),
    // In UTF-8, and in Latin-1, which is not valid UTF-8.
    text: fc.constantFrom("caf\xc3\xa9", "caf\xe9"),
  });
  await fc.assert(
    fc.asyncProperty(form, async ({ mark, indent, end, last, text }) => {
      const bytes = (range) => {
        const manifest = JSON.stringify({ description: text, dependencies: { a: range, b: "^1.0.0" } }, null, indent);
        return Buffer.from(mark + (manifest + last).replaceAll("\n", end), "latin1");
      };
      const edited = await replaceValues("package.json", bytes("^1.0.0"), [[["dependencies", "a"], "^1.10.0"]]);
      expect(edited).toEqual(bytes("^1.10.0"));
    }),
    SEEDED,
  );
});
