import { useLayoutEffect, useRef } from "preact/hooks";
import { connection } from "./live";
import { Icon } from "./parts/icon";
import { lazy } from "./parts/lazy";
import { Notice } from "./parts/notice";
import { NotFound } from "./parts/states";
import { navigate, place } from "./router";
import { pageAt } from "./routes";
import { useStore } from "./store";
import { keyRequest, useViewer } from "./wallet/account";

const KeyDialog = lazy(async () => (await import("./wallet/dialogs")).KeyDialog);

const sections = {
  "/": "Stories",
  "/vote": "Vote",
  "/graph": "Graph",
  "/viewpoints": "Viewpoints",
  "/explorer": "Explorer",
};

const troubles = {
  live: "",
  loading: "The server has just started and is still reading the news. This page will fill in by itself.",
  unindexed: "This server keeps no index of the news. Whoever runs it can set index.enabled in config.toml.",
  lost: "The server cannot be reached, so this page may be out of date. Trying again…",
};

function Masthead({ url }: { url: URL }) {
  const current = (path: string) => (url.pathname === path ? "page" : undefined);
  const query = url.pathname === "/search" ? (url.searchParams.get("q") ?? "") : "";
  const search = (event: SubmitEvent) => {
    event.preventDefault();
    const words = new FormData(event.currentTarget as HTMLFormElement).get("q") as string;
    navigate(`/search?${new URLSearchParams({ q: words }).toString()}`);
  };
  return (
    <header class="masthead">
      <div class="frame">
        <a class="wordmark" href="/">
          Crosscheck
        </a>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([path, name]) => (
            <a key={path} href={path} aria-current={current(path)}>
              {name}
            </a>
          ))}
        </nav>
        <form role="search" onSubmit={search} key={url.pathname === "/search"}>
          <Icon name="search" />
          <input name="q" type="search" aria-label="Search stories" placeholder="Search stories" defaultValue={query} />
        </form>
        <div class="doors">
          <a href="/account" aria-current={current("/account")}>
            {useViewer() ? "Account" : "Join"}
          </a>
          <a class="button primary" href="/post">
            Post
          </a>
        </div>
      </div>
    </header>
  );
}

export function App() {
  const url = useStore(place);
  const trouble = troubles[useStore(connection)];
  const request = useStore(keyRequest);
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(url.pathname);
  useLayoutEffect(() => {
    if (shownPath.current !== url.pathname) main.current?.focus({ preventScroll: true });
    shownPath.current = url.pathname;
  }, [url.pathname]);
  return (
    <>
      <a class="skip" href="#content">
        Skip to the content
      </a>
      <Masthead url={url} />
      <div role="status">{trouble && <p class="trouble">{trouble}</p>}</div>
      <main id="content" class="frame" tabIndex={-1} ref={main} key={url.pathname}>
        {pageAt(url.pathname) ?? <NotFound />}
      </main>
      <footer class="frame">
        <p>Verdicts show what voters think of two stories together. They are not a ruling on what is true.</p>
        <a href="/feed.atom" target="_self">
          Atom feed
        </a>
        <a href="/licences.txt" target="_self">
          Licences
        </a>
      </footer>
      <Notice />
      {request && <KeyDialog answer={request.answer} />}
    </>
  );
}
