import { Store, useStore } from "../store";

const shownMs = 5000;
const notice = new Store<{ text: string } | undefined>(undefined);

/** Tells the reader, and a screen reader, that something was done. */
export function announce(text: string): void {
  const shown = { text };
  notice.set(shown);
  setTimeout(() => {
    if (notice.value === shown) notice.set(undefined);
  }, shownMs);
}

export function Notice() {
  const shown = useStore(notice);
  return <div role="status">{shown && <p class="notice">{shown.text}</p>}</div>;
}
