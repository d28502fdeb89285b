import type { ComponentChildren } from "preact";
import type { EvidenceCounts, Posting, Story } from "@proto/reader";
import { itemText } from "../ids";
import { paths } from "../router";
import { ago, counted, number, siteOf, webLink } from "../words";
import { Icon } from "./icon";

/** <bdi> keeps a title's own direction, and any controls in it, from reordering the text around it. */
export function Title({ item }: { item: Posting }) {
  return (
    <a class="headline" href={paths.item(item.id)}>
      <bdi>{item.title}</bdi>
    </a>
  );
}

/** The only place where a stranger's link becomes a link. */
export function Source({ item, prefix = "" }: { item: Posting; prefix?: string }) {
  const link = webLink(item.url);
  if (!link) return null;
  return (
    <a class="source" href={link.href} target="_blank" rel="noopener noreferrer nofollow ugc">
      {prefix + siteOf(link)}
      <Icon name="outside" />
    </a>
  );
}

export function Byline({ item, children }: { item: Posting; children?: ComponentChildren }) {
  return (
    <p class="byline">
      <Source item={item} />
      {item.timeMs > 0n && <span>{ago(item.timeMs)}</span>}
      {children}
    </p>
  );
}

/** Shares of a whole, each in its own pattern. The numbers always stand beside it, so it is hidden from screen readers. */
export function Bar({ parts }: { parts: Record<string, number> }) {
  return (
    <span class="bar" aria-hidden="true">
      {Object.entries(parts).map(
        ([kind, size]) => size > 0 && <i key={kind} class={kind} style={{ flexGrow: size }} />,
      )}
    </span>
  );
}

export function EvidenceSummary({ evidence }: { evidence?: EvidenceCounts }) {
  const { supports = 0, opposes = 0, neutral = 0, contested = 0, tooFewVotes: undecided = 0 } = evidence ?? {};
  const kinds = [
    ["supports", supports, "supporting"],
    ["opposes", opposes, "opposing"],
    ["contested", contested, "contested"],
    ["neutral", neutral, "neutral"],
    ["undecided", undecided, "awaiting votes"],
  ] as const;
  const present = kinds.filter(([, count]) => count > 0);
  if (present.length === 0) return <p class="summary note">No evidence linked yet</p>;
  return (
    <p class="summary">
      <Bar parts={{ supports, neutral, undecided, contested, opposes }} />
      {present.map(([kind, count, name]) => (
        <span key={kind} class={`mark ${kind}`}>
          <Icon name={kind} />
          {number(count)} {name}
        </span>
      ))}
    </p>
  );
}

export function StoryList({ stories }: { stories: Story[] }) {
  return (
    <ol class="stories">
      {stories.map(
        ({ item, evidence, postings }) =>
          item && (
            <li key={itemText(item.id)}>
              <h2>
                <Title item={item} />
              </h2>
              {item.summary && (
                <p class="standfirst" dir="auto">
                  {item.summary}
                </p>
              )}
              <Byline item={item}>
                {postings > 1 && <span>posted {postings} times</span>}
                {!!evidence?.votes && <span>{counted(evidence.votes, "vote")}</span>}
                {!!evidence?.agreed && <span>{counted(evidence.agreed, "link")} agreed across viewpoints</span>}
              </Byline>
              <EvidenceSummary evidence={evidence} />
            </li>
          ),
      )}
    </ol>
  );
}

/** One of two stories that are shown together. `sealed` leaves out the link to its page, which has the votes. */
export function StoryCard({
  item,
  sealed,
  children,
}: {
  item?: Posting;
  sealed?: boolean;
  children?: ComponentChildren;
}) {
  return item ? (
    <article class="card story">
      <h2>{sealed ? <bdi>{item.title}</bdi> : <Title item={item} />}</h2>
      {item.summary && <p dir="auto">{item.summary}</p>}
      <Byline item={item} />
      {children}
    </article>
  ) : null;
}
