import { median } from "./measure.ts";

/** Times by row and by home. */
export class Spans {
  readonly #rows = new Map<string, Record<string, number[]>>();

  add(row: string, path: string, ms: number): void {
    const known = this.#rows.get(row) ?? {};
    this.#rows.set(row, { ...known, [path]: [...(known[path] ?? []), ms] });
  }

  async time<T>(row: string, path: string, work: () => Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    this.add(row, path, performance.now() - start);
    return result;
  }

  rows(show: (ms: number) => string): string[][] {
    return [...this.#rows].map(([row, homes]) => [row, ...Object.values(homes).map((all) => show(median(all)))]);
  }
}
