import { Reader } from "@proto/reader";
import { useQuery } from "../live";
import { More, useParameter } from "../parts/paging";
import { Answer, Empty, Heading } from "../parts/states";
import { StoryList } from "../parts/story";
import { shortened } from "../words";

function Results({ query, cursor }: { query: string; cursor?: string }) {
  return (
    <Answer to={useQuery(Reader.method.searchStories, { query, cursor })}>
      {({ stories, nextCursor }) =>
        stories.length === 0 && !cursor ? (
          <Empty title="No story matches">
            Try fewer words, or <a href="/post">post the story</a> yourself.
          </Empty>
        ) : (
          <>
            <StoryList stories={stories} />
            <More cursor={nextCursor}>{(next) => <Results query={query} cursor={next} />}</More>
          </>
        )
      }
    </Answer>
  );
}

export function SearchPage() {
  const query = useParameter("q").trim();
  if (query === "") return <Heading title="Search">Type some words, a link or a site's name in the box above.</Heading>;
  return (
    <div class="narrow">
      <Heading title={`Results for “${shortened(query, 80)}”`} />
      <Results key={query} query={query} />
    </div>
  );
}
