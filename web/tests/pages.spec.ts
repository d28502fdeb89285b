import { expect } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { test } from "./fixtures";
import { button, goTo, headline, link, press, search, type } from "./visitor";

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
] as const) {
  test(`every page passes axe and fits, ${colorScheme} at ${width} px`, async ({ page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    await page.goto("/?order=contested");
    await expectAccessible(page);
    const checked = new Set<string>();
    const steps = ["/item/", "/pair/", "/item/", "/graph/", "/item/", "/link", "/viewpoints", "/vote", "/post"];
    for (const path of [...steps, "/explorer", "/cycle/", "/explorer", "/transaction/", "/block/", "/account/"]) {
      const before = await headline(page).textContent();
      await page.locator(`a[href^="${path}"]`).first().dispatchEvent("click");
      await expect(headline(page)).not.toHaveText(before ?? "");
      if (!checked.has(path)) await expectAccessible(page);
      checked.add(path);
    }
    await search(page, "the");
    await expectAccessible(page);
    await goTo(page, "Join");
    await press(button(page, "Create or restore"));
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(button(page, "Create or restore")).toBeFocused();
  });
}

test("the first load is under 200 KiB, and files are cached by their hashes", async ({ page }) => {
  const response = await page.goto("/");
  await expect(page.getByRole("main").getByRole("listitem").first()).toBeVisible();
  const loads = await page.evaluate(async () => {
    await document.fonts.ready;
    const entries = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return (entries as PerformanceResourceTiming[]).map(({ name, transferSize }) => ({ name, transferSize }));
  });
  const bytes = loads.reduce((sum, { transferSize }) => sum + transferSize, 0);
  console.log(`first load: ${(bytes / 1024).toFixed(1)} KiB`);
  expect(bytes).toBeGreaterThan(50 * 1024);
  expect(bytes).toBeLessThan(200 * 1024);

  const script = loads.find(({ name }) => name.endsWith(".js"))?.name ?? "";
  const zipped = await page.request.get(script);
  expect(zipped.headers()).toMatchObject({
    "content-encoding": "gzip",
    "cache-control": expect.stringMatching("immutable"),
  });
  const plain = await page.request.get(script, { headers: { "Accept-Encoding": "gzip;q=0, identity" } });
  expect(plain.headers()["content-encoding"]).toBeUndefined();
  expect(await plain.text()).toBe(await zipped.text());
  const again = await page.request.get("/", { headers: { "If-None-Match": response?.headers().etag ?? "" } });
  expect(again.status()).toBe(304);
  expect((await page.request.get("/assets/missing.js")).status()).toBe(404);
});

test("markup and script links stay inert", async ({ page, devnet, faults }) => {
  const title = `<img src=x onerror=alert(1)><script>alert(2)</script><a href="javascript:alert(3)">inert</a>`;
  const id = devnet.post(title, `https://example.org/"><svg/onload=alert(4)>`);
  devnet.run(["vote", id, devnet.post("A plain story"), "opposes", "--key", "dev"]);
  const injected = page.locator("body :is(img, script, [onload], [onerror], [href^='javascript:'])");
  for (const path of [`/item/${id}`, `/graph/${id}`, `/link?a=${id}`, `/search?q=${encodeURIComponent(title)}`]) {
    await page.goto(path);
    await expect(page.getByRole("heading", { name: title, exact: true })).toBeVisible();
    await expect(injected).toHaveCount(0);
  }

  await goTo(page, "Post");
  await type(page.getByLabel("Headline"), "A script");
  await type(page.getByRole("textbox", { name: "Link" }), "javascript:alert(5)");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("must begin with https://");

  // No node passes such a link on, so it is put into the answer here.
  await page.route("**/GetStory", async (route) => {
    const answer = await (await route.fetch()).text();
    await route.fulfill({ body: answer.replace("https://example.org/", "javascript://example.org/%0aalert(6)//") });
  });
  await page.goto(`/item/${id}`);
  await expect(headline(page)).toHaveText(title);
  await expect(page.getByText("Read it at")).toHaveCount(0);
  await page.unrouteAll({ behavior: "ignoreErrors" });

  // Were markup ever to slip through, the policy would stop it.
  expect(faults).toEqual([]);
  await expect(page.evaluate(() => (document.body.innerHTML = "<b>markup</b>"))).rejects.toThrow("TrustedHTML");
  await expect(page.addScriptTag({ content: "alert(7)" })).rejects.toThrow();
  await page.close();
  faults.length = 0;
});

test("variants of a link are one story, and search finds links, domains, EU and other scripts", async ({
  page,
  devnet,
}) => {
  const title = "EU agrees on fishing quotas";
  const id = devnet.post(title, "https://www.quotas.example/fish?id=1&utm_source=feed");
  devnet.post("Quotas agreed at last", "http://quotas.example/fish?id=1#comments");
  devnet.post("東京で大規模な停電", "https://quotas.example/fish?id=2");
  await page.goto(`/item/${id}`);
  await press(page.getByText("also posted under 1 other headline"));
  await expect(link(page, "Quotas agreed at last")).toBeVisible();

  const searches = { "quotas.example": 2, "https://quotas.example/fish?id=1&fbclid=x": 1, EU: 1, 停電: 1 };
  for (const [words, count] of Object.entries(searches)) {
    await search(page, words);
    await expect(headline(page)).toContainText(words);
    await expect(page.getByRole("main").getByRole("listitem")).toHaveCount(count);
  }
});

test("a purged item leaves an open page", async ({ page, devnet }) => {
  const id = devnet.post("An unlawful leaflet");
  await page.goto(`/item/${id}`);
  await expect(headline(page)).toHaveText("An unlawful leaflet");
  devnet.run(["purge", id]);
  await expect(headline(page)).toHaveText("There is no such story here");
  await search(page, "unlawful leaflet");
  await expect(page.getByText("No story matches")).toBeVisible();
});

test("it says when the server is lost, and recovers", async ({ page, context }) => {
  await page.goto("/item/cut-short");
  await expect(headline(page)).toHaveText("There is no such page here");
  await context.setOffline(true);
  await goTo(page, "Stories");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await context.setOffline(false);
  await expect(page.getByRole("main").getByRole("listitem").first()).toBeVisible();
});
