import { BadInput, Outage } from "../../base/problem.ts";
import { clip } from "../../base/text.ts";

// The managers all exit with 1 whatever went wrong, so only their words tell.
const NO_NETWORK = /\b(ENOTFOUND|EAI_AGAIN|ENETDOWN|ENETUNREACH|EHOSTUNREACH)\b|dns error|DNSResolveFailed/;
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
  const find = (patterns: RegExp[]): string | undefined => {
    const line = lines.findLast((text) => patterns.some((pattern) => pattern.test(text)));
    return line && clip(line.replace(/^\W+/, "").trim(), 300);
  };
  const outage = find(OUTAGES);
  if (outage) {
    const offline = NO_NETWORK.test(outage);
    throw new Outage(`The package registry is not answering: ${outage}`, { code: "registry", offline });
  }
  const refusal = find(REFUSED_TOKEN);
  if (refusal) {
    throw new BadInput(
      `The package registry wants a valid token: ${refusal}`,
      "Log in to it, or put its token in ~/.npmrc. A variable that .npmrc names must be set where sereno runs.",
      { code: "registry-token" },
    );
  }
}

function status(codes: string): RegExp {
  const before = `\\b(code E|npm error |ERR_PNPM_FETCH_|Response Code: |HTTP |statusCode=|Request failed \\\\?")|\\S - `;
  return new RegExp(`(${before})(${codes})\\b(?!\\.\\d)`);
}
