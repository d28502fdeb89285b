import { test as base, expect, type BrowserContext, type Page } from "@playwright/test";
import { startDevnet, type Devnet } from "./devnet";

/** Notes every uncaught error, alert, breach of the content security policy and request to another host. */
function watch(context: BrowserContext, { sites }: Devnet, faults: string[]): void {
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  context.on("console", (message) => {
    if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  context.on("request", (request) => {
    if (!sites.includes(new URL(request.url()).origin)) faults.push(`a request to ${request.url()}`);
  });
}

interface Fixtures {
  /** Must be empty when a test ends. */
  faults: string[];
  /** Another person's browser. */
  otherPage: Page;
}

export const test = base.extend<Fixtures, { devnet: Devnet }>({
  devnet: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const devnet = await startDevnet(["--nodes", "1", "--crowd", "--cycle-seconds", "30"]);
      await use(devnet);
      await devnet.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ devnet }, use) => use(devnet.sites[0]),
  faults: [
    async ({ context, devnet }, use) => {
      const faults: string[] = [];
      watch(context, devnet, faults);
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
  otherPage: async ({ browser, devnet, faults }, use) => {
    const context = await browser.newContext();
    watch(context, devnet, faults);
    await use(await context.newPage());
    await context.close();
  },
});
