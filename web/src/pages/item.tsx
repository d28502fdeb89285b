import { Reader, type EvidencePage, type GetStoryResponse, type Posting } from "@proto/reader";
import { itemText } from "../ids";
import { useQuery } from "../live";
import { Findings } from "../parts/assessment";
import { Ballot } from "../parts/ballot";
import { CredibilitySection } from "../parts/credibility";
import { Icon } from "../parts/icon";
import { More } from "../parts/paging";
import { Answer, useTitle } from "../parts/states";
import { EvidenceSummary, Source, Title } from "../parts/story";
import { paths } from "../router";
import { useViewer } from "../wallet/account";
import { ago, counted, number } from "../words";

const relationsPerPage = 6;

const sides = {
  supporting: { kind: "supports", name: "Supporting", none: "Nothing has been linked in support." },
  opposing: { kind: "opposes", name: "Opposing", none: "Nothing has been linked against it." },
  neutral: { kind: "neutral", name: "Neutral", none: "No neutral coverage has been linked." },
  contested: { kind: "contested", name: "Contested", none: "" },
} as const;

interface SideProps {
  id: Uint8Array;
  side: keyof typeof sides;
}

function useStory(item: Uint8Array, cursor = "") {
  return useQuery(Reader.method.getStory, { item, viewer: useViewer(), limit: relationsPerPage, cursor });
}

function Relations({ id, side, page }: SideProps & { page?: EvidencePage }) {
  return (
    <>
      <ul class="cards">
        {page?.neighbours.map(({ item, via, assessment }) => {
          if (!item || !assessment) return null;
          const path = paths.pair(via, item.id);
          return (
            <li key={path} class="card relation">
              <h3>
                <Title item={item} />
              </h3>
              <p class="byline">
                <Source item={item} />
                <a href={path}>Compare</a>
              </p>
              <Findings of={assessment} />
              <Ballot a={via} b={item.id} own={assessment.ownVote} />
            </li>
          );
        })}
      </ul>
      <More cursor={page?.nextCursor ?? ""}>{(cursor) => <LaterRelations id={id} side={side} cursor={cursor} />}</More>
    </>
  );
}

function LaterRelations({ id, side, cursor }: SideProps & { cursor: string }) {
  return <Answer to={useStory(id, cursor)}>{(story) => <Relations id={id} side={side} page={story[side]} />}</Answer>;
}

function Side({ id, side, page }: SideProps & { page?: EvidencePage }) {
  const { kind, name, none } = sides[side];

  return (
    <section id={side} class={`side ${kind}`} aria-label={`${name} evidence`}>
      <h2 class="mark">
        <Icon name={kind} />
        {name} <span class="count">{number(page?.total ?? 0)}</span>
      </h2>
      {page?.total ? <Relations id={id} side={side} page={page} /> : <p class="note">{none}</p>}
    </section>
  );
}

/** What is known of the story as a whole, a section for each kind of measure. */
function Standing({ item, answer: { story } }: { item: Posting; answer: GetStoryResponse }) {
  const evidence = story?.evidence;
  return (
    <aside class="card standing" aria-label="The story at a glance">
      <section>
        <div>
          <h2>Evidence</h2>
          <EvidenceSummary evidence={evidence} />
          {!!evidence?.votes && (
            <p class="note">
              From {counted(evidence.votes, "vote")}.
              {evidence.agreed > 0 && ` Different viewpoints agree on ${counted(evidence.agreed, "link")}.`}
            </p>
          )}
        </div>
        <p class="buttons">
          <a class="button" href={paths.link(item.id)}>
            Add evidence
          </a>
          <a class="button" href={paths.graph(item.id)}>
            See the graph
          </a>
        </p>
      </section>
      <CredibilitySection item={item.id} />
    </aside>
  );
}

function Variants({ items }: { items: Posting[] }) {
  return items.length > 0 ? (
    <details>
      <summary>This link was also posted under {counted(items.length, "other headline")}</summary>
      <ul>
        {items.map((variant) => (
          <li key={itemText(variant.id)}>
            <Title item={variant} />
          </li>
        ))}
      </ul>
    </details>
  ) : null;
}

function Item({ item, answer }: { item: Posting; answer: GetStoryResponse }) {
  useTitle(item.title);
  const shown = (["supporting", "opposing", "contested", "neutral"] as const).filter(
    (side) => side !== "contested" || answer.contested?.total,
  );
  return (
    <>
      <header class="heading">
        <h1 dir="auto">{item.title}</h1>
        {item.summary && (
          <p class="lede" dir="auto">
            {item.summary}
          </p>
        )}
        <p class="byline">
          <Source item={item} prefix="Read it at " />
          {item.timeMs > 0n && <span>Posted {ago(item.timeMs)}</span>}
          <a href={paths.account(item.poster)}>Who posted it</a>
        </p>
        <Variants items={answer.variants} />
      </header>
      <Standing item={item} answer={answer} />
      <nav class="jumps" aria-label="Kinds of evidence">
        {shown.map((side) => (
          <a key={side} href={`#${side}`}>
            {sides[side].name}
          </a>
        ))}
      </nav>
      <div class="sides">
        {shown.map((side) => (
          <Side key={side} id={item.id} side={side} page={answer[side]} />
        ))}
      </div>
    </>
  );
}

export function ItemPage({ id }: { id: Uint8Array }) {
  return (
    <Answer to={useStory(id)} about="story">
      {(answer) => answer.item && <Item item={answer.item} answer={answer} />}
    </Answer>
  );
}
