// Keeps what a page shows up to date.
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { useEffect, useState } from "preact/hooks";
import { Code } from "@proto/error";
import { Reader } from "@proto/reader";
import { call, encodeRequest, patienceMs, pause } from "./api";
import { hasCode, mayPass } from "./problem";
import { Store } from "./store";

/** However busy the network is, a page asks again no more often than this. */
const refreshGapMs = 500;
const tickMs = 1000;
const slowTickMs = 10_000;
const waitMs = 20_000;
const rememberedAnswers = 40;

/** Rises when an item, a vote or the model changes. */
export const news = new Store(0);
/** Rises each second, for what changes with every block. */
export const clock = new Store(0);
/** For what the node must ask its peers. */
export const slowClock = new Store(0);
export const connection = new Store<"live" | "loading" | "lost" | "unindexed">("live");

export const raise = (counter: Store<number>) => counter.set(counter.value + 1);

/** A browser has six connections to a host for all its tabs, so a hidden tab gives its own up. */
async function waitForChange(revision: bigint | undefined) {
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, patienceMs);
  document.addEventListener("visibilitychange", abort, { signal: stop.signal });
  try {
    return await call(Reader.method.waitForChange, revision === undefined ? {} : { revision, waitMs }, stop.signal);
  } finally {
    clearTimeout(timer);
    abort();
  }
}

export async function followChanges(): Promise<never> {
  setInterval(() => {
    // The explorer's rows hold still while someone is about to follow a link in them.
    if (!document.hidden && !document.querySelector(".table a:is(:hover, :focus-visible)")) raise(clock);
  }, tickMs);
  setInterval(() => {
    if (!document.hidden) raise(slowClock);
  }, slowTickMs);
  let revision: bigint | undefined;
  for (;;) {
    await pause(refreshGapMs);
    if (document.hidden) continue;
    try {
      const { index } = await waitForChange(revision);
      connection.set(index?.loading ? "loading" : "live");
      if (index?.revision !== revision) raise(news);
      revision = index?.loading ? undefined : index?.revision;
    } catch (failure) {
      if (hasCode(failure, Code.NOT_FOUND)) connection.set("unindexed");
      else if (document.visibilityState === "visible" && !hasCode(failure, Code.BUSY)) connection.set("lost");
      revision = undefined;
      await pause(tickMs);
    }
  }
}

/** Returns once pages can show what happened at `height`. What happened is final even if this fails, so it never does. */
export async function catchUp(height: bigint): Promise<void> {
  await call(Reader.method.waitForChange, { minHeight: height, waitMs }).catch(() => undefined);
  raise(news);
  raise(clock);
}

export interface Query<Data> {
  data?: Data;
  failure?: unknown;
}

/** So that going back shows the page at once, and the browser can restore its scroll position. */
const answers = new Map<string, unknown>();

function remember(key: string, data: unknown): void {
  answers.delete(key);
  if (data) answers.set(key, data);
  for (const oldest of [...answers.keys()].slice(0, -rememberedAnswers)) answers.delete(oldest);
}

/**
 * Asks now, and again whenever `cue` rises, with one call in flight at most. Without a request it asks nothing. When the
 * request changes, the old answer stands until the new one comes.
 */
export function useQuery<Input extends DescMessage, Output extends DescMessage>(
  method: DescMethodUnary<Input, Output>,
  request: MessageInitShape<Input> | undefined,
  cue = news,
): Query<MessageShape<Output>> {
  type Data = MessageShape<Output>;
  const key = request ? method.name + encodeRequest(method.input, request) : "";
  const [query, setQuery] = useState<Query<Data>>({ data: answers.get(key) as Data | undefined });

  useEffect(() => {
    if (!request) return undefined;
    const asking = { wanted: false, running: false, ended: false };
    const askOnce = async () => {
      try {
        const data = await call(method, request);
        remember(key, data);
        if (!asking.ended) setQuery({ data });
      } catch (failure) {
        if (!mayPass(failure)) remember(key, undefined);
        if (!asking.ended) setQuery({ data: answers.get(key) as Data | undefined, failure });
        if (!mayPass(failure)) return;
        asking.wanted = true;
        await pause(tickMs);
      }
    };
    const ask = async () => {
      asking.wanted = true;
      if (asking.running) return;
      asking.running = true;
      while (asking.wanted && !asking.ended) {
        asking.wanted = false;
        await askOnce();
      }
      asking.running = false;
    };
    void ask();
    const unsubscribe = cue.subscribe(() => void ask());
    return () => {
      asking.ended = true;
      unsubscribe();
    };
  }, [key]);
  return request ? query : {};
}
