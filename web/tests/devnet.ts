import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";

const program = process.env.CROSSCHECK_PROGRAM ?? "../build/bin/crosscheck";

interface DevnetNode {
  home: string;
  http: string;
}

export interface Devnet {
  /** Each node's reader. */
  sites: string[];
  /** Runs a command with the first node's home, and gives what it prints with --json. */
  run: (words: string[], input?: string) => unknown;
  /** Posts an item from the command line, and gives its id. */
  post: (title: string, url?: string) => string;
  stop: () => Promise<void>;
}

export async function startDevnet(options: string[]): Promise<Devnet> {
  const folder = mkdtempSync(join(tmpdir(), "crosscheck-reader-"));
  const child = spawn(program, ["devnet", "--dir", folder, ...options], { stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill();
    await ended;
    rmSync(folder, { recursive: true });
  };
  const listing = join(folder, "devnet.json");
  await expect.poll(() => existsSync(listing) || child.exitCode !== null, { timeout: 90_000 }).toBe(true);
  const { nodes } = JSON.parse(readFileSync(listing, "utf8")) as { nodes: [DevnetNode, ...DevnetNode[]] };
  const run = (words: string[], input?: string): unknown =>
    JSON.parse(
      execFileSync(program, [...words, "--home", nodes[0].home, "--json"], { input, stdio: "pipe" }).toString(),
    );
  const post = (title: string, url?: string) => {
    const posted = run(["post", "--key", "dev", "--again", "--title", title, ...(url ? ["--url", url] : [])]);
    return (posted as { items: [{ id: string }] }).items[0].id;
  };
  return { sites: nodes.map(({ http }) => `http://${http}`), run, post, stop };
}
