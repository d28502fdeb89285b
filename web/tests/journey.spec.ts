import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { test } from "./fixtures";
import { addEvidence, button, goTo, headline, join, link, open, password, post, press, side, type } from "./visitor";

interface OpenPair {
  itemA: { id: string; title: string };
  itemB: { id: string; title: string };
}

async function ask<Answer>(page: Page, method: string, data: object): Promise<Answer> {
  return (await (await page.request.post(`/crosscheck.v1.Reader/${method}`, { data })).json()) as Answer;
}

/** A test cannot read the headlines, so it votes as most of the crowd did. */
async function voteOnShownPair(page: Page): Promise<void> {
  const titles = page.getByRole("article").getByRole("heading");
  await expect(button(page, "Skip this pair")).toBeVisible();
  await expect(page.getByRole("table")).toBeHidden();
  const [a, b] = await titles.allTextContents();
  const { pairs } = await ask<{ pairs: OpenPair[] }>(page, "ListOpenPairs", { includeEarlier: true, limit: 200 });
  const shown = pairs.find(({ itemA, itemB }) => itemA.title === a && itemB.title === b);
  const ids = { itemA: shown?.itemA.id, itemB: shown?.itemB.id };
  const { pair } = await ask<{ pair: { assessment: { leading: string } } }>(page, "GetPair", ids);
  await press(button(page, new RegExp(`^${pair.assessment.leading.replace("STANCE_", "")}`, "i")));
  await expect(page.getByRole("row", { name: "Everyone" })).toBeVisible();
  await press(button(page, "Next pair"));
}

