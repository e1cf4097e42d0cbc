import type { Octokit } from "@octokit/rest";
import * as z from "zod";
import { asProblem, Outage, Problem } from "../base/problem.ts";
import { parseRetryAfter, retryCall } from "../base/retry.ts";
import { clip } from "../base/text.ts";
import { MINUTE } from "../base/time.ts";
import type { Answers } from "./answers.ts";

const TIMEOUT_MS = 15_000;
const PAGE_SIZE = 100;
export const LONGEST_BODY = 60_000;
export const LONGEST_TITLE = 250;

export type Params = Record<string, unknown>;

/** GitHub said no, and will again. */
export class Refusal extends Problem {
  status = 0;
}

/** GitHub's API for one repository. Every reply is validated; every failure is an Outage or a Refusal. */
export class GitHubApi {
  /** owner/name */
  readonly repository: string;
  readonly #apiUrl: string;
  readonly #token: string;
  readonly #answers: Answers | undefined;
  #octokit: Promise<Octokit> | undefined;
  #login: Promise<string> | undefined;

  constructor(repository: string, apiUrl: string, token: string, answers?: Answers) {
    this.repository = repository;
    this.#apiUrl = apiUrl.replace(/\/$/, "");
    this.#token = token;
    this.#answers = answers;
  }

