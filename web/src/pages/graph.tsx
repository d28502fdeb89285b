import { useState } from "preact/hooks";
import { Reader, Verdict, type GetGraphResponse } from "@proto/reader";
import { Picture } from "../graph/picture";
import { itemText } from "../ids";
import { useQuery } from "../live";
import { VerdictMark, verdicts, votesIn } from "../parts/assessment";
import { Answer, Empty, Heading } from "../parts/states";
import { Byline, Title } from "../parts/story";
import { paths } from "../router";
import { counted } from "../words";

const phoneWidth = 640;
const legend = [Verdict.SUPPORTS, Verdict.OPPOSES, Verdict.CONTESTED, Verdict.NEUTRAL, Verdict.TOO_FEW_VOTES];

function Graph({ graph: { nodes, edges, truncated }, centre }: { graph: GetGraphResponse; centre?: Uint8Array }) {
  const [chosenKey, choose] = useState("");
  const items = nodes.flatMap(({ story }) => story?.item ?? []);
  const vertices = items.map(({ id, title }) => ({ key: itemText(id), title }));
  const degrees = items.map(
    (_, index) => edges.filter(({ source, target }) => source === index || target === index).length,
  );
  const found = vertices.findIndex(({ key }) => key === chosenKey);
  const chosen = found >= 0 ? found : centre ? 0 : degrees.indexOf(Math.max(...degrees));
  const item = items[chosen];
  if (!item || edges.length === 0) {
    return (
      <Empty title="No links to draw yet">
        The graph grows as people <a href={item ? paths.link(item.id) : "/link"}>link stories</a>.
      </Empty>
    );
  }
  return (
    <div class="with-aside">
      <div>
        <Picture vertices={vertices} edges={edges} chosen={chosen} choose={choose} />
        <ul class="legend">
          {legend.map((verdict) => (
            <li key={verdict}>
              <svg viewBox="0 0 32 8" aria-hidden="true">
                <line class={`edge near ${verdicts[verdict].kind}`} x2={32} y1={4} y2={4} />
              </svg>
              {verdicts[verdict].name}
            </li>
          ))}
        </ul>
        {truncated && <p class="note">Only the most voted links are drawn. Centre on a story to see more around it.</p>}
      </div>
      <aside class="chosen" aria-label="The chosen story">
        <h2 aria-live="polite">
          <Title item={item} />
        </h2>
        <Byline item={item}>
          <a href={paths.graph(item.id)}>Centre on this story</a>
        </Byline>
        <ul>
          {edges.map(({ source, target, itemA, itemB, verdict, tally }) => {
            const other = source === chosen ? items[target] : target === chosen ? items[source] : undefined;
            return (
              other && (
                <li key={itemText(other.id)}>
                  <p class="byline">
                    <VerdictMark verdict={verdict} />
                    <a href={paths.pair(itemA, itemB)}>{counted(votesIn(tally), "vote")}</a>
                  </p>
                  <Title item={other} />
                </li>
              )
            );
          })}
        </ul>
      </aside>
    </div>
  );
}

export function GraphPage({ centre }: { centre?: Uint8Array }) {
  const [limit] = useState(centre || innerWidth < phoneWidth ? 60 : 120);
  return (
    <Answer to={useQuery(Reader.method.getGraph, { item: centre, limit })} about="story">
      {(graph) => (
        <>
          <Heading title="How the stories connect">
            Each dot is a story. Choose one to see what it is linked to.
          </Heading>
          <Graph graph={graph} centre={centre} />
        </>
      )}
    </Answer>
  );
}
