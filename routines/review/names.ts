import picomatch from "picomatch";

const matchers = new Map<string, (name: string) => boolean>();

/** Whether a package's name fits one of the patterns. `*` also spans the slash of a scope. */
export function matches(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => {
    const matcher = matchers.get(pattern) ?? picomatch(pattern, { bash: true, dot: true });
    matchers.set(pattern, matcher);
    return matcher(name);
  });
}

export function idOf({ name, version }: { name: string; version: string }): string {
  return `${name}@${version}`;
}

/** The same order on every machine, unlike `localeCompare`. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** "a, b, c and 4 more". */
export function someOf(names: readonly string[], most = 5): string {
  const rest = names.length - most;
  return rest > 0 ? `${names.slice(0, most).join(", ")} and ${rest} more` : names.join(", ");
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
