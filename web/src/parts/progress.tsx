import { counted } from "../words";

/** The fewest first-time votes that are graded in a round: see docs/scoring.md. */
export const gradedVotes = 10;

export function VoteProgress({ votes }: { votes: number }) {
  return (
    <p class="progress">
      <progress max={gradedVotes} value={votes} aria-label="Votes towards a grade" />
      <span>
        {counted(votes, "new vote")} this round
        {votes < gradedVotes ? `; ${gradedVotes - votes} more to be graded` : ", enough to be graded"}
      </span>
    </p>
  );
}
