// A person at a keyboard: nothing here uses the mouse.
import { expect, type Locator, type Page } from "@playwright/test";

export const password = "a long enough password";

async function tabTo(target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 300; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press("Tab");
  }
  throw new Error(`the keyboard cannot reach ${await target.ariaSnapshot()}`);
}

export async function press(target: Locator, key = "Enter"): Promise<void> {
  await tabTo(target);
  await target.page().keyboard.press(key);
}

export async function type(field: Locator, text: string): Promise<void> {
  await press(field, "Control+A");
  await field.page().keyboard.insertText(text);
}

export const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });
export const button = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name });
export const headline = (page: Page) => page.getByRole("heading", { level: 1 });
export const side = (page: Page, name: string) => page.getByRole("region", { name: `${name} evidence` });

export async function goTo(page: Page, section: string): Promise<void> {
  await press(link(page.getByRole("banner"), section));
}

/** Fills in the dialog that is open, and gives the phrase. */
export async function createAccount(page: Page): Promise<string> {
  const words = page.getByRole("list", { name: "Recovery phrase" }).getByRole("listitem");
  await expect(words).toHaveCount(24);
  const phrase = (await words.allTextContents()).join(" ");
  await press(page.getByRole("checkbox"), "Space");
  await type(page.getByLabel("Choose a password"), password);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  return phrase;
}

export async function join(page: Page): Promise<string> {
  await page.goto("/account");
  await press(button(page, "Create or restore"));
  return createAccount(page);
}

export async function post(page: Page, title: string, url = ""): Promise<void> {
  await goTo(page, "Post");
  await type(page.getByLabel("Headline"), title);
  await type(page.getByRole("textbox", { name: "Link" }), url);
  await press(button(page, "Post story"));
  await expect(headline(page)).toHaveText(title);
}

export async function search(page: Page, words: string): Promise<void> {
  await type(page.getByRole("searchbox", { name: "Search stories" }), words);
  await page.keyboard.press("Enter");
}

export async function open(page: Page, title: string): Promise<void> {
  await search(page, title);
  await expect(headline(page)).toContainText("Results for");
  await press(link(page, title));
  await expect(headline(page)).toHaveText(title);
}

/** From a story's page, and back to it. */
export async function addEvidence(page: Page, title: string, stance: string): Promise<void> {
  await press(link(page, "Add evidence"));
  await type(page.getByLabel("Second story"), title);
  await press(page.getByRole("link", { name: title }));
  await press(button(page, stance));
  await expect(link(page, "Add evidence")).toBeVisible();
}
