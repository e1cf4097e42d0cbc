import { BadInput, NO_NETWORK_CODES, Outage } from "../../base/problem.ts";
import { clip } from "../../base/text.ts";

// The managers all exit with 1 whatever went wrong, so only their words tell.
const NO_NETWORK = new RegExp(`\\b(${NO_NETWORK_CODES.join("|")})\\b|dns error|DNSResolveFailed`);
const OUTAGES = [
  NO_NETWORK,
  /\b(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|ESOCKETTIMEDOUT|E[A-Z]+TIMEOUT|ERR_SOCKET_TIMEOUT)\b/,
  /socket hang up|network timeout|Timeout awaiting|: Timeout downloading|error sending request|: rate.?limit/,
  /Connection(Refused|Closed)|FailedToOpenSocket/,
  status("429|5\\d\\d"),
];
const REFUSED_TOKEN = [status("401"), /YN0041/];

/** Throws if a failed download's output shows that the fault lies with the registry or its token, not a package. */
export function blameRegistry(output: string): void {
  // A warning may tell of a retry that then worked.
  const lines = output.split("\n").filter((line) => !/^\W*(npm )?(warn|info)/i.test(line));
  const outage = outageIn(lines);
  if (outage) throw outage;
  const refusal = lastLine(lines, REFUSED_TOKEN);
  if (refusal) {
    throw new BadInput(
      `The package registry wants a valid token: ${refusal}`,
      "Log in to it, or put its token in ~/.npmrc. A variable that .npmrc names belongs in secrets.env.",
      { code: "registry-token" },
    );
  }
}

/** In the output of an install that passed, a download that failed as in an outage. It may have worked on a retry. */
export function failedFetch(output: string): Outage | undefined {
  return outageIn(output.split("\n").filter((line) => /\bGET http|tarball/i.test(line) && !/deprecat/i.test(line)));
}

function outageIn(lines: string[]): Outage | undefined {
  const line = lastLine(lines, OUTAGES);
  if (!line) return undefined;
  return new Outage(`The package registry is not answering: ${line}`, {
    code: "registry",
    offline: NO_NETWORK.test(line),
  });
}

function lastLine(lines: string[], patterns: RegExp[]): string | undefined {
  const line = lines.findLast((text) => patterns.some((pattern) => pattern.test(text)));
  return line && clip(line.replace(/^\W+/, "").trim(), 300);
}

function status(codes: string): RegExp {
  const before = `\\b(code E|npm error |ERR_PNPM_FETCH_|Response Code: |HTTP |statusCode=|failed with |Request failed \\\\?")|\\S - `;
  return new RegExp(`(${before})(${codes})\\b(?!\\.\\d)`);
}
