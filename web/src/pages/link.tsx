import { Reader } from "@proto/reader";
import { itemText, parseItem, sameBytes } from "../ids";
import { useQuery } from "../live";
import { Field } from "../parts/action";
import { Ballot } from "../parts/ballot";
import { useParameter } from "../parts/paging";
import { Answer, Heading } from "../parts/states";
import { StoryCard } from "../parts/story";
import { useTyped } from "../parts/typed";
import { navigate, paths, withParameters } from "../router";

const choices = 6;

interface SlotProps {
  parameter: "a" | "b";
  label: string;
  chosen?: Uint8Array;
  other?: Uint8Array;
}

function Picker({ parameter, label, other }: SlotProps) {
  const [query, onInput] = useTyped();
  const found = useQuery(Reader.method.searchStories, query ? { query, limit: choices } : undefined);
  const newest = useQuery(Reader.method.listStories, query ? undefined : { limit: choices });
  const items = (query ? found : newest).data?.stories
    .flatMap(({ item }) => item ?? [])
    .filter(({ id }) => !other || !sameBytes(id, other));
  return (
    <div class="card picker">
      <Field label={label}>
        <input type="search" placeholder="Search by words or link" onInput={onInput} />
      </Field>
      <ul>
        {items?.map(({ id, title, domain }) => (
          <li key={itemText(id)}>
            <a href={withParameters({ [parameter]: itemText(id) })}>
              <bdi>{title}</bdi> <small>{domain}</small>
            </a>
          </li>
        ))}
      </ul>
      <p class="note">
        {items?.length === 0 ? "No story to choose. " : "Not here? "}
        <a href={other ? `/post?for=${itemText(other)}` : "/post"}>Post a new one</a>
      </p>
    </div>
  );
}

function Slot(slot: SlotProps) {
  const story = useQuery(Reader.method.getStory, slot.chosen && { item: slot.chosen, limit: 1 });
  if (!slot.chosen) return <Picker {...slot} />;
  return (
    <Answer to={story}>
      {({ item }) => (
        <StoryCard item={item}>
          <a href={withParameters({ [slot.parameter]: "" })}>Choose another</a>
        </StoryCard>
      )}
    </Answer>
  );
}

export function LinkPage() {
  const a = parseItem(useParameter("a"));
  const b = parseItem(useParameter("b"));
  return (
    <div class="narrow">
      <Heading title="Link two stories">
        Choose two stories and say how they bear on each other. Each then appears as evidence beside the other.
      </Heading>
      <div class="two">
        <Slot key={`a${a ? itemText(a) : ""}`} parameter="a" label="First story" chosen={a} other={b} />
        <Slot key={`b${b ? itemText(b) : ""}`} parameter="b" label="Second story" chosen={b} other={a} />
      </div>
      {a && b && <Ballot a={a} b={b} large voted={() => navigate(paths.item(a))} />}
    </div>
  );
}
