import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { Code } from "@proto/error";
import { Reader, type Activity, type ListActivityRequestSchema } from "@proto/reader";
import { Reason, type Payment } from "@proto/receipt";
import { Role } from "@proto/transaction";
import { addressText, hashText } from "../ids";
import { clock, useQuery } from "../live";
import { Table } from "../parts/figures";
import { More } from "../parts/paging";
import { Answer } from "../parts/states";
import { paths } from "../router";
import { amount, counted, number, shortened, spelledOut, tokens } from "../words";

/** The name of an enum's value, in words. A newer node may send a value that this page does not know. */
export function named(values: Record<number, string>, value: number): string {
  return spelledOut(values[value] ?? `number ${value}`);
}

export function Hash({ of }: { of: Uint8Array }) {
  return of.length > 0 ? <code class="whole">{hashText(of)}</code> : <>–</>;
}

export function Address({ of }: { of: Uint8Array }) {
  if (of.length !== 32) return <Hash of={of} />;
  return (
    <a href={paths.account(of)}>
      <code>{shortened(addressText(of), 13)}</code>
    </a>
  );
}

export function BlockLink({ height }: { height: bigint }) {
  return <a href={paths.block(height)}>{number(height)}</a>;
}

export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Payments({ of }: { of: Payment[] }) {
  const rows = of.map(({ account, role, reason, paid, lost }) => [
    <Address of={account} />,
    named(Role, role),
    named(Reason, reason),
    lost > 0n ? `Lost ${tokens(lost)}` : `Paid ${tokens(paid)}`,
  ]);
  return <Table name="Payments" columns={["Account", "Role", "Reason", "Outcome"]} rows={rows} none="No payments." />;
}

function gist({ kinds, votes, items, amount: sent, payments, code }: Activity): string {
  const sum = (side: "paid" | "lost") => payments.reduce((total, payment) => total + payment[side], 0n);
  const details = [
    votes > 0 && counted(votes, "vote"),
    items > 0 && counted(items, "item"),
    sent > 0n && tokens(sent),
    sum("paid") > 0n && `${tokens(sum("paid"))} paid`,
    sum("lost") > 0n && `${tokens(sum("lost"))} lost`,
    code !== Code.OK && `failed: ${named(Code, code).toLowerCase()}`,
  ];
  return [kinds.map(spelledOut).join(", ") || "Settlement", ...details.filter((detail) => detail !== false)].join(
    " · ",
  );
}

export function Activities({ request }: { request: MessageInitShape<typeof ListActivityRequestSchema> }) {
  return (
    <Answer to={useQuery(Reader.method.listActivity, request, clock)}>
      {({ entries, nextCursor }) => (
        <>
          <Table
            name="Transactions"
            columns={["Transaction", "Block", "Sender", "What it did", "Fee"]}
            none="No transactions."
            rows={entries.map((entry) => [
              entry.transaction.length > 0 ? (
                <a href={paths.transaction(entry.transaction)}>
                  <code>{shortened(hashText(entry.transaction), 11)}</code>
                </a>
              ) : (
                "–"
              ),
              <BlockLink height={entry.height} />,
              <Address of={entry.sender} />,
              gist(entry),
              amount(entry.fee),
            ])}
          />
          <More cursor={nextCursor}>{(cursor) => <Activities request={{ ...request, cursor }} />}</More>
        </>
      )}
    </Answer>
  );
}
