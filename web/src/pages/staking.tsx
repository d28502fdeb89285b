import { Node } from "@proto/api";
import type { GetChainResponse } from "@proto/query";
import type { GetSponsorResponse } from "@proto/sponsor";
import { Stage, type Cycle } from "@proto/state";
import { unitsPerToken } from "../ids";
import { clock, useQuery } from "../live";
import { ActionButton, Field, Form, wallet } from "../parts/action";
import { announce } from "../parts/notice";
import { VoteProgress } from "../parts/progress";
import { duration, number, percent } from "../words";

interface StakingProps {
  address: Uint8Array;
  chain: GetChainResponse;
  sponsor?: GetSponsorResponse;
}

function timeLeft(chain: GetChainResponse, cycle: Cycle): string {
  return duration(Number(cycle.deadline - chain.height) * (chain.parameters?.blockIntervalMs ?? 0));
}

/** Where the reader's stake in a round stands, and what is left to do about it. */
function StakeStatus({ address, chain, sponsor, cycle }: StakingProps & { cycle: Cycle }) {
  const { participant } = useQuery(Node.method.getParticipant, { cycle: cycle.number, address }, clock).data ?? {};
  if (!participant?.commitment.length || !sponsor) return null;
  const stake = `Your stake in round ${number(cycle.number)}`;
  if (participant.revealed) {
    const outcome =
      participant.row === undefined ? "It earns nothing, as you cast too few new votes." : "Grading is next.";
    return <p class="status">{`${stake} is revealed and locked. ${outcome}`}</p>;
  }
  const voting = cycle.stage === Stage.VOTING;
  const held = sponsor.heldCycles.includes(cycle.number);
  if (held && voting) {
    return (
      <p class="status">{stake} is sealed. This server reveals it when voting closes, so you can close the page.</p>
    );
  }
  if (voting && !sponsor.takesOpenings) {
    const windowMs = (cycle.parameters?.revealBlocks ?? 0) * (chain.parameters?.blockIntervalMs ?? 0);
    return (
      <p class="status">
        {stake} is sealed, but this server cannot reveal it for you. Come back within {duration(windowMs)} after voting
        closes, or it earns nothing.
      </p>
    );
  }
  const confirm = async () => (await wallet()).confirmStake(cycle.number);
  return (
    <div class="status">
      <p>
        {voting
          ? `${stake} is sealed, but this server has not been asked to reveal it.`
          : `${stake} ${held ? "is being" : "must be"} revealed within ${timeLeft(chain, cycle)}.`}
      </p>
      <ActionButton work={confirm}>{voting ? "Reveal it for me" : "Reveal it now"}</ActionButton>
    </div>
  );
}

export function Staking({ votes, ...props }: StakingProps & { votes: number }) {
  const { cycles, votingCycle } = props.chain;
  const voting = cycles.find((cycle) => cycle.number === votingCycle);
  if (!voting) return null;
  const place = async (field: (name: string) => string) => {
    const hundredths = BigInt(Math.round(100 * Number(field("amount"))));
    await (await wallet()).stake((hundredths * unitsPerToken) / 100n);
    announce("Your stake is placed.");
  };
  return (
    <section class="card two round" aria-label="This round">
      <div>
        <h2>
          Round {number(voting.number)} closes in about {timeLeft(props.chain, voting)}
        </h2>
        <VoteProgress votes={votes} />
        <a href="/vote">Find pairs to vote on</a>
        <div role="status">
          {cycles
            .filter(({ stage }) => stage === Stage.VOTING || stage === Stage.REVEAL)
            .map((cycle) => (
              <StakeStatus key={String(cycle.number)} {...props} cycle={cycle} />
            ))}
        </div>
      </div>
      <Form submit="Place stake" work={place}>
        <p>
          A stake gives your votes their full weight, and earns up to{" "}
          {percent((voting.parameters?.maxYield ?? 0) / 1e6)} in a round if they are consistent. A poor grade earns
          less, but never costs you the stake. Place it again each round; the same tokens are reused.
        </p>
        <Field label="Stake" hint="From 1 to 5 tokens.">
          <input name="amount" type="number" min={1} max={5} step={0.01} defaultValue="5" required />
        </Field>
      </Form>
    </section>
  );
}
