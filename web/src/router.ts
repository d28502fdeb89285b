import { addressText, hashText, itemText } from "./ids";
import { Store } from "./store";

export const place = new Store(new URL(location.href));

export const paths = {
  item: (id: Uint8Array) => `/item/${itemText(id)}`,
  pair: (a: Uint8Array, b: Uint8Array) => `/pair/${itemText(a)}/${itemText(b)}`,
  graph: (id: Uint8Array) => `/graph/${itemText(id)}`,
  link: (id: Uint8Array) => `/link?a=${itemText(id)}`,
  account: (address: Uint8Array) => `/account/${addressText(address)}`,
  block: (height: bigint) => `/block/${height}`,
  transaction: (id: Uint8Array) => `/transaction/${hashText(id)}`,
  cycle: (number: bigint) => `/cycle/${number}`,
};

/** The current address with these parameters changed. An empty one is left out. */
export function withParameters(changes: Record<string, string>): string {
  const url = new URL(place.value);
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url.pathname + url.search;
}

export function navigate(path: string): void {
  history.pushState(null, "", path);
  place.set(new URL(location.href));
  scrollTo(0, 0);
}

/** Makes ordinary links to the reader's own pages change the page in place, which keeps the account unlocked. */
export function followLinks(): void {
  addEventListener("popstate", () => place.set(new URL(location.href)));
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const path = link?.getAttribute("href") ?? "";
    const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!path.startsWith("/") || link?.hasAttribute("target") || modified || event.defaultPrevented) return;
    event.preventDefault();
    navigate(path);
  });
}
