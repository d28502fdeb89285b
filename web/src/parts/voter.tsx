import { Reader, type GetVoterResponse } from "@proto/reader";
import { Stage, type Account } from "@proto/state";
import { useQuery, type news } from "../live";
import { paths } from "../router";
import { amount, number, percent, tokens } from "../words";
import { PairList, viewpointName } from "./assessment";
import { Amount, Figure, Table } from "./figures";
import { More } from "./paging";
import { gradedVotes } from "./progress";
import { Answer } from "./states";

export function useVoter(account: Uint8Array, cue?: typeof news, cursor = "") {
  return useQuery(Reader.method.getVoter, { account, limit: 6, cursor }, cue);
}

export function VoterFigures({ account, voter: { point } }: { account?: Account; voter: GetVoterResponse }) {
  const leaving = account?.stake?.leaving;
  const unknown = `Shown after ${gradedVotes} votes`;
  return (
    <dl class="figures">
      <Figure name="Balance" note="tokens">
        <Amount units={account?.balance ?? 0n} />
      </Figure>
      <Figure name="Locked stake" note={leaving ? `${tokens(leaving)} on the way back` : "tokens"}>
        <Amount units={account?.stake?.amount ?? 0n} />
      </Figure>
      <Figure name="Grade so far" note={point ? "How consistent the votes are" : unknown}>
        {point ? percent(point.grade) : "–"}
      </Figure>
      <Figure name="Viewpoint" note={point ? "The group that votes most alike" : unknown}>
        {point?.viewpoint === undefined ? "–" : <a href="/viewpoints">{viewpointName(point.viewpoint)}</a>}
      </Figure>
    </dl>
  );
}

export function Rewards({ voter }: { voter: GetVoterResponse }) {
  const rows = voter.cycles.map(({ cycle, stage, row }) => {
    const link = <a href={paths.cycle(cycle)}>Round {number(cycle)}</a>;
    const kept = row?.votes ? row : undefined;
    const waiting = stage === Stage.UNPAID ? "None: the round could not be graded" : "Being graded";
    return [
      link,
      kept ? number(kept.votes) : "–",
      kept ? amount(kept.stake) : "–",
      kept?.claimed ? percent(kept.grade / 1e6) : "–",
      row?.claimed ? `Paid ${tokens(row.paid)}` : waiting,
    ];
  });
  const none = `None yet. A round pays those who staked and cast at least ${gradedVotes} new votes in it.`;
  return <Table name="Rewards" columns={["Round", "Votes", "Stake", "Grade", "Reward"]} rows={rows} none={none} />;
}

export function Votes({ address, voter }: { address: Uint8Array; voter: GetVoterResponse }) {
  if (voter.totalVotes === 0) return <p class="note">No votes yet.</p>;
  return (
    <>
      <PairList pairs={voter.votes} />
      <More cursor={voter.nextCursor}>{(cursor) => <LaterVotes address={address} cursor={cursor} />}</More>
    </>
  );
}

function LaterVotes({ address, cursor }: { address: Uint8Array; cursor: string }) {
  return (
    <Answer to={useVoter(address, undefined, cursor)}>{(voter) => <Votes address={address} voter={voter} />}</Answer>
  );
}
