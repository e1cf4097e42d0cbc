import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BadInput } from "../../src/base/problem.ts";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import {
  cronFault,
  latestSlot,
  localDate,
  momentOf,
  nextSlot,
  slotsBetween,
  zoneFault,
} from "../../src/schedule/period.ts";
import cases from "../fixtures/schedule.json" with { type: "json" };

test.each(cases)("$name", ({ cron, timezone, now, slot, firesAt, nextFiresAt }) => {
  expect(latestSlot({ cron, timezone }, new Date(now))).toMatchObject({ slot, firesAt });
  expect(nextSlot({ cron, timezone }, new Date(now)).firesAt).toBe(nextFiresAt);
});

test.each([
  ["0 2 * * *", "2026-08-08"],
  ["@daily", "2026-08-08"],
  ["0 2,2 * * 6", "2026-08-08"],
  ["0 */6 * * *", "2026-08-08T0600"],
  ["0,30 2 * * *", "2026-08-08T0230"],
  ["@hourly", "2026-08-08T0700"],
])("the period of %s is %s", (cron, period) => {
  expect(latestSlot({ cron, timezone: "Asia/Singapore" }, new Date("2026-08-07T23:10Z")).period).toBe(period);
});

describe("slotsBetween", () => {
  const between = (cron, after, before, most) =>
    slotsBetween({ cron, timezone: "UTC" }, new Date(after), new Date(before), most).map(({ slot }) => slot);

  test("leaves out both ends", () => {
    expect(between("0 2 * * *", "2026-08-01T02:00Z", "2026-08-04T02:00Z", 9)).toEqual([
      "2026-08-02T02:00",
      "2026-08-03T02:00",
    ]);
  });

  test("keeps the latest after a long jump, and nothing after a jump back", () => {
    expect(between("* * * * *", "2016-08-01", "2026-09-01", 2)).toEqual(["2026-08-31T23:58", "2026-08-31T23:59"]);
    expect(between("* * * * *", "2026-09-02", "2026-09-01", 2)).toEqual([]);
  });
});

/** Watches a zone's clock in quarter hours, and fires each matching time when the clock first reaches or passes it. */
function watchClock(timeZone, matches, from, to) {
  const step = 15 * MINUTE;
  const clock = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  const read = (instant) => Date.parse(`${clock.format(instant).replace(" ", "T")}Z`);
  const fired = new Map();
  let reached = read(from);
  for (let instant = from; instant <= to; instant += step) {
    for (const shown = read(instant); reached < shown; ) {
      reached += step;
      if (matches(new Date(reached))) fired.set(instant, new Date(reached).toISOString().slice(0, 16));
    }
  }
  return [...fired].map(([instant, slot]) => ({ slot, firesAt: new Date(instant).toISOString() }));
}