test.describe.serial("a newcomer", () => {
  let phrase = "";

  test("makes a key, gets tokens, votes, stakes, posts, links and closes the tab", async ({ page }) => {
    const sent: string[] = [];
    page.on("request", (request) => sent.push(request.url() + (request.postData() ?? "")));
    phrase = await join(page);
    await press(button(page, "Get 100 tokens"));
    await expect(page.getByRole("definition").first()).toHaveText("100tokens");

    // On a slow machine the round may close between the votes and the stake. The next one serves as well.
    await expect(async () => {
      await goTo(page, "Vote");
      for (let votes = 0; votes < 12; votes++) await voteOnShownPair(page);
      await goTo(page, "Account");
      await press(button(page, "Place stake"));
      await expect(page.getByRole("region", { name: "This round" })).toHaveText(
        /enough to be graded.*is sealed\. This server reveals it/,
        { timeout: 10_000 },
      );
    }).toPass();

    await expectAccessible(page);

    await post(page, "The harbour ferry will run all night", "example.org/ferry");
    await expect(link(page, "Read it at example.org")).toHaveAttribute("href", "https://example.org/ferry");
    await post(page, "Ferry crews reject night shifts");
    await addEvidence(page, "The harbour ferry will run all night", "Opposes");
    await expect(link(side(page, "Opposing"), "The harbour ferry will run all night")).toBeVisible();
    await expect(button(side(page, "Opposing"), "Opposes")).toHaveAttribute("aria-pressed", "true");

    const stored = JSON.stringify(await page.context().storageState({ indexedDB: true }));
    expect(stored).toContain("ciphertext");
    for (const secret of [phrase, password]) expect(stored + sent.join()).not.toContain(secret);
  });

  // The round is graded meanwhile.
  test("(meanwhile, two others enter the paper's example and read it)", async ({ page: alice, otherPage: bob }) => {
    const paris = "Paris climate agreement entered into effect in 2016.";
    const withdrawal = "US withdraws from the Paris climate agreement.";
    const economy = "US economy will rise in the future.";
    const harm = "Global warming has a negative impact on the economy.";
    const jobs = "Paris climate agreement leads to job loss";
    const sea = "Global warming causes global sea level to rise.";
    await Promise.all([join(alice), join(bob)]);
    const postAll = async (page: Page, titles: string[]) => {
      for (const title of titles) await post(page, title);
    };
    await Promise.all([postAll(alice, [paris, harm, sea]), postAll(bob, [withdrawal, economy, jobs])]);
    const voteOnCommonGround = async (page: Page) => {
      await open(page, paris);
      await addEvidence(page, withdrawal, "Neutral");
      await open(page, harm);
      await addEvidence(page, sea, "Supports");
      await open(page, economy);
    };
    await Promise.all([alice, bob].map(voteOnCommonGround));
    await addEvidence(alice, harm, "Opposes");
    await addEvidence(alice, withdrawal, "Opposes");
    await expect(side(bob, "Opposing").getByRole("heading", { level: 3 })).toHaveCount(2);
    await press(button(bob.getByRole("listitem").filter({ hasText: withdrawal }), "Supports"));
    await expect(side(bob, "Contested")).toBeVisible();
    await addEvidence(bob, jobs, "Supports");

    // Alice has not touched her page since Bob voted.
    const titlesOn = (name: string) => side(alice, name).getByRole("heading", { level: 3 });
    await expect(titlesOn("Supporting")).toHaveText([jobs]);
    await expect(titlesOn("Opposing")).toHaveText([harm]);
    await expect(titlesOn("Contested")).toHaveText([withdrawal]);
    await expect(side(alice, "Contested").getByRole("row", { name: "Everyone 1 0 1" })).toBeVisible();
    await press(link(alice, withdrawal));
    await expect(titlesOn("Neutral")).toHaveText([paris]);

    await press(link(alice, "See the graph"));
    await press(button(alice, economy));
    await press(link(alice.getByRole("complementary"), harm));
    await expect(headline(alice)).toHaveText(harm);
    await expect(titlesOn("Supporting")).toHaveText([sea]);
    await expect(side(alice, "Supporting").getByRole("row", { name: "Everyone 2 0 0" })).toBeVisible();
  });

  test("restores the key elsewhere, and finds the stake revealed and paid, and scores a story", async ({
    page,
    devnet,
  }) => {
    await page.goto("/account");
    await press(button(page, "Create or restore"));
    await press(button(page, "I already have"));
    await type(page.getByLabel("Recovery phrase"), phrase.replace(/^\w+/, "xylophone"));
    await type(page.getByLabel("Choose a password"), password);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toContainText("Word 1 is not a recovery word");
    await type(page.getByLabel("Recovery phrase"), phrase.toUpperCase());
    await press(button(page, "Restore account"));

    const { address } = devnet.run(["keys", "restore", "newcomer", "--no-passphrase"], phrase) as { address: string };
    await expect(page.getByText(address)).toBeVisible();
    await expect(page.getByRole("cell", { name: /^Paid 0\.\d+ tokens$/ })).toBeVisible({ timeout: 180_000 });
    await expect(page.getByRole("definition").nth(1)).toHaveText("5tokens");

    // The command line and the browser each check the other's signature on the list, and add to it.
    const credibility = page.getByRole("region", { name: "Credibility" });
    devnet.run(["score", devnet.post("Night buses are to stay"), "0.3", "--key", "newcomer"]);
    await open(page, "Ferry crews reject night shifts");
    await press(button(credibility, "Score it"));
    await press(page.getByRole("slider"), "End");
    await expectAccessible(page);
    await press(button(page, "Save score"));
    await expect(credibility).toContainText("You gave it 100.");
    expect(devnet.run(["score", devnet.post("Trams are to go"), "0.5", "--key", "newcomer"])).toMatchObject({
      scores: 3,
    });
    await page.reload();
    await expect(credibility).toContainText("You gave it 100.");

    await press(button(credibility, "Change score"));
    await press(button(page, "Withdraw my score"));
    await type(page.getByLabel("Password"), "not the password");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toContainText("not this account's password");
    await type(page.getByLabel("Password"), password);
    await page.keyboard.press("Enter");
    await expect(button(credibility, "Score it")).toBeFocused();

    await goTo(page, "Account");
    await press(button(page, "Withdraw stake"));
    await expect(page.getByText("5 tokens on the way back")).toBeVisible();
  });
});
