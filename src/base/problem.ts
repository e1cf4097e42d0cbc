export interface ProblemOptions {
  /** Names a cause that many runs can share, such as one expired token, so that the owner hears of it once. */
  code?: string;
  cause?: unknown;
}

/** A failure that a person can act on. It is printed with its remedy and no stack trace. */
export class Problem extends Error {
  readonly remedy: string;
  readonly code: string | undefined;

  constructor(message: string, remedy: string, { code, cause }: ProblemOptions = {}) {
    super(message, { cause });
    this.remedy = remedy;
    this.code = code;
  }
}

/** Bad usage, config or input: exit code 2. A run that fails on one starts afresh once it is put right. */
export class BadInput extends Problem {}

/** An agent's call ended with its own `budget` used up. Another call can go on from there, with `continues`. */
export class Overspent extends Problem {
  /** Dollars that the call has used. */
  readonly counted: number;

  constructor({ message, remedy }: { message: string; remedy: string }, counted: number) {
    super(message, remedy);
    this.counted = counted;
  }
}

export interface OutageOptions extends ProblemOptions {
  /** The service asked for this pause. */
  retryAfterMs?: number;
  /** This machine has no network, so the try does not count as an attempt. */
  offline?: boolean;
}

/** A failure that may pass. A write that ends in one may still have happened: look before repeating it. */
export class Outage extends Problem {
  readonly retryAfterMs: number | undefined;
  readonly offline: boolean;

  constructor(message: string, options: OutageOptions = {}) {
    super(message, "Check the network and the service's status page.", options);
    this.retryAfterMs = options.retryAfterMs;
    this.offline = options.offline ?? hasNoNetwork(options.cause);
  }
}

export const NO_NETWORK_CODES = ["ENOTFOUND", "EAI_AGAIN", "ENETDOWN", "ENETUNREACH", "EHOSTUNREACH"];

function hasNoNetwork(error: unknown): boolean {
  return error instanceof Error && (NO_NETWORK_CODES.includes(errorCode(error) ?? "") || hasNoNetwork(error.cause));
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const DISK_REMEDIES: Record<string, string> = {
  ENOSPC: "Free some disk space. Nothing was lost, and the next tick goes on from here.",
  EDQUOT: "Free some of your disk quota. Nothing was lost, and the next tick goes on from here.",
  EROFS: "Make the file system writable, or choose another home with --home.",
  EACCES: "Give your user access to that path, or choose another home with --home.",
};

/** Any thrown value as a problem, so that every failure has a message and a remedy. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const message = error instanceof Error ? error.message : String(error);
  const diskRemedy = DISK_REMEDIES[errorCode(error) ?? ""];
  if (diskRemedy) return new Problem(message, diskRemedy, { code: "disk", cause: error });
  return new Problem(message, "This was not expected. SERENO_DEBUG=1 shows where it happened.", { cause: error });
}
