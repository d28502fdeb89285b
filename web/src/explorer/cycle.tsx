import { Node } from "@proto/api";
import type { GetCycleResponse } from "@proto/query";
import { BidStatus, Outcome, Stage, type Cycle } from "@proto/state";
import { Tree } from "@proto/transaction";
import { clock, useQuery } from "../live";
import { Amount, Figure, Section, Table } from "../parts/figures";
import { useParameter } from "../parts/paging";
import { Answer, Heading } from "../parts/states";
import { paths, withParameters } from "../router";
import { counted, number, tokens } from "../words";
import { Address, named, Payments } from "./parts";

/** How many entries of each list the node gives at a time. */
const listed = 256;
const rsbeUnit = 2 ** 24;

const stageMeanings: Record<number, string> = {
  [Stage.VOTING]: "Votes and sealed stakes are coming in.",
  [Stage.REVEAL]: "Voting has closed, and stakes are being revealed.",
  [Stage.BID]: "Solvers are fitting a model to the votes, and sealing their bids.",
  [Stage.OPEN]: "Solvers are opening their bids. The lowest error leads.",
  [Stage.ATTEST]: "A committee is checking that the leading bids' data can be had.",
  [Stage.SALT]: "The committee is proving that it holds the data.",
  [Stage.CHALLENGE]: "Anyone may dispute the leading bids.",
  [Stage.SETTLED]: "A bid stood, and voters are paid by its grades.",
};

function Records({ cycle, answer: { bids, draws, disputes, payments } }: { cycle: Cycle; answer: GetCycleResponse }) {
  return (
    <>
      <dl class="figures">
        <Figure name="Stage" note={cycle.stage < Stage.SETTLED ? `until block ${number(cycle.deadline)}` : "ended"}>
          {named(Stage, cycle.stage)}
        </Figure>
        <Figure name="Staked voters" note={`${tokens(cycle.totalStake)} staked`}>
          {number(cycle.rows)}
        </Figure>
        <Figure name="Graded votes" note={counted(cycle.columns, "relation")}>
          {number(cycle.votes)}
        </Figure>
        <Figure name="Paid to voters" note={counted(cycle.claimedRows, "claim")}>
          <Amount units={cycle.paidToStakers} />
        </Figure>
      </dl>
      {cycle.cleared && <p class="note">The chain has since cleared this cycle's bids, disputes and payments.</p>}
      <Section title="Bids">
        <Table
          name="Bids"
          columns={["Bid", "Solver", "Status", "Rank", "Claimed error (RSBE)"]}
          none="No bids."
          rows={bids.map((bid) => [
            bid.number,
            <Address of={bid.solver} />,
            named(BidStatus, bid.status),
            ...(bid.solution ? [bid.solution.rank, number(Number(bid.rsbe) / rsbeUnit)] : ["–", "–"]),
          ])}
        />
      </Section>
      <Section title="Disputes">
        <Table
          name="Disputes"
          columns={["Dispute", "About", "Challenger", "Defender", "Moves", "Outcome"]}
          none="Nothing has been disputed."
          rows={disputes.map(({ target, ...dispute }) => [
            dispute.number,
            `${named(Tree, target?.tree ?? 0)} ${dispute.sample ? "sample" : "tree"} of bid ${target?.bid ?? 0}`,
            <Address of={dispute.challenger} />,
            <Address of={dispute.defender} />,
            dispute.moves.length,
            named(Outcome, dispute.outcome) + (dispute.timedOut ? ", on a missed deadline" : ""),
          ])}
        />
      </Section>
      <Section title="Committees">
        <Table
          name="Committees"
          columns={["Draw", "Attester", "Seats", "Part"]}
          none="No committee has been drawn."
          rows={draws.flatMap((draw) =>
            draw.seats.map(({ attester, count, dismissed, saltHash }) => [
              draw.number,
              <Address of={attester} />,
              count,
              dismissed ? "Dismissed" : saltHash.length > 0 ? "Answered" : "Yet to answer",
            ]),
          )}
        />
      </Section>
      <Section title="Rewards and penalties, other than voters'">
        <Payments of={payments} />
      </Section>
    </>
  );
}

export function CyclePage({ cycle: wanted }: { cycle: bigint }) {
  const first = Number(/^\d{1,9}$/.exec(useParameter("from"))?.[0] ?? 0);
  const request = { cycle: wanted, firstBid: first, firstDraw: first, firstDispute: first, firstPayment: first };
  return (
    <Answer to={useQuery(Node.method.getCycle, request, clock)} about="cycle">
      {(answer) => {
        const { cycle } = answer;
        if (!cycle) return null;
        const longest = Math.max(cycle.bids, cycle.draws, cycle.disputes, cycle.payments);
        return (
          <>
            <Heading title={`Cycle ${number(wanted)}`}>
              {stageMeanings[cycle.stage] ?? `It ended unpaid: ${cycle.unpaidBecause}.`}
            </Heading>
            <p class="buttons">
              {wanted > 1n && <a href={paths.cycle(wanted - 1n)}>Previous cycle</a>}
              {cycle.stage !== Stage.VOTING && <a href={paths.cycle(wanted + 1n)}>Next cycle</a>}
            </p>
            <Records cycle={cycle} answer={answer} />
            {!cycle.cleared && first + listed < longest && (
              <a class="button more" href={withParameters({ from: String(first + listed) })}>
                Later entries
              </a>
            )}
          </>
        );
      }}
    </Answer>
  );
}
