import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import command from "../../../routines/command/index.ts";
import review from "../../../routines/review/index.ts";
import { editorSchema } from "../../../src/cli/init/editor-schema.ts";

const isValid = new Ajv({ strict: false, validateFormats: false }).compile(editorSchema([review, command]));
const withRepo = (keys: string) => parse(`repos: { app: { source: ., ${keys} } }`);

test("an editor takes every short form", () => {
  const forms = [
    "checks: npm test",
    "checks: [npm test, { run: e2e, resource: db }, true]",
    "sandbox: on",
    "sandbox: { ports: 5432, hosts: [a.example] }",
    "env: { PORT: 3000 }",
    "slack: { approvers: U012AB3CD }",
    "commit: ",
    "routines: { review: , mine: { anything: 1 } }",
    "routines: { review: { schedule: manual, minimumAge: 0, majors: true, ignore: [a, { name: b, versions: 5 }] } }",
    "routines: { review: { osv: off, groups: { a: [b], c: { bump: patch } }, limits: { time: 1h } }, command: }",
  ];
  expect(forms.filter((keys) => !isValid(withRepo(keys)))).toEqual([]);
  expect(isValid(parse("defaults:\nrepos: { app: ~/code/app }"))).toBe(true);
});

test("it underlines a misspelt key or a wrong value, in a routine's options too", () => {
  const faults = [
    "chekcs: x",
    "checks: [{ rn: x }]",
    "sandbox: { host: a }",
    "routines: { review: { maxUpdate: 1 } }",
    "routines: { review: { maxUpdates: many } }",
    "routines: { review: { only: some } }",
    "routines: { command: { expiresIn: soon } }",
  ];
  expect(faults.filter((keys) => isValid(withRepo(keys)))).toEqual([]);
  expect(isValid(parse("defaults: { routines: { review: { maxUpdate: 1 } } }"))).toBe(false);
});
