import { Node } from "@proto/api";
import type { GetChainResponse } from "@proto/query";
import { Reader } from "@proto/reader";
import { Stage } from "@proto/state";
import { hashText, parseAddress, parseHash, parseItem, unitsPerToken } from "../ids";
import { clock, useQuery } from "../live";
import { Field, Form } from "../parts/action";
import { Figure, Section, Table } from "../parts/figures";
import { More } from "../parts/paging";
import { Answer, Heading } from "../parts/states";
import { Problem } from "../problem";
import { navigate, paths } from "../router";
import { counted, moment, number, shortened } from "../words";
import { Activities, BlockLink, named } from "./parts";

const rowsPerPage = 8;

function lookUp(text: string): Promise<void> {
  const digits = text.replaceAll(",", "");
  const section = parseAddress(text)
    ? "account"
    : parseItem(text)
      ? "item"
      : parseHash(text)
        ? "transaction"
        : undefined;
  if (section) navigate(`/${section}/${text}`);
  else if (/^\d+$/.test(digits)) navigate(`/block/${digits}`);
  else return Promise.reject(new Problem("That is no block height, transaction id, item id or address."));
  return Promise.resolve();
}

function Blocks({ cursor }: { cursor?: string }) {
  return (
    <Answer to={useQuery(Reader.method.listRecentBlocks, { limit: rowsPerPage, cursor }, clock)}>
      {({ blocks, nextCursor }) => (
        <>
          <Table
            name="Blocks"
            columns={["Height", "Time", "Transactions", "Hash", "Builder's key"]}
            none="No blocks yet."
            rows={blocks.map(({ height, timeMs, transactions, hash, builder }) => [
              <BlockLink height={height} />,
              moment(timeMs),
              number(transactions),
              ...[hash, builder].map((bytes) => <code>{shortened(hashText(bytes), 11)}</code>),
            ])}
          />
          <More cursor={nextCursor}>{(next) => <Blocks cursor={next} />}</More>
        </>
      )}
    </Answer>
  );
}

function Cycles({ chain: { cycles, votingCycle } }: { chain: GetChainResponse }) {
  const ended = Array.from({ length: rowsPerPage }, (_, back) => votingCycle - BigInt(back + 1)).filter(
    (past) => past > 0n && !cycles.some((cycle) => cycle.number === past),
  );
  const link = (cycle: bigint) => <a href={paths.cycle(cycle)}>Cycle {number(cycle)}</a>;
  return (
    <>
      <Table
        name="Running cycles"
        columns={["Cycle", "Stage", "Until block", "Staked voters", "Bids", "Disputes"]}
        none="No cycle is running."
        rows={[...cycles]
          .reverse()
          .map((cycle) => [
            link(cycle.number),
            named(Stage, cycle.stage),
            ...[cycle.deadline, cycle.rows, cycle.bids, cycle.disputes].map(number),
          ])}
      />
      {ended.length > 0 && (
        <p class="buttons">
          <span class="note">Ended:</span>
          {ended.map(link)}
        </p>
      )}
    </>
  );
}

export function ExplorerPage() {
  const index = useQuery(Reader.method.getIndexStatus, {}).data;
  return (
    <>
      <Heading title="Explorer">
        Every post, vote and payment is recorded on a public blockchain that no one party controls. This is that record.
      </Heading>
      <div class="inline">
        <Form submit="Look up" work={(field) => lookUp(field("text").trim())}>
          <Field label="Block height, transaction id or address">
            <input name="text" autocomplete="off" required />
          </Field>
        </Form>
      </div>
      <Answer to={useQuery(Node.method.getChain, {}, clock)}>
        {(chain) => {
          const { genesis = 0n, minted = 0n, burnt = 0n } = chain.supply ?? {};
          return (
            <>
              <dl class="figures">
                <Figure name="Height" note={`${chain.chainId}, ${counted(chain.producers.length, "producer")}`}>
                  {number(chain.height)}
                </Figure>
                <Figure name="Items" note={counted(index?.relations ?? 0, "relation")}>
                  {number(index?.items ?? 0)}
                </Figure>
                <Figure name="Votes" note={counted(index?.voters ?? 0, "voter")}>
                  {number(index?.votes ?? 0)}
                </Figure>
                <Figure name="Supply" note={`${number(minted / unitsPerToken)} tokens minted`}>
                  {number((genesis + minted - burnt) / unitsPerToken)}
                </Figure>
              </dl>
              <Section title="Cycles">
                <Cycles chain={chain} />
              </Section>
            </>
          );
        }}
      </Answer>
      <Section title="Latest transactions">
        <Activities request={{ limit: rowsPerPage }} />
      </Section>
      <Section title="Latest blocks">
        <Blocks />
      </Section>
    </>
  );
}
