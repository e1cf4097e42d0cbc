import type { Update } from "../data.ts";
import type { Package, Release } from "../lookup/packument.ts";

const HOSTED =
  /^(?:(?:git\+)?\w+:\/\/)?(?:[^@/]+@)?(github|gitlab)(?:\.com)?[:/]([\w.-]+\/[\w./-]+?)(?:\.git)?\/?(?:#.*)?$/;
const SHORTHAND = /^[\w-]+\/[\w.-]+$/;
const COMMIT = /^[0-9a-f]{40}$/;

/** The exact comparison if both releases name their commit, or else the release notes, or else the home page. */
export function linkFor(found: Package | undefined, from: Release | undefined, to: Release): Update["link"] {
  const source = found?.repository ?? "";
  const [, host, path] = HOSTED.exec(SHORTHAND.test(source) ? `github:${source}` : source) ?? [];
  if (host && path) {
    const base =
      host === "github" ? `https://github.com/${path.split("/", 2).join("/")}` : `https://gitlab.com/${path}/-`;
    const commits = [from?.commit ?? "", to.commit ?? ""];
    return commits.every((commit) => COMMIT.test(commit))
      ? { text: "compare", url: `${base}/compare/${commits.map((commit) => commit.slice(0, 12)).join("...")}` }
      : { text: "releases", url: `${base}/releases` };
  }
  const page = [found?.homepage, source.replace(/^git\+/, "")].find((url) => /^https?:\/\/[^\s@]+$/.test(url ?? ""));
  return page ? { text: "home page", url: page } : undefined;
}
