import { expect, test } from "vitest";
import { BadInput, Outage } from "../../src/base/problem.ts";
import { githubRepoOf, withoutCredentials } from "../../src/workspace/remote.ts";
import { classify } from "../../src/workspace/transport.ts";

const GITHUB = "https://api.github.com";

test.each([
  ["https://github.com/owner/notes.git", GITHUB, "owner/notes"],
  ["https://user:password@GitHub.com/owner/notes.js/", GITHUB, "owner/notes.js"],
  ["git@github.com:owner/notes.git", GITHUB, "owner/notes"],
  ["ssh://git@ssh.github.com:443/owner/notes", GITHUB, "owner/notes"],
  ["git@git.example.com:owner/notes.git", "https://git.example.com/api/v3", "owner/notes"],
  ["https://acme.ghe.com/owner/notes", "https://api.acme.ghe.com", "owner/notes"],
  ["http://127.0.0.1:4000/owner/notes.git", "http://127.0.0.1:4000/api/v3", "owner/notes"],
  ["http://127.0.0.1:4001/owner/notes.git", "http://127.0.0.1:4000", undefined],
  ["https://github.com.example.com/owner/notes", GITHUB, undefined],
  ["https://github.com@example.com/owner/notes", GITHUB, undefined],
  ["https://github.com/owner/notes/tree/main", GITHUB, undefined],
  ["https://github.com/owner/notes", "https://git.example.com/api/v3", undefined],
  ["/srv/github.com/owner/notes", GITHUB, undefined],
])("%s at %s is %s", (remote, api, expected) => {
  expect(githubRepoOf(remote, api)).toBe(expected);
});

test.each([
  ["https://user:p@ss@example.com/a.git", "https://example.com/a.git"],
  ["https://token@example.com/a@b.git", "https://example.com/a@b.git"],
  ["ssh://git:password@example.com/a.git", "ssh://git@example.com/a.git"],
  ["git@example.com:a.git", "git@example.com:a.git"],
])("%s is shown as %s", (remote, expected) => {
  expect(withoutCredentials(remote)).toBe(expected);
});

test.each([
  ["fatal: unable to access 'https://example.com/': Could not resolve host: example.com", "offline"],
  ["ssh: Could not resolve hostname example.com: Temporary failure in name resolution", "offline"],
  ["ssh: connect to host example.com port 22: Connection timed out", "outage"],
  ["error: RPC failed; HTTP 502 curl 22 The requested URL returned error: 502", "outage"],
  ["git@example.com: Permission denied (publickey).\nfatal: Could not read from remote repository.", "git-auth"],
  ["remote: Repository not found.\nfatal: repository 'https://example.com/a.git/' not found", "git-auth"],
  ["fatal: 'a.git' does not appear to be a git repository", "bad input"],
  ["fatal: write error: No space left on device", "disk"],
])("%s: %s", (output, expected) => {
  const fault = classify("fetch", "https://example.com/a.git", output);
  const outage = fault.offline ? "offline" : "outage";
  expect(fault instanceof Outage ? outage : fault instanceof BadInput ? "bad input" : fault.code).toBe(expected);
});