test("agrees with watching the clock, around clock changes", () => {
  const places = [
    ...cases.filter(({ name }) => /^(gap|repeat|calendar)/.test(name)),
    { timezone: "Pacific/Apia", firesAt: "2011-12-30T10:00Z" },
    { timezone: "Antarctica/Troll", firesAt: "2026-10-25T01:00Z" },
  ];
  const property = fc.property(
    fc.constantFrom(...places),
    fc.subarray([0, 15, 30, 45], { minLength: 1 }),
    fc.subarray([0, 1, 2, 3, 14, 23], { minLength: 1 }),
    fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 5 }),
    fc.integer({ min: -12, max: 12 }),
    fc.constantFrom(-1, 0, 400, 7 * MINUTE),
    ({ timezone, firesAt }, minutes, hours, weekdays, quarters, late) => {
      const schedule = { cron: `${minutes} ${hours} * * ${weekdays}`, timezone };
      const centre = Date.parse(firesAt);
      const now = new Date(centre + (quarters * HOUR) / 4 + late);
      const matches = (wall) =>
        minutes.includes(wall.getUTCMinutes()) &&
        hours.includes(wall.getUTCHours()) &&
        weekdays.includes(wall.getUTCDay());
      const all = watchClock(timezone, matches, centre - 4 * DAY, centre + 4 * DAY);
      const after = new Date(centre - DAY);
      expect(latestSlot(schedule, now)).toMatchObject(all.findLast((s) => new Date(s.firesAt) <= now));
      expect(nextSlot(schedule, now)).toMatchObject(all.find((s) => new Date(s.firesAt) > now));
      expect(slotsBetween(schedule, after, now, 10)).toMatchObject(
        all.filter((s) => new Date(s.firesAt) > after && new Date(s.firesAt) < now).slice(-10),
      );
    },
  );
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test("agrees with walking the calendar, on days of the month", () => {
  const property = fc.property(
    fc.subarray([1, 15, 28, 29, 30, 31], { minLength: 1 }),
    fc.subarray([1, 2, 4, 12], { minLength: 1 }),
    fc.option(fc.integer({ min: 0, max: 6 })),
    fc.integer({ min: 20_000, max: 23_000 }),
    (days, months, weekday, today) => {
      const schedule = { cron: `0 2 ${days} ${months} ${weekday ?? "*"}`, timezone: "UTC" };
      const walk = (step) =>
        Array.from({ length: 1500 }, (_, n) => new Date((today + (step > 0 ? n + 1 : -n)) * DAY))
          .find(
            (d) => months.includes(d.getUTCMonth() + 1) && (days.includes(d.getUTCDate()) || d.getUTCDay() === weekday),
          )
          ?.toISOString()
          .slice(0, 10);
      expect(cronFault(schedule.cron) === undefined).toBe(walk(1) !== undefined);
      if (!walk(1)) return;
      const now = new Date(today * DAY + 12 * HOUR);
      expect([latestSlot(schedule, now).period, nextSlot(schedule, now).period]).toEqual([walk(-1), walk(1)]);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("localDate is the zone's date", () => {
  expect(localDate("Pacific/Kiritimati", new Date("2026-12-31T10:00Z"))).toBe("2027-01-01");
  expect(localDate("America/St_Johns", new Date("2027-01-01T03:29Z"))).toBe("2026-12-31");
});

test.each([
  ["2026-08-08", "2026-08-07T22:00Z"],
  ["2026-08-08 02:00:30", "2026-08-08T00:00:30Z"],
  ["2026-03-29T02:30", "2026-03-29T01:00Z"],
  ["2026-10-25T02:30", "2026-10-25T00:30Z"],
])("%s in Madrid is %s", (local, moment) => {
  expect(momentOf(local, "Europe/Madrid")).toEqual(new Date(moment));
});

test.each(["", "tomorrow", "2026-02-30", "2026-08-08T25:00", "08/08/2026"])("momentOf refuses %j", (text) => {
  expect(() => momentOf(text, "UTC")).toThrow(BadInput);
});

test.each(["0 2 * * *", " 0\t2  * * MON-FRI ", "@weekly", "0 2 29 2 *", "0 2 L * *"])("%j is a schedule", (cron) => {
  expect(cronFault(cron)).toBeUndefined();
});

test.each([
  ["", /five fields/],
  ["02:00", /five fields/],
  ["0 0 2 * * *", /five fields/],
  ["0 25 * * *", /not a cron schedule.*hour/],
  ["@reboot", /five fields/],
  ["@nightly", /five fields/],
  ["0 2 30 2 *", /never fires/],
])("%j is no schedule", (cron, cause) => {
  expect(cronFault(cron)).toMatch(cause);
});

test("zoneFault knows zones by any of their names", () => {
  for (const zone of ["UTC", "Asia/Kolkata", "Europe/Kyiv", "Etc/GMT+5"]) expect(zoneFault(zone)).toBeUndefined();
  for (const zone of ["", "Asia/Singapur", "+08:00"]) expect(zoneFault(zone)).toMatch(/not a known time zone/);
});
