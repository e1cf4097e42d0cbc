import { expect, onTestFinished, test } from "vitest";
import { pageOf } from "../../../routines/stages/build/page.ts";
import { launchChromium } from "../../web/browser.ts";

test("in a browser, the arrow keys switch variants, even after a click inside one", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const variants = ["list", "board", "table"].map((name) => ({
    name,
    idea: "<b>",
    html: `<h1>"${name}" &amp; co</h1>`,
  }));
  await page.setContent(pageOf("screen", variants));
  const shown = () => page.locator("header:visible").innerText();

  await page.keyboard.press("ArrowLeft");
  expect(await shown()).toContain("3 of 3: table <b>");
  await page.frameLocator("iframe:visible").getByText('"table" & co').click();
  await page.keyboard.press("ArrowRight");
  await page.getByText("1 of 3: list").waitFor();
  await page.keyboard.press("ArrowRight");
  await page.getByText("2 of 3: board").waitFor();
});
