import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { until, world } from "../support/index.ts";
import { launchChromium } from "./browser.ts";
import { MARKUP, NOTES, startPage } from "./site.ts";

test("a morning on a dark phone, by keyboard: answer, sign, revise, approve, reject", async () => {
  const w = await world({ repo: { checks: ["cat README.md"], routines: { notes: {} } } });
  w.routine("notes", NOTES);
  const [browser, { link }] = await Promise.all([launchChromium(), startPage(w), w.sereno("run", "notes", "app")]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  page.setDefaultTimeout(90_000);
  const hosts = new Set<string>();
  const errors: string[] = [];
  page.on("request", (request) => hosts.add(new URL(request.url()).host));
  page.on("console", (message) => errors.push(message.text()));

  /** Tabs to the control with that text, and presses Enter. */
  async function press(label: string) {
    const target = page.locator("a, button, summary").getByText(label, { exact: true }).first();
    await target.waitFor();
    await until(async () => {
      await page.keyboard.press("Tab");
      return target.evaluate((element) => element.closest(":focus") !== null);
    }, `focus on ${label}`);
    await page.keyboard.press("Enter");
  }
  /** Waits for the text, then holds the page to what every page must be. */
  async function see(text: string, within = "main") {
    await page.locator(within).getByText(text).first().waitFor({ state: "attached" });
    await page.waitForLoadState();
    expect(await page.locator("#theirs").count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  }
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  await page.goto(link);
  expect(page.url()).not.toContain("token");
  expect(await background()).toBe("rgb(18, 21, 28)");
  await see(`Which words? ${MARKUP}`);
  await press("app: a question");
  await page.getByLabel("Your answer").fill("first\nsecond");
  await press("Answer");

  await press("Read the files");
  await see(`# Plan ${MARKUP}`);
  await press("Summary");
  await see("Sign the plan");
  await press("Approve");

  await see(`Round 1 ${MARKUP}`, ".asked");
  await press("Revise…");
  await page.keyboard.press("Tab");
  await page.keyboard.type("better");
  await press("Revise");
  await see(`Round 2 ${MARKUP}`, ".asked");

  await press("Read the diff");
  await see("+better");
  const [added, removed] = [page.locator(".added").first(), page.locator(".removed")];
  expect(await removed.textContent()).toBe("-An app.\n");
  const colours = await Promise.all([added, removed].map((line) => line.evaluate((it) => getComputedStyle(it).color)));
  expect(colours[0]).not.toBe(colours[1]);
  await press("Checks");
  await see(`better ${MARKUP}`);
  await press("Timeline");
  await see("Sent back by owner on the local page");
  await press("Nights");
  await see("waits for you");
  await press("?");
  await press("Reject…");
  await press("Reject");
  await page.locator(".badge.done").waitFor();

  expect((await w.json("show")).proposals).toMatchObject([
    { status: "applied", decision: { via: "web", note: "first\nsecond" } },
    { status: "applied", effect: { kind: "sign" } },
    { status: "revised", decision: { note: "better" } },
    { status: "rejected" },
  ]);
  expect(await w.branches()).toEqual([]);
  expect([[...hosts], errors]).toEqual([[new URL(link).host], []]);

  // Another server on this machine, such as a project's own, must not be handed the cookie.
  const neighbour = createServer((request, response) => response.end(`cookie: ${request.headers.cookie}`));
  onTestFinished(() => void neighbour.close());
  await once(neighbour.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://127.0.0.1:${neighbour.address().port}/`);
  expect(await page.textContent("body")).toBe("cookie: undefined");
});
