import { useState } from "preact/hooks";
import { Credibility } from "@proto/credibility";
import { Code } from "@proto/error";
import { hashText } from "../ids";
import { raise, slowClock, useQuery } from "../live";
import { hasCode } from "../problem";
import { scoresOf } from "../scores";
import { useViewer } from "../wallet/account";
import { counted, duration } from "../words";
import { ActionButton, Field, Form, wallet } from "./action";
import { Dialog } from "./dialog";
import { announce } from "./notice";

const millionthsPerPoint = 10_000;

const points = (millionths: number) => Math.round(millionths / millionthsPerPoint);

function ScoreDialog({ item, own, close }: { item: Uint8Array; own?: number; close: () => void }) {
  const [chosen, setChosen] = useState(own === undefined ? 50 : points(own));
  const give = async (millionths?: number) => {
    const { scores, countsInMs } = await (await wallet()).score(item, millionths);
    const outlook =
      scores === 1
        ? "Your scores count once you have scored two stories."
        : `That shows within about ${duration(Number(countsInMs))}.`;
    announce(`Your score is ${millionths === undefined ? "withdrawn" : "saved"}. ${outlook}`);
    raise(slowClock);
    close();
  };
  return (
    <Dialog title="How far do you trust this story?" close={close}>
      <Form submit="Save score" work={() => give(chosen * millionthsPerPoint)}>
        <Field label={`${chosen} out of 100`} hint="0 is not at all, and 100 is completely.">
          <input type="range" value={chosen} onInput={(event) => setChosen(event.currentTarget.valueAsNumber)} />
        </Field>
        <p class="note">
          Scores are free and public. They need a locked stake, and count once you have scored two stories.
        </p>
      </Form>
      {own !== undefined && (
        <div class="buttons">
          <ActionButton work={() => give()}>Withdraw my score</ActionButton>
        </div>
      )}
    </Dialog>
  );
}

/** Peers must be asked for it, so it loads apart from the page. */
export function CredibilitySection({ item }: { item: Uint8Array }) {
  const annotator = useViewer();
  const { data, failure } = useQuery(Credibility.method.getCredibility, { item }, slowClock);
  const list = useQuery(Credibility.method.getScores, annotator && { annotator }, slowClock).data?.list;
  const own = scoresOf(list).get(hashText(item));
  const [scoring, setScoring] = useState(false);
  const unknown = hasCode(failure, Code.WRONG_STAGE) ? "Not worked out yet" : failure ? "Not known just now" : "…";
  return (
    <section class="credibility" aria-label="Credibility">
      <div>
        <h2>Credibility</h2>
        {data?.scorers ? (
          <p>
            <b>{points(data.millionths)}</b> out of 100, from {counted(data.scorers, "score")}
          </p>
        ) : (
          <p>{data ? "Unscored" : unknown}</p>
        )}
        <p class="note">{own === undefined ? "How far readers trust it." : `You gave it ${points(own)}.`}</p>
      </div>
      <button onClick={() => setScoring(true)}>{own === undefined ? "Score it" : "Change score"}</button>
      {scoring && <ScoreDialog item={item} own={own} close={() => setScoring(false)} />}
    </section>
  );
}
