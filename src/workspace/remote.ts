export interface GitAuth {
  /** The token is sent only to https remotes on this host (or http, if it is loopback), never stored or put in argv. */
  host: string;
  token: string;
}

const SCP_FORM = /^(?:[^@/:]+@)?([^/:]+):(?!\/\/)\/?(.*)$/;

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** A remote as a URL, git's `host:path` form included. Undefined for a path. */
export function parseRemote(remote: string): URL | undefined {
  const url = remote.replace(SCP_FORM, "ssh://$1/$2");
  return URL.canParse(url) ? new URL(url) : undefined;
}

/** The remote as it may be stored and shown. An ssh user name stays; over http it is often the token itself. */
export function withoutCredentials(remote: string): string {
  return remote.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^([\w+]+:\/\/[^/:@]*):[^/]*@/, "$1@");
}

/** `owner/name`, if the remote is on the GitHub host whose API is at `apiUrl`. */
export function githubRepoOf(remoteUrl: string, apiUrl: string): string | undefined {
  const remote = parseRemote(remoteUrl);
  if (!remote) return undefined;
  const api = new URL(apiUrl);
  const site = api.hostname.replace(/^api\.(?=github\.com$|.+\.ghe\.com$)/, "");
  const hostname = remote.hostname.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, "");
  // ssh has a port of its own, but on loopback only the port tells one service from another.
  const portMatters = remote.protocol.startsWith("http") || isLoopback(site);
  if (hostname !== site || (portMatters && remote.port !== api.port)) return undefined;
  return /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(remote.pathname)?.[1];
}
