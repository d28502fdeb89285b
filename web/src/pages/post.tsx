import { Reader } from "@proto/reader";
import { itemText, parseItem } from "../ids";
import { catchUp, useQuery } from "../live";
import { Field, Form, wallet } from "../parts/action";
import { announce } from "../parts/notice";
import { useParameter } from "../parts/paging";
import { Heading } from "../parts/states";
import { Title } from "../parts/story";
import { useTyped } from "../parts/typed";
import { navigate, paths } from "../router";

export function PostPage() {
  const evidenceFor = parseItem(useParameter("for"));
  const [url, onInput] = useTyped();
  const known = useQuery(Reader.method.findLink, url ? { url } : undefined).data?.story?.item;
  const publish = async (field: (name: string) => string) => {
    const story = { title: field("title").trim(), url: field("url").trim(), summary: field("summary").trim() };
    const { id, height } = await (await wallet()).post(story);
    await catchUp(height);
    announce("Your story is posted.");
    navigate(evidenceFor ? `${paths.link(evidenceFor)}&b=${itemText(id)}` : paths.item(id));
  };
  return (
    <div class="column">
      <Heading title="Post a story">Share an article, or state a claim that others can find evidence on.</Heading>
      <Form submit="Post story" work={publish}>
        <Field label="Headline">
          <input name="title" dir="auto" autocomplete="off" required />
        </Field>
        <Field label="Link" hint="Leave it empty for a claim with no article.">
          <input name="url" inputMode="url" autocomplete="off" autocapitalize="none" onInput={onInput} />
        </Field>
        <div role="status">
          {known && (
            <p class="card">
              This link is here already, as <Title item={known} />. If you post it again, the two will share their
              evidence.
            </p>
          )}
        </div>
        <Field label="Summary" hint="Optional: a sentence or two.">
          <textarea name="summary" dir="auto" rows={4} />
        </Field>
        <p class="note">A post is public, and cannot be edited or taken back.</p>
      </Form>
    </div>
  );
}
