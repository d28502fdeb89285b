// From a key press in one browser to the new tally in another, which reads from another node of four.
import { expect, test } from "@playwright/test";
import { startDevnet } from "./devnet";
import { button, createAccount, press } from "./visitor";

const samples = 30;

test("how soon a vote shows in another browser", async ({ page: voter, browser }) => {
  const devnet = await startDevnet(["--nodes", "4", "--crowd"]);
  try {
    const path = `/pair/${devnet.post("One story")}/${devnet.post("Another story")}`;
    const reader = await browser.newPage();
    await reader.goto((devnet.sites.at(-1) ?? "") + path);
    await voter.goto((devnet.sites[0] ?? "") + path);
    await press(button(voter, /^Neutral/));
    await createAccount(voter);

    const delaysMs: number[] = [];
    for (let sample = 0; sample < samples; sample++) {
      await expect(voter.locator("[aria-pressed=true][aria-busy=false]")).toBeVisible();
      await expect(voter.locator("[aria-busy=true]")).toHaveCount(0);
      const [stance, tally] = sample % 2 === 0 ? [/^Supports/, "Everyone100"] : [/^Opposes/, "Everyone001"];
      await button(voter, stance).focus();
      const startMs = performance.now();
      await voter.keyboard.press("Enter");
      await reader.waitForFunction((text) => document.querySelector("tbody tr")?.textContent === text, tally);
      delaysMs.push(Math.round(performance.now() - startMs));
    }
    delaysMs.sort((a, b) => a - b);
    console.log(`${samples} votes: median ${delaysMs[samples / 2] ?? 0} ms, slowest ${delaysMs.at(-1) ?? 0} ms`);
  } finally {
    await devnet.stop();
  }
});
