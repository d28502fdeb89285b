import { Node } from "@proto/api";
import { clock, useQuery } from "../live";
import { Section } from "../parts/figures";
import { Answer, Heading } from "../parts/states";
import { paths } from "../router";
import { moment, number } from "../words";
import { Activities, Facts, Hash } from "./parts";

export function BlockPage({ height }: { height: bigint }) {
  return (
    <Answer to={useQuery(Node.method.getBlock, { height }, clock)} about="block">
      {({ hash, header, stateRoot, transactionIds }) => (
        <>
          <Heading title={`Block ${number(height)}`} />
          <p class="buttons">
            {height > 0n && <a href={paths.block(height - 1n)}>Previous block</a>}
            <a href={paths.block(height + 1n)}>Next block</a>
          </p>
          <Facts
            of={{
              Time: moment(header?.timeMs ?? 0n),
              Transactions: number(transactionIds.length),
              Hash: <Hash of={hash} />,
              "State root after it": <Hash of={stateRoot} />,
              "Builder's key": header && <Hash of={header.builder} />,
            }}
          />
          {height > 0n && (
            <Section title="Transactions">
              <Activities request={{ height }} />
            </Section>
          )}
        </>
      )}
    </Answer>
  );
}
