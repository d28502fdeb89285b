import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Node } from "@proto/api";
import { Reader, type Posting } from "@proto/reader";
import { useQuery } from "../live";
import { Findings, stances } from "../parts/assessment";
import { Ballot } from "../parts/ballot";
import { gradedVotes, VoteProgress } from "../parts/progress";
import { Answer, Empty, Heading } from "../parts/states";
import { StoryCard } from "../parts/story";
import { paths } from "../router";
import { useViewer } from "../wallet/account";

interface Question {
  key: string;
  a: Posting;
  b: Posting;
}

function Result({ question: { a, b }, next }: { question: Question; next: () => void }) {
  const pair = useQuery(Reader.method.getPair, { itemA: a.id, itemB: b.id, viewer: useViewer() });
  const own = stances.find(({ stance }) => stance === pair.data?.pair?.assessment?.ownVote);
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => button.current?.focus(), []);
  return (
    <section class="card result">
      <h2>How people voted</h2>
      <Answer to={pair}>{(answer) => answer.pair?.assessment && <Findings of={answer.pair.assessment} />}</Answer>
      <p class="buttons">
        <button class="primary" ref={button} onClick={next}>
          Next pair
        </button>
        {own && (
          <span class="note">
            You voted “{own.name}”. <a href={paths.pair(a.id, b.id)}>Change your vote</a>
          </span>
        )}
      </p>
    </section>
  );
}

/** The tally is not even fetched until the reader has voted. */
function Turn({ question, focused, next }: { question: Question; focused: boolean; next: () => void }) {
  const [voted, setVoted] = useState(false);
  const stories = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (focused) stories.current?.focus();
  }, []);
  return (
    <>
      <div class="two" ref={stories} tabIndex={-1}>
        <StoryCard item={question.a} sealed={!voted} />
        <StoryCard item={question.b} sealed={!voted} />
      </div>
      {voted ? (
        <Result question={question} next={next} />
      ) : (
        <>
          <Ballot a={question.a.id} b={question.b.id} large voted={() => setVoted(true)} />
          <button class="plain" onClick={next}>
            Skip this pair
          </button>
        </>
      )}
    </>
  );
}

export function QueuePage() {
  const viewer = useViewer();
  const [cursor, setCursor] = useState("");
  const [passed, setPassed] = useState<string[]>([]);
  const open = useQuery(Reader.method.listOpenPairs, { account: viewer, includeEarlier: true, cursor });
  const votes = useQuery(Node.method.getAccount, viewer && { address: viewer }).data?.votesThisCycle;

  // The list changes with everybody's votes, but the pair that is being read must stay.
  const shown = useRef<Question>();
  shown.current ??= open.data?.pairs
    .flatMap(({ itemA: a, itemB: b }) => (a && b ? { key: paths.pair(a.id, b.id), a, b } : []))
    .find(({ key }) => !passed.includes(key));
  const question = shown.current;
  const laterCursor = question ? "" : (open.data?.nextCursor ?? "");
  useLayoutEffect(() => {
    if (laterCursor) setCursor(laterCursor);
  }, [laterCursor]);

  const next = () => {
    shown.current = undefined;
    if (question) setPassed([...passed, question.key]);
  };
  return (
    <div class="narrow">
      <Heading title="Pairs that need your vote">
        Judge for yourself first. You see how others voted afterwards.
      </Heading>
      {question ? (
        <Turn key={question.key} question={question} focused={passed.length > 0} next={next} />
      ) : (
        <Answer to={laterCursor ? {} : open}>
          {() => (
            <Empty title="No pairs are waiting for you">
              New ones appear here as people link stories. You can <a href="/link">link two yourself</a>.
            </Empty>
          )}
        </Answer>
      )}
      {votes !== undefined && (
        <div class="section">
          <VoteProgress votes={votes} />
          {votes >= gradedVotes && <a href="/account">Stake on your votes to earn a reward</a>}
        </div>
      )}
    </div>
  );
}