  /** The same GitHub and token, for another repository. */
  about(repository: string): GitHubApi {
    return new GitHubApi(repository, this.#apiUrl, this.#token, this.#answers);
  }

  /** `path` is under the repository, with `{names}` filled from `params`. */
  async get<T>(path: string, reply: z.ZodType<T>, params: Params = {}): Promise<T> {
    return (await this.#read(`GET /repos/${this.repository}${path}`, reply, params)).value;
  }

  /** Every page, or as far as one that `isEnough`. Octokit's own paging turns some failures into an empty list. */
  async list<T>(
    path: string,
    page: z.ZodType<T[]>,
    params: Params = {},
    isEnough: (items: T[]) => boolean = () => false,
  ): Promise<T[]> {
    const items: T[] = [];
    for (let number = 1; ; number++) {
      const paged = { ...params, per_page: PAGE_SIZE, page: number };
      const { value, hasNext } = await this.#read(`GET /repos/${this.repository}${path}`, page, paged);
      items.push(...value);
      // A short page need not be the last, and a full one that is "not modified" may have gained a next.
      if ((!hasNext && value.length < PAGE_SIZE) || isEnough(items)) return items;
    }
  }

  /** One try, since a write that timed out may have happened. */
  async send<T>(method: string, path: string, reply: z.ZodType<T>, params: Params = {}): Promise<T> {
    const route = `${method} /repos/${this.repository}${path}`;
    return parse(route, reply, (await this.#request(route, params)).data);
  }

  /** Whose token it is. */
  login(): Promise<string> {
    this.#login ??= this.#read("GET /user", z.object({ login: z.string() }), {}).then(({ value }) => value.login);
    return this.#login;
  }

  /** Undefined for a fine-grained token, whose permissions GitHub does not list. */
  async scopes(): Promise<string[] | undefined> {
    const { headers } = await retryCall(() => this.#request("GET /user", {}));
    return headers["x-oauth-scopes"]?.match(/[\w:]+/g) ?? (headers["x-oauth-scopes"] === "" ? [] : undefined);
  }

  /** GraphQL has no conditional requests, so an answer is kept for as long as the caller gives the same `tag`. */
  async query<T>(query: string, variables: Params, reply: z.ZodType<T>, tag: string): Promise<T> {
    const [owner, name] = this.repository.split("/");
    const params = { query, variables: { owner, name, ...variables } };
    const route = `POST ${this.#apiUrl.replace(/\/v3$/, "")}/graphql`;
    const question = [this.#token, route, params];
    const wrapped = z.object({ data: reply });
    const known = await this.#answers?.read(question);
    if (known?.tag === tag) return parse(route, wrapped, known.data).data;
    const { data } = await retryCall(() => this.#request(route, params));
    const parsed = parse(route, wrapped, data);
    await this.#answers?.write(question, { tag, data });
    return parsed.data;
  }

  /** Conditional, if it was asked before: "not modified" costs none of the hourly limit. */
  async #read<T>(route: string, reply: z.ZodType<T>, params: Params): Promise<{ value: T; hasNext: boolean }> {
    const question = [this.#token, this.#apiUrl, route, params];
    const known = await this.#answers?.read(question);
    const conditional = known ? { ...params, headers: { "if-none-match": known.tag } } : params;
    return retryCall(async () => {
      const response = await this.#request(route, conditional).catch(undefinedOn(304));
      if (!response) return { value: parse(route, reply, known?.data), hasNext: known?.hasNext ?? false };
      const { data, headers } = response;
      const [value, hasNext] = [parse(route, reply, data), headers.link?.includes('rel="next"') ?? false];
      if (headers.etag) await this.#answers?.write(question, { tag: headers.etag, data, hasNext });
      return { value, hasNext };
    });
  }

  async #request(
    route: string,
    params: Params,
  ): Promise<{ data: unknown; headers: { etag?: string; link?: string; "x-oauth-scopes"?: string } }> {
    this.#octokit ??= connect(this.#apiUrl, this.#token);
    return (await this.#octokit).request(route, params).catch((error: unknown) => {
      throw classify(error, this.repository);
    });
  }
}

function parse<T>(route: string, reply: z.ZodType<T>, data: unknown): T {
  const parsed = reply.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new Outage(`The answer to ${route} was not GitHub's. A captive portal can do that.`, { code: "github-down" });
}

async function connect(baseUrl: string, auth: string): Promise<Octokit> {
  const { Octokit } = await import("@octokit/rest");
  const quiet = (): void => {};
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  return new Octokit({ auth, baseUrl, userAgent: "sereno", log, request: { fetch: fetchWhole } });
}

/** Octokit has no timeout, and takes a body that was cut off for an empty one. */
async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set("x-github-api-version", "2022-11-28");
  const response = await fetch(url, { ...init, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const body = await response.arrayBuffer();
  return Object.defineProperty(new Response(body.byteLength > 0 ? body : null, response), "url", {
    value: response.url,
  });
}

const httpError = z.object({
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.coerce.string()) }),
});

const REMEDIES: Record<number, string> = {
  401: "GITHUB_TOKEN is wrong, expired or revoked. Put a new one in secrets.env, then run `sereno resume`.",
  403: "Give GITHUB_TOKEN write access to contents, pull requests and issues, then run `sereno resume`.",
  404: "Check `github:` in sereno.yaml, and that GITHUB_TOKEN can see that repository.",
};

function classify(error: unknown, repository: string): Problem {
  const message = clip(asProblem(error).message, 400);
  const response = httpError.safeParse(error).data?.response;
  if (!response) return new Outage(`GitHub could not be reached: ${message}`, { code: "github-down", cause: error });
  const { status, headers } = response;
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(message)))) {
    const untilReset = isSpent ? Number(headers["x-ratelimit-reset"]) * 1000 - Date.now() : 0;
    const retryAfterMs = parseRetryAfter(headers["retry-after"]) ?? (untilReset > 0 ? untilReset : MINUTE);
    return new Outage("GitHub's rate limit was reached.", { code: "github-down", retryAfterMs });
  }
  if (status >= 500) return new Outage(`GitHub answered ${status}.`, { code: "github-down" });
  const remedy = REMEDIES[status] ?? "Put that right on GitHub, then run `sereno resume`.";
  const code = status === 401 || /not accessible by/.test(message) ? "github-auth" : undefined;
  return Object.assign(new Refusal(`GitHub answered ${status} for ${repository}: ${message}`, remedy, { code }), {
    status,
  });
}

/** For `.catch`: these refusals mean "not there" or "not allowed to see". */
export function undefinedOn(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refusal && statuses.includes(error.status)) return undefined;
    throw error;
  };
}
