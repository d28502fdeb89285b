import { Stance, Verdict, type Assessment, type Pair, type VoteTally } from "@proto/reader";
import { paths } from "../router";
import { counted, number } from "../words";
import { Icon } from "./icon";
import { Bar, Title } from "./story";

export const stances = [
  { stance: Stance.SUPPORTS, value: 1, kind: "supports", name: "Supports" },
  { stance: Stance.NEUTRAL, value: 0, kind: "neutral", name: "Neutral" },
  { stance: Stance.OPPOSES, value: -1, kind: "opposes", name: "Opposes" },
] as const;

export const verdicts = {
  [Verdict.SUPPORTS]: stances[0],
  [Verdict.NEUTRAL]: stances[1],
  [Verdict.OPPOSES]: stances[2],
  [Verdict.CONTESTED]: { kind: "contested", name: "Contested" },
  [Verdict.TOO_FEW_VOTES]: { kind: "undecided", name: "Too few votes" },
  [Verdict.UNSPECIFIED]: { kind: "undecided", name: "No votes yet" },
} as const;

export function viewpointName(viewpoint: number): string {
  return `Viewpoint ${String.fromCharCode(65 + viewpoint)}`;
}

export function votesIn(tally?: VoteTally): number {
  return tally ? tally.supports + tally.neutral + tally.opposes : 0;
}

export function VerdictMark({ verdict }: { verdict: Verdict }) {
  const { kind, name } = verdicts[verdict];
  return (
    <span class={`mark verdict ${kind}`}>
      <Icon name={kind} />
      {name}
    </span>
  );
}

function TallyRow({ name, tally: { supports, neutral, opposes } }: { name: string; tally: VoteTally }) {
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        <Bar parts={{ supports, neutral, opposes }} />
      </td>
      {[supports, neutral, opposes].map((count, index) => (
        <td key={index} class={count === 0 ? "none" : ""}>
          {number(count)}
        </td>
      ))}
    </tr>
  );
}

/** The verdict, why it was given, and the votes by viewpoint. */
export function Findings({ of: { tally, byViewpoint, verdict, reason } }: { of: Assessment }) {
  if (!tally || votesIn(tally) === 0) return <p class="note">Nobody has voted on these two together yet.</p>;
  return (
    <div class="findings">
      <p class="reason">
        <VerdictMark verdict={verdict} /> {reason}
      </p>
      <table class="tally">
        <thead>
          <tr>
            <th scope="col" colSpan={2}>
              {counted(votesIn(tally), "vote")}
            </th>
            {stances.map(({ kind, name }) => (
              <th key={kind} scope="col" class={`mark ${kind}`} title={name}>
                <Icon name={kind} />
                <span class="unseen">{name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <TallyRow name="Everyone" tally={tally} />
          {byViewpoint.length > 1 &&
            byViewpoint.map(
              (part, viewpoint) =>
                votesIn(part) > 0 && <TallyRow key={viewpoint} name={viewpointName(viewpoint)} tally={part} />,
            )}
        </tbody>
      </table>
    </div>
  );
}

export function PairList({ pairs }: { pairs: Pair[] }) {
  return (
    <ul class="cards">
      {pairs.map(({ itemA, itemB, assessment }) => {
        if (!itemA || !itemB || !assessment) return null;
        const path = paths.pair(itemA.id, itemB.id);
        const own = stances.find(({ stance }) => stance === assessment.ownVote);
        return (
          <li key={path} class="card relation">
            <Title item={itemA} />
            <span class="and">and</span>
            <Title item={itemB} />
            <Findings of={assessment} />
            <p class="byline">
              {own && <span>Voted “{own.name}”</span>}
              <a href={path}>Open this pair</a>
            </p>
          </li>
        );
      })}
    </ul>
  );
}
