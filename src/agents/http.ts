import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { isLoopback } from "../workspace/remote.ts";

let throughProxy: Dispatcher | undefined;

/** A request by way of the user's proxy. A model may think for long, so the caller's signal is the only time limit. */
export function send(
  url: string,
  options: Pick<Dispatcher.RequestOptions, "method" | "headers" | "body"> & { signal: AbortSignal },
): Promise<Dispatcher.ResponseData> {
  throughProxy ??= new EnvHttpProxyAgent();
  const route = isLoopback(new URL(url).hostname) ? {} : { dispatcher: throughProxy };
  return request(url, { ...options, ...route, headersTimeout: 0, bodyTimeout: 0 });
}
