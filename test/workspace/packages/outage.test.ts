import { expect, test } from "vitest";
import { BadInput, Outage } from "../../../src/base/problem.ts";
import { blameRegistry, failedFetch } from "../../../src/workspace/packages/outage.ts";

// What the managers printed against a failing loopback registry, with the address shortened.
test.each([
  "npm error code E429",
  "npm error code ECONNRESET",
  " ERR_PNPM_FETCH_500  GET http://host/a: Internal Server Error - 500",
  " ERR_PNPM_META_FETCH_FAIL  GET http://host/a: request to http://host/a failed, reason: socket hang up",
  "  ╰─▶ Tarball server returned HTTP 429 for http://host/a/-/a-1.0.0.tgz",
  "  ├─▶ Failed to fetch http://host/a/-/a-1.0.0.tgz: error sending request: client error (SendRequest)",
  'error Error: http://host/a/-/a-1.0.0.tgz: Request failed "429 Too Many Requests"',
  "➤ YN0035: │   Response Code: 500 (Internal Server Error)",
  "➤ YN0001: │ RequestError: socket hang up",
  "error: GET http://host/a - 500",
  "error: ConnectionClosed downloading tarball a@1.0.0",
])("an outage: %s", (line) => expect(() => blameRegistry(`start\n${line}\nend`)).toThrow(Outage));

test.each([
  "npm error code E401",
  " ERR_PNPM_FETCH_401  GET http://host/a: Unauthorized - 401",
  "➤ YN0041: │ a@npm:1.0.0: Invalid authentication (as an anonymous user)",
  "error: GET http://host/a - 401",
])("a refused token: %s", (line) => expect(() => blameRegistry(line)).toThrow(BadInput));

test.each([
  "npm error 404 Not Found - GET http://host/a",
  'npm error peer a@"1.0.0 - 500.0.0" from b@1.0.0',
  "[WARN] GET http://host/a error (Tarball server returned HTTP 503)\nError: ERR_PNPM_NO_MATCHING_VERSION",
  "npm warn tarball ECONNRESET\nnpm error code ERESOLVE",
])("the package's own fault: %s", (output) => expect(() => blameRegistry(output)).not.toThrow());

test.each([
  ["22 http fetch GET http://host/a/-/a-1.0.0.tgz attempt 2 failed with ECONNRESET", true],
  ["warn: ConnectionClosed downloading tarball a@1.0.0", true],
  ["24 http fetch GET 200 http://host/a/-/a-1.0.0.tgz 503ms (cache miss)", false],
  ["npm warn deprecated a@1.0.0: a tarball may end in ECONNRESET", false],
])("in an install that passed, %s", (line, failed) => expect(failedFetch(line) instanceof Outage).toBe(failed));
