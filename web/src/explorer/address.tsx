import { Node } from "@proto/api";
import { addressText } from "../ids";
import { clock, useQuery } from "../live";
import { Section } from "../parts/figures";
import { Answer, Heading } from "../parts/states";
import { Rewards, useVoter, VoterFigures, Votes } from "../parts/voter";
import { spelledOut, tokens } from "../words";
import { Activities, Facts } from "./parts";

const bondedRoles = ["producer", "solver", "validator", "attester"] as const;

export function AddressPage({ address }: { address: Uint8Array }) {
  const account = useQuery(Node.method.getAccount, { address }, clock).data?.account;
  const bonds = bondedRoles.flatMap((role): [string, string][] => {
    const amount = account?.[role]?.amount;
    return amount ? [[`${spelledOut(role)}'s bond`, tokens(amount)]] : [];
  });
  return (
    <>
      <Heading title="Public account">
        <code class="whole">{addressText(address)}</code>
      </Heading>
      <Answer to={useVoter(address, clock)}>
        {(voter) => (
          <>
            <VoterFigures account={account} voter={voter} />
            {bonds.length > 0 && <Facts of={Object.fromEntries(bonds)} />}
            <Section title="Rewards">
              <Rewards voter={voter} />
            </Section>
            <Section title="Transactions">
              <Activities request={{ account: address, limit: 10 }} />
            </Section>
            <Section title="Votes">
              <Votes address={address} voter={voter} />
            </Section>
          </>
        )}
      </Answer>
    </>
  );
}
