import { isReflectList, isReflectMessage, reflect, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import type { DescField } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { Code } from "@proto/error";
import { Reader } from "@proto/reader";
import { MessageSchema } from "@proto/transaction";
import { hashText, itemText } from "../ids";
import { useQuery } from "../live";
import { Section } from "../parts/figures";
import { More } from "../parts/paging";
import { Answer, Heading } from "../parts/states";
import { paths } from "../router";
import { moment, number, shortened, spelledOut, tokens } from "../words";
import { Address, BlockLink, Facts, Hash, named, Payments } from "./parts";

const entriesPerPage = 20;
const addressFields = ["recipient", "account", "attester"];
const amountFields = ["amount", "target", "max_price"];

/** A ballot can hold hundreds of votes. */
function Entries({ values, show }: { values: unknown[]; show: (value: unknown) => ComponentChildren }) {
  return (
    <>
      {values.slice(0, entriesPerPage).map((value, index) => (
        <div key={index} class="entry">
          {show(value)}
        </div>
      ))}
      <More cursor={values.length > entriesPerPage ? "more" : ""}>
        {() => <Entries values={values.slice(entriesPerPage)} show={show} />}
      </More>
    </>
  );
}

function shown(field: DescField, value: unknown): ComponentChildren {
  if (isReflectList(value)) return <Entries values={[...value]} show={(entry) => shown(field, entry)} />;
  if (isReflectMessage(value)) return <Fields of={value} />;
  if (value instanceof Uint8Array) {
    if (addressFields.includes(field.name)) return <Address of={value} />;
    const isItem = field.name.startsWith("item");
    const text = <code class="whole">{isItem ? itemText(value) : shortened(hashText(value), 129)}</code>;
    return isItem ? <a href={paths.item(value)}>{text}</a> : text;
  }
  if (typeof value === "bigint") return amountFields.includes(field.name) ? tokens(value) : number(value);
  return field.enum ? spelledOut(field.enum.value[value as number]?.localName ?? "unknown") : String(value);
}

/** Goes by the descriptors, so that a new kind of message needs nothing here. */
function Fields({ of }: { of: ReflectMessage }) {
  const fields = of.fields.filter((field) => of.isSet(field) || (field.fieldKind !== "message" && !field.oneof));
  return (
    <Facts of={Object.fromEntries(fields.map((field) => [spelledOut(field.name), shown(field, of.get(field))]))} />
  );
}

export function TransactionPage({ id }: { id: Uint8Array }) {
  return (
    <Answer to={useQuery(Reader.method.getActivity, { transaction: id })} about="transaction">
      {({ activity, body, receipt }) =>
        activity && (
          <>
            <Heading title="Transaction" />
            <Facts
              of={{
                Id: <Hash of={id} />,
                Outcome:
                  activity.code === Code.OK ? "Succeeded" : `${named(Code, activity.code)}: ${receipt?.detail ?? ""}`,
                Block: <BlockLink height={activity.height} />,
                Time: moment(activity.timeMs),
                Sender: <Address of={activity.sender} />,
                Fee: tokens(activity.fee),
              }}
            />
            <Section title="Messages">
              <Entries
                values={body?.messages.map((message) => reflect(MessageSchema, message)) ?? []}
                show={(message) => isReflectMessage(message) && <Fields of={message} />}
              />
            </Section>
            {activity.payments.length > 0 && (
              <Section title="Payments">
                <Payments of={activity.payments} />
              </Section>
            )}
          </>
        )
      }
    </Answer>
  );
}
