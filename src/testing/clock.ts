import { AsyncLocalStorage } from "node:async_hooks";

const current = new AsyncLocalStorage<Clock>();
let users = 0;
let outerDate: DateConstructor;

/** It ticks like the real one, and can jump ahead. Only code under `during` sees it, so tests can run side by side. */
export class Clock {
  readonly #origin = performance.now();
  #startMs: number;

  constructor(start: Date) {
    this.#startMs = start.getTime();
  }

  now(): number {
    return this.#startMs + Math.floor(performance.now() - this.#origin);
  }

  /** Never back. */
  jumpTo(ms: number): void {
    this.#startMs += Math.max(0, ms - this.now());
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    if (users++ === 0) {
      outerDate = Date;
      globalThis.Date = onClock(outerDate);
    }
    try {
      return await current.run(this, work);
    } finally {
      if (--users === 0) globalThis.Date = outerDate;
    }
  }
}

function onClock(outer: DateConstructor): DateConstructor {
  const now = (): number => current.getStore()?.now() ?? outer.now();
  return new Proxy(outer, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
    get: (target, key) => (key === "now" ? now : Reflect.get(target, key)),
  });
}
