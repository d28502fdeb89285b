import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Code } from "@proto/error";
import type { Query } from "../live";
import { hasCode, sentenceOf } from "../problem";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Crosscheck`;
  }, [title]);
}

export function Heading({ title, children }: { title: string; children?: ComponentChildren }) {
  useTitle(title);
  return (
    <header class="heading">
      <h1>{title}</h1>
      {children && <p class="lede">{children}</p>}
    </header>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <p class="title">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failed({ failure }: { failure: unknown }) {
  return (
    <div role="alert">
      <Empty title="This could not be shown">{sentenceOf(failure)}</Empty>
    </div>
  );
}

export function NotFound({ what = "page" }: { what?: string }) {
  return (
    <Heading title={`There is no such ${what} here`}>
      Check that the address is complete, or go to the <a href="/">front page</a>.
    </Heading>
  );
}

interface AnswerProps<Data> {
  to: Query<Data>;
  /** What the page is about, if the node may not have it. */
  about?: string;
  children: (data: Data) => ComponentChildren;
}

export function Answer<Data>({ to: { data, failure }, about, children }: AnswerProps<Data>) {
  if (data) return <>{children(data)}</>;
  if (about && hasCode(failure, Code.NOT_FOUND)) return <NotFound what={about} />;
  return failure ? <Failed failure={failure} /> : <Loading />;
}
