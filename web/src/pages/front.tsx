import { useMemo } from "preact/hooks";
import { Node } from "@proto/api";
import { Reader, StoryOrder, Verdict } from "@proto/reader";
import { useQuery } from "../live";
import { VerdictMark } from "../parts/assessment";
import { More, Tabs, useParameter } from "../parts/paging";
import { Answer, Empty, Loading, useTitle } from "../parts/states";
import { StoryList } from "../parts/story";

const orders = [
  { tab: "", order: StoryOrder.NEW, name: "New", none: "No stories yet" },
  { tab: "evidence", order: StoryOrder.EVIDENCE, name: "Most evidence", none: "No stories have been linked yet" },
  { tab: "agreed", order: StoryOrder.AGREED, name: "Agreed across viewpoints", none: "No agreement to show yet" },
  { tab: "contested", order: StoryOrder.CONTESTED, name: "Most contested", none: "Nothing is contested" },
] as const;

type Order = (typeof orders)[number];

const periodDays = new Map([
  ["day", 1],
  ["week", 7],
]);

const guide = [
  [Verdict.SUPPORTS, "The two stories back each other up."],
  [Verdict.OPPOSES, "One undermines the other."],
  [Verdict.NEUTRAL, "Related, but neither settles the other."],
  [Verdict.CONTESTED, "People who see things differently disagree."],
] as const;

function Stories({ of, minHeight, cursor }: { of: Order; minHeight?: bigint; cursor?: string }) {
  return (
    <Answer to={useQuery(Reader.method.listStories, { order: of.order, minHeight, cursor })}>
      {({ stories, nextCursor }) =>
        stories.length === 0 && !cursor ? (
          <Empty title={of.none}>
            This list fills as people <a href="/post">post stories</a>, <a href="/link">link them</a> and{" "}
            <a href="/vote">vote</a>.
          </Empty>
        ) : (
          <>
            <StoryList stories={stories} />
            <More cursor={nextCursor}>{(next) => <Stories of={of} minHeight={minHeight} cursor={next} />}</More>
          </>
        )
      }
    </Answer>
  );
}

function RecentStories({ of, days }: { of: Order; days: number }) {
  const chain = useQuery(Node.method.getChain, {}).data;
  const minHeight = useMemo(() => {
    if (!chain?.parameters) return undefined;
    const blocks = BigInt(days * 86_400_000) / BigInt(Math.max(1, chain.parameters.blockIntervalMs));
    return chain.height > blocks ? chain.height - blocks : 0n;
  }, [chain === undefined]);
  return minHeight === undefined ? <Loading /> : <Stories of={of} minHeight={minHeight} />;
}

export function FrontPage() {
  const tab = useParameter("order");
  const period = useParameter("period");
  const order = orders.find((each) => each.tab === tab) ?? orders[0];
  const ranked = order.order !== StoryOrder.NEW;
  const days = ranked ? periodDays.get(period) : undefined;
  useTitle(ranked ? order.name : "Stories");
  return (
    <>
      <header class="heading">
        <h1>Every story, with the case for and against</h1>
      </header>
      <div class="with-aside">
        <div>
          <Tabs
            label="Order"
            parameter="order"
            tabs={Object.fromEntries(orders.map((each) => [each.tab, each.name]))}
          />
          {ranked && (
            <Tabs label="Period" parameter="period" tabs={{ "": "All time", week: "Past week", day: "Past day" }} />
          )}
          <div key={tab + period}>{days ? <RecentStories of={order} days={days} /> : <Stories of={order} />}</div>
        </div>
        <aside aria-label="About Crosscheck">
          <h2>How to read Crosscheck</h2>
          <p>
            Nobody votes a story up or down here. People vote on how two stories bear on each other, so disputing a
            story only puts more evidence beside it.
          </p>
          <dl class="guide">
            {guide.map(([verdict, meaning]) => (
              <div key={verdict}>
                <dt>
                  <VerdictMark verdict={verdict} />
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
          <h2>Have your say</h2>
          <p>Read two headlines and judge for yourself. Consistent voters are rewarded, whatever their viewpoint.</p>
          <a class="button" href="/vote">
            Start voting
          </a>
        </aside>
      </div>
    </>
  );
}
