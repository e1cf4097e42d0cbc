// For what comes from outside, where a wrong shape counts as absent.

export type Table = Record<string, unknown>;

/** The value if it is a map, else an empty one. */
export function table(value: unknown): Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : {};
}

export function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function jsonIn(text: string): unknown {
  return orNothing(() => JSON.parse(text));
}
