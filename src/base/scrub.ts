const SHORTEST_SECRET = 8;
const known = new Set<string>();

/** From now on `scrub` masks this value, in the forms it takes in URLs and headers too. */
export function registerSecret(secret: string): void {
  if (secret.length < SHORTEST_SECRET) return;
  for (const form of [secret, encodeURIComponent(secret), Buffer.from(secret).toString("base64")]) known.add(form);
}

export function holdsKnownSecret(text: string): boolean {
  return [...known].some((secret) => text.includes(secret));
}

const TOKEN_SHAPES = /\b(?:xox[a-z]-|xapp-|gh[pousr]_|github_pat_|npm_(?=[A-Za-z0-9]{36})|sk-ant-)[\w-]{16,}/g;
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}@/g;

export function scrub(text: string): string {
  let masked = text;
  for (const secret of known) masked = masked.replaceAll(secret, "[secret]");
  return masked.replace(TOKEN_SHAPES, "[secret]").replace(URL_PASSWORD, "$1[secret]@");
}

/** JSON with every string scrubbed. Scrubbing the finished text could break its quoting. */
export function scrubbedJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === "string" ? scrub(item) : item), indent);
}
