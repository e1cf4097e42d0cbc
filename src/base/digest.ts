// Not node:crypto: loading that costs an idle tick more than all its hashing.
import { sha256 } from "@noble/hashes/sha2.js";

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** SHA-256 of a JSON value, whatever the order of its keys. */
export function digest(value: unknown): string {
  return Buffer.from(sha256(Buffer.from(JSON.stringify(value, sortKeys)))).toString("hex");
}
