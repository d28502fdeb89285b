import { Reader, type GetViewpointMapResponse, type VoterPoint } from "@proto/reader";
import { useQuery } from "../live";
import { PairList, viewpointName } from "../parts/assessment";
import { Section } from "../parts/figures";
import { Answer, Empty, Heading } from "../parts/states";
import { useViewer } from "../wallet/account";
import { counted, percent } from "../words";

/** Each viewpoint has a shape as well as a colour. */
const shapes = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.6-3.6h7.2v7.2h-7.2z",
  "M0-5l5 8.5h-10z",
  "M0-5l5 5-5 5-5-5z",
  "M-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
];
const unplacedShape = "M-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0";

/** Fills the map with the points, at one scale on both axes so that distances keep their meaning. */
function placing(points: VoterPoint[]) {
  const extent = (values: number[]) => {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { middle: (least + most) / 2, spread: Math.max(most - least, 0.1) };
  };
  const across = extent(points.map(({ x }) => x));
  const up = extent(points.map(({ y }) => y));
  const scale = Math.min(460 / across.spread, 260 / up.spread);
  return ({ x, y }: { x: number; y: number }) => `translate(${scale * (x - across.middle)} ${scale * (up.middle - y)})`;
}

function Shape({ viewpoint, transform }: { viewpoint?: number; transform?: string }) {
  const shape = viewpoint === undefined ? undefined : shapes[viewpoint];
  return <path class={`viewpoint-${viewpoint ?? "none"}`} d={shape ?? unplacedShape} transform={transform} />;
}

function Key({ viewpoint, name, note }: { viewpoint?: number; name: string; note: string }) {
  return (
    <li>
      <svg viewBox="-6 -6 12 12" aria-hidden="true">
        <Shape viewpoint={viewpoint} />
      </svg>
      <b>{name}</b>
      <small>{note}</small>
    </li>
  );
}

function VoterMap({ map: { viewpoints, points, ownPoint, voters } }: { map: GetViewpointMapResponse }) {
  const placed = placing(points.concat(ownPoint ?? []));
  const unplaced = voters - viewpoints.reduce((sum, group) => sum + group.voters, 0);
  const share = (count: number) => `${counted(count, "voter")}, ${percent(count / voters)}`;
  return (
    <div class="with-aside">
      <svg class="card map" viewBox="-255 -160 510 320" role="img" aria-label={`A map of ${counted(voters, "voter")}`}>
        {points.map((point, index) => (
          <Shape key={index} viewpoint={point.viewpoint} transform={placed(point)} />
        ))}
        {viewpoints.length > 1 &&
          viewpoints.map((group, viewpoint) => (
            <g key={viewpoint} class="label" transform={placed(group)}>
              <circle cy={-17} r={9} />
              <text y={-17}>{viewpointName(viewpoint).slice(-1)}</text>
            </g>
          ))}
        {ownPoint && (
          <g class="label own" transform={placed(ownPoint)}>
            <circle r={15} />
            <text>You</text>
          </g>
        )}
      </svg>
      <aside aria-label="Key to the map">
        <ul class="key">
          {viewpoints.map((group, viewpoint) => (
            <Key key={viewpoint} viewpoint={viewpoint} name={viewpointName(viewpoint)} note={share(group.voters)} />
          ))}
          {unplaced > 0 && <Key name="No clear viewpoint" note={share(unplaced)} />}
        </ul>
        {viewpoints.length === 1 && <p>So far, the votes show no separate camps.</p>}
        <p>Each mark is a voter, and voters who are close together vote alike. The directions mean nothing more.</p>
        {ownPoint?.viewpoint !== undefined && <p>You vote most like {viewpointName(ownPoint.viewpoint)}.</p>}
        {!ownPoint && (
          <p>
            <a href="/vote">Vote on ten pairs</a> to find your own place.
          </p>
        )}
      </aside>
    </div>
  );
}

export function ViewpointsPage() {
  return (
    <>
      <Heading title="Viewpoints">
        Groups of people who tend to vote alike. They are found from the votes alone, and nobody is asked where they
        stand.
      </Heading>
      <Answer to={useQuery(Reader.method.getViewpointMap, { viewer: useViewer() })}>
        {(map) => (
          <>
            {map.points.length > 0 ? (
              <VoterMap map={map} />
            ) : (
              <Empty title="Too few votes to tell viewpoints apart">
                The map appears once enough people have <a href="/vote">voted on ten pairs</a> each.
              </Empty>
            )}
            {map.divisive.length > 0 && (
              <Section title="What divides them most">
                <PairList pairs={map.divisive} />
              </Section>
            )}
          </>
        )}
      </Answer>
    </>
  );
}
