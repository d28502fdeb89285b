import type { VNode } from "preact";
import { parseAddress, parseHash, parseItem } from "./ids";
import { FrontPage } from "./pages/front";
import { ItemPage } from "./pages/item";
import { LinkPage } from "./pages/link";
import { PairPage } from "./pages/pair";
import { PostPage } from "./pages/post";
import { QueuePage } from "./pages/queue";
import { SearchPage } from "./pages/search";
import { ViewpointsPage } from "./pages/viewpoints";
import { lazy } from "./parts/lazy";

const GraphPage = lazy(async () => (await import("./pages/graph")).GraphPage);
const AccountPage = lazy(async () => (await import("./pages/account")).AccountPage);
const ExplorerPage = lazy(async () => (await import("./explorer/overview")).ExplorerPage);
const AddressPage = lazy(async () => (await import("./explorer/address")).AddressPage);
const BlockPage = lazy(async () => (await import("./explorer/block")).BlockPage);
const TransactionPage = lazy(async () => (await import("./explorer/transaction")).TransactionPage);
const CyclePage = lazy(async () => (await import("./explorer/cycle")).CyclePage);

const parseNumber = (text: string) => (/^\d{1,18}$/.test(text) ? BigInt(text) : undefined);

function given<Value>(value: Value | undefined, page: (value: Value) => VNode | undefined): VNode | undefined {
  return value === undefined ? undefined : page(value);
}

/** By the path's first part, with a star for each part after it. */
const routes: Record<string, (first: string, second: string) => VNode | undefined> = {
  "/": () => <FrontPage />,
  "/search": () => <SearchPage />,
  "/post": () => <PostPage />,
  "/link": () => <LinkPage />,
  "/vote": () => <QueuePage />,
  "/viewpoints": () => <ViewpointsPage />,
  "/account": () => <AccountPage />,
  "/explorer": () => <ExplorerPage />,
  "/graph": () => <GraphPage />,
  "/graph/*": (text) => given(parseItem(text), (id) => <GraphPage centre={id} />),
  "/item/*": (text) => given(parseItem(text), (id) => <ItemPage id={id} />),
  "/pair/*/*": (one, other) => given(parseItem(one), (a) => given(parseItem(other), (b) => <PairPage a={a} b={b} />)),
  "/account/*": (text) => given(parseAddress(text), (address) => <AddressPage address={address} />),
  "/block/*": (text) => given(parseNumber(text), (height) => <BlockPage height={height} />),
  "/transaction/*": (text) => given(parseHash(text), (id) => <TransactionPage id={id} />),
  "/cycle/*": (text) => given(parseNumber(text), (cycle) => <CyclePage cycle={cycle} />),
};

export function pageAt(path: string): VNode | undefined {
  const [section = "", ...parts] = path.split("/").filter(Boolean);
  return routes[`/${section}${"/*".repeat(parts.length)}`]?.(parts[0] ?? "", parts[1] ?? "");
}
