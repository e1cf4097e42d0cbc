/** Tests a set of units, or the start commit if it is empty. Each call is a new run. */
export type Test<Unit, Failure> = (units: Unit[]) => Promise<Failure | undefined>;

export interface Culprit<Unit, Failure> {
  unit: Unit;
  failure: Failure;
  /** It passes alone. It fails with this one, or with several if `partner` is undefined. */
  together?: { partner: Unit | undefined };
}

export type Verdict<Unit, Failure> =
  /** The start commit fails too, so nothing is blamed. */
  | { broken: Failure }
  /** `passing` passed as one set. `flaky` is a failure that did not come again. */
  | { passing: Unit[]; culprits: Culprit<Unit, Failure>[]; flaky: Failure | undefined };

/**
 * Finds the units that fail, in few runs. Nothing is blamed on one failure: it takes two, and a pass without it.
 * `suspects` are the units that a failure seems to name, which are tried first.
 */
export async function findCulprits<Unit, Failure>(
  units: Unit[],
  test: Test<Unit, Failure>,
  suspects: (failure: Failure, units: Unit[]) => Unit[],
): Promise<Verdict<Unit, Failure>> {
  const runs = new Runs(units, test);
  const culprits: Culprit<Unit, Failure>[] = [];
  const without = (set: Unit[], unit: Unit): Unit[] => set.filter((other) => other !== unit);
  let rest = units;

  async function guess(failure: Failure): Promise<Culprit<Unit, Failure> | undefined> {
    const named = rest.length > 1 ? suspects(failure, rest) : [];
    for (const unit of named.slice(0, MOST_GUESSES)) {
      const alone = await runs.once([unit]);
      if (!alone) continue;
      // If the others pass, the whole set's failure was this one's too. Otherwise it has to fail again.
      const isOnlyOne = !(await runs.once(without(rest, unit)));
      if (isOnlyOne || (await runs.twice([unit]))) return { unit, failure: alone };
    }
    return undefined;
  }

  /** The shortest start of `set` that fails along with `extra`, given that the whole does and none of it does not. */
  async function shortest(set: Unit[], extra: Unit[]): Promise<Unit[]> {
    let [passes, fails] = [0, set.length];
    while (fails - passes > 1) {
      const middle = Math.ceil((passes + fails) / 2);
      if (await runs.once([...set.slice(0, middle), ...extra])) fails = middle;
      else passes = middle;
    }
    return set.slice(0, fails);
  }

  async function bisect(): Promise<Culprit<Unit, Failure> | undefined> {
    const failing = await shortest(rest, []);
    const unit = failing.at(-1) as Unit;
    const alone = failing.length > 1 ? await runs.once([unit]) : await runs.twice([unit]);
    if (alone) return { unit, failure: alone };
    const failure = await runs.twice(failing);
    if (!failure) return undefined;
    const partner = (await shortest(without(failing, unit), [unit])).at(-1) as Unit;
    return { unit, failure, together: { partner: (await runs.twice([partner, unit])) ? partner : undefined } };
  }

  while (rest.length > 0) {
    const failure = await runs.once(rest);
    if (!failure) break;
    let culprit = await guess(failure);
    if (!culprit && !(await runs.twice(rest))) break;
    const isStartGood = culprit && !(await runs.once(without(rest, culprit.unit)));
    const broken = isStartGood ? undefined : await runs.twice([]);
    if (broken) return { broken };
    culprit ??= await bisect();
    if (!culprit) continue;
    culprits.push(culprit);
    rest = without(rest, culprit.unit);
  }
  return { passing: rest, culprits, flaky: runs.flaky };
}

const MOST_GUESSES = 3;

/** What each set has shown so far. One pass settles a set; a failure may be asked for again. */
class Runs<Unit, Failure> {
  flaky: Failure | undefined;
  readonly #units: Unit[];
  readonly #test: Test<Unit, Failure>;
  readonly #results = new Map<string, (Failure | undefined)[]>();

  constructor(units: Unit[], test: Test<Unit, Failure>) {
    this.#units = units;
    this.#test = test;
  }

  once(set: Unit[]): Promise<Failure | undefined> {
    return this.#fails(set, 1);
  }

  twice(set: Unit[]): Promise<Failure | undefined> {
    return this.#fails(set, 2);
  }

  async #fails(set: Unit[], times: number): Promise<Failure | undefined> {
    const key = set.map((unit) => this.#units.indexOf(unit)).join();
    const results = this.#results.get(key) ?? [];
    this.#results.set(key, results);
    while (results.length < times && !results.includes(undefined)) results.push(await this.#test(set));
    if (results.includes(undefined)) this.flaky ??= results[0];
    return results.at(-1);
  }
}
