// The account of this browser. Its phrase is stored only under the password, and its key only in this tab's memory.
import { addressText, parseAddress } from "../ids";
import { Problem } from "../problem";
import { Store, useStore } from "../store";
import type { Key } from "./keys";
import type { Seal } from "./seal";

const storageName = "crosscheck-account";

export interface Account {
  address: Uint8Array;
  seal: Seal;
}

/** The reader closed the dialog that asked for a key. */
export class Cancelled extends Error {}

function stored(): Account | undefined {
  try {
    const { address, seal } = JSON.parse(localStorage.getItem(storageName) ?? "") as { address: string; seal: Seal };
    const parsed = parseAddress(address);
    return parsed && { address: parsed, seal };
  } catch {
    return undefined;
  }
}

export const account = new Store(stored());
export const unlockedKey = new Store<Key | undefined>(undefined);
/** Set while something waits for the dialog to make or unlock the key. */
export const keyRequest = new Store<{ answer: (key?: Key) => void } | undefined>(undefined);

addEventListener("storage", ({ key }) => {
  if (key !== storageName && key !== null) return;
  unlockedKey.set(undefined);
  account.set(stored());
});

/** The address of this browser's account, if it has one. */
export function useViewer(): Uint8Array | undefined {
  return useStore(account)?.address;
}

export function saveAccount(address: Uint8Array, seal: Seal): void {
  if (stored()) throw new Problem("Another tab has just made an account in this browser. Reload the page to use it.");
  try {
    localStorage.setItem(storageName, JSON.stringify({ address: addressText(address), seal }));
  } catch {
    throw new Problem("This browser does not let the site store anything. Allow site data, and try again.");
  }
  account.set({ address, seal });
}

export function forgetAccount(): void {
  localStorage.removeItem(storageName);
  unlockedKey.set(undefined);
  account.set(undefined);
}

export async function needKey(): Promise<Key> {
  if (unlockedKey.value) return unlockedKey.value;
  keyRequest.value?.answer();
  const key = await new Promise<Key | undefined>((answer) => keyRequest.set({ answer }));
  keyRequest.set(undefined);
  if (!key) throw new Cancelled();
  unlockedKey.set(key);
  return key;
}
