import { useState } from "preact/hooks";
import { addressText } from "../ids";
import { Field, Form } from "../parts/action";
import { Dialog } from "../parts/dialog";
import { account, forgetAccount, saveAccount, type Account } from "./account";
import { generatePhrase, keyFromPhrase, tidyPhrase, type Key } from "./keys";
import { seal, unseal } from "./seal";

interface KeyProps {
  answer: (key?: Key) => void;
}

function Words({ phrase }: { phrase: string }) {
  return (
    <ol class="phrase" aria-label="Recovery phrase" translate={false}>
      {phrase.split(" ").map((word, index) => (
        <li key={index}>{word}</li>
      ))}
    </ol>
  );
}

function Password({ of }: { of: Account }) {
  return (
    <>
      <input hidden autocomplete="username" value={addressText(of.address)} />
      <Field label="Password">
        <input name="password" type="password" autocomplete="current-password" required autofocus />
      </Field>
    </>
  );
}

function Welcome({ answer }: KeyProps) {
  const [fresh] = useState(generatePhrase);
  const [restoring, setRestoring] = useState(false);
  const keep = async (field: (name: string) => string) => {
    const phrase = restoring ? tidyPhrase(field("phrase")) : fresh;
    const key = keyFromPhrase(phrase);
    saveAccount(key.address, await seal(phrase, field("password")));
    answer(key);
  };
  return (
    <Dialog title={restoring ? "Restore your account" : "Create your account"} close={() => answer()}>
      <Form submit={restoring ? "Restore account" : "Create account"} work={keep}>
        {restoring ? (
          <Field label="Recovery phrase" hint="From another browser, or from the command line.">
            {/* A spelling checker may send what it reads to its maker. */}
            <textarea name="phrase" rows={4} autocomplete="off" autocapitalize="none" spellcheck={false} required />
          </Field>
        ) : (
          <>
            <p>
              No name or email is needed. These 24 words <em>are</em> your account: anyone who has them can use it, and
              nobody can recover them for you.
            </p>
            <Words phrase={fresh} />
            <label class="check">
              <input type="checkbox" required /> I have written the words down
            </label>
          </>
        )}
        <Field label="Choose a password" hint="At least 10 characters. It locks the account in this browser.">
          <input name="password" type="password" autocomplete="new-password" minLength={10} required />
        </Field>
      </Form>
      <button class="plain" onClick={() => setRestoring(!restoring)}>
        {restoring ? "Create a new account instead" : "I already have a recovery phrase"}
      </button>
    </Dialog>
  );
}

export function KeyDialog({ answer }: KeyProps) {
  // Read once, so that the dialog does not turn into another as the account is saved.
  const [known] = useState(account.value);
  if (!isSecureContext) {
    return (
      <Dialog title="This connection is not secure" close={() => answer()}>
        <p>
          Anyone between you and this server could change the page and take your account. You can read here, but to post
          or vote, open the site over https, or on your own computer.
        </p>
      </Dialog>
    );
  }
  if (!known) return <Welcome answer={answer} />;
  const unlock = async (field: (name: string) => string) => {
    answer(keyFromPhrase(await unseal(known.seal, field("password"))));
  };
  return (
    <Dialog title="Unlock your account" close={() => answer()}>
      <Form submit="Unlock" work={unlock}>
        <Password of={known} />
      </Form>
      <p class="note">
        It stays unlocked until you close or reload this tab. If you have lost the password, remove the account on its
        page, and restore it from your 24 words.
      </p>
    </Dialog>
  );
}

export function PhraseDialog({ of, close }: { of: Account; close: () => void }) {
  const [phrase, setPhrase] = useState("");
  return (
    <Dialog title="Your recovery phrase" close={close}>
      <p>Anyone who sees these words can use your account.</p>
      {phrase ? (
        <Words phrase={phrase} />
      ) : (
        <Form submit="Show the words" work={async (field) => setPhrase(await unseal(of.seal, field("password")))}>
          <Password of={of} />
        </Form>
      )}
    </Dialog>
  );
}

export function RemoveDialog({ close }: { close: () => void }) {
  const remove = () => {
    close();
    forgetAccount();
    return Promise.resolve();
  };
  return (
    <Dialog title="Remove the account from this browser" close={close}>
      <Form submit="Remove account" work={remove}>
        <p>Its votes and tokens stay on the network, and only its recovery phrase can bring them back to you.</p>
        <label class="check">
          <input type="checkbox" required /> I have the phrase, or no longer want the account
        </label>
      </Form>
    </Dialog>
  );
}
