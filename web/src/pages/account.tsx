import { useState } from "preact/hooks";
import { Node } from "@proto/api";
import { Sponsor } from "@proto/sponsor";
import { addressText } from "../ids";
import { clock, useQuery } from "../live";
import { ActionButton, wallet } from "../parts/action";
import { Section } from "../parts/figures";
import { announce } from "../parts/notice";
import { Answer, Heading } from "../parts/states";
import { Rewards, useVoter, VoterFigures, Votes } from "../parts/voter";
import { paths } from "../router";
import { useStore } from "../store";
import { account, needKey, unlockedKey, type Account } from "../wallet/account";
import { PhraseDialog, RemoveDialog } from "../wallet/dialogs";
import { duration, tokens } from "../words";
import { Staking } from "./staking";

function Invitation() {
  return (
    <div class="column">
      <Heading title="Join Crosscheck">Reading needs no account. With one, you can post, link and vote.</Heading>
      <ol class="steps">
        <li>
          <b>Create an account.</b> It lives in this browser, with no name or email.
        </li>
        <li>
          <b>Vote on pairs of stories.</b> Votes are public, and each costs a tiny fee in the network's tokens.
        </li>
        <li>
          <b>Stake a few tokens.</b> Consistent voters earn more tokens, whether or not they side with the majority.
        </li>
      </ol>
      <ActionButton primary work={needKey}>
        Create or restore an account
      </ActionButton>
    </div>
  );
}

function Safekeeping({ of }: { of: Account }) {
  const [dialog, setDialog] = useState<"phrase" | "remove">();
  const close = () => setDialog(undefined);
  return (
    <Section title="Address and recovery">
      <p>
        Others can send tokens to <code class="whole">{addressText(of.address)}</code>. Everything that this address
        does is on <a href={paths.account(of.address)}>its public page</a>.
      </p>
      <p class="buttons">
        <button onClick={() => setDialog("phrase")}>Show recovery phrase</button>
        {useStore(unlockedKey) && <button onClick={() => unlockedKey.set(undefined)}>Lock</button>}
        <button onClick={() => setDialog("remove")}>Remove from this browser</button>
      </p>
      {dialog === "phrase" && <PhraseDialog of={of} close={close} />}
      {dialog === "remove" && <RemoveDialog close={close} />}
    </Section>
  );
}

function OwnAccount({ of }: { of: Account }) {
  const { address } = of;
  const holdings = useQuery(Node.method.getAccount, { address }, clock).data;
  const chain = useQuery(Node.method.getChain, {}, clock).data;
  const sponsor = useQuery(Sponsor.method.getSponsor, { address }, clock).data;
  const voter = useVoter(address, clock);
  const takeTokens = async () => {
    await (await wallet()).takeTestTokens(address);
    announce("The test tokens have arrived.");
  };
  const withdraw = async () => {
    await (await wallet()).unstake();
    announce("Your stake is on its way back.");
  };
  const { withdrawalBlocks = 0, blockIntervalMs = 0 } = chain?.parameters ?? {};
  return (
    <>
      <Heading title="Your account" />
      <Answer to={holdings ? voter : { failure: voter.failure }}>
        {(answer) => (
          <>
            <VoterFigures account={holdings?.account} voter={answer} />
            {sponsor && 2n * (holdings?.account?.balance ?? 0n) < sponsor.grant && (
              <div class="buttons">
                <ActionButton primary work={takeTokens}>
                  Get {tokens(sponsor.grant)}
                </ActionButton>
                <span class="note">This is a test network, so its tokens are free and worth nothing.</span>
              </div>
            )}
            {chain && (
              <Staking address={address} chain={chain} sponsor={sponsor} votes={holdings?.votesThisCycle ?? 0} />
            )}
            {!!holdings?.account?.stake?.amount && (
              <div class="buttons">
                <ActionButton work={withdraw}>Withdraw stake</ActionButton>
                <span class="note">It returns after about {duration(withdrawalBlocks * blockIntervalMs)}.</span>
              </div>
            )}
            <Section title="Rewards">
              <Rewards voter={answer} />
            </Section>
            <Section title="Your votes">
              <Votes address={address} voter={answer} />
            </Section>
          </>
        )}
      </Answer>
      <Safekeeping of={of} />
    </>
  );
}

export function AccountPage() {
  const own = useStore(account);
  return own ? <OwnAccount key={addressText(own.address)} of={own} /> : <Invitation />;
}
