import { Reader } from "@proto/reader";
import { useQuery } from "../live";
import { Findings } from "../parts/assessment";
import { Ballot } from "../parts/ballot";
import { Answer, Heading } from "../parts/states";
import { StoryCard } from "../parts/story";
import { useViewer } from "../wallet/account";

export function PairPage({ a, b }: { a: Uint8Array; b: Uint8Array }) {
  return (
    <Answer to={useQuery(Reader.method.getPair, { itemA: a, itemB: b, viewer: useViewer() })} about="pair of stories">
      {({ pair }) => (
        <div class="narrow">
          <Heading title="Two stories, side by side" />
          <div class="two">
            <StoryCard item={pair?.itemA} />
            <StoryCard item={pair?.itemB} />
          </div>
          <section class="card result">
            <h2>How people voted</h2>
            {pair?.assessment && <Findings of={pair.assessment} />}
          </section>
          <Ballot a={a} b={b} own={pair?.assessment?.ownVote} large />
        </div>
      )}
    </Answer>
  );
}
