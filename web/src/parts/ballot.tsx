import { useState } from "preact/hooks";
import type { Stance } from "@proto/reader";
import { catchUp } from "../live";
import { Failure, useAction, wallet } from "./action";
import { stances } from "./assessment";
import { Icon } from "./icon";
import { announce } from "./notice";

const meanings = {
  supports: "If one is true, the other is more likely",
  neutral: "Related, but neither settles the other",
  opposes: "If one is true, the other is less likely",
};

interface BallotProps {
  a: Uint8Array;
  b: Uint8Array;
  own?: Stance;
  /** With the question and what each answer means. */
  large?: boolean;
  voted?: () => void;
}

export function Ballot({ a, b, own, large, voted }: BallotProps) {
  const action = useAction();
  const [chosen, setChosen] = useState<Stance>();
  const cast = ({ stance, value, name }: (typeof stances)[number]) =>
    action.run(async () => {
      setChosen(stance);
      await catchUp(await (await wallet()).vote(a, b, value));
      announce(`Your vote is recorded: ${name.toLowerCase()}.`);
      voted?.();
    });
  return (
    <fieldset class={large ? "ballot large" : "ballot"}>
      <legend class={large ? "" : "unseen"}>{large ? "How does one story bear on the other?" : "Your vote"}</legend>
      <div>
        {stances.map((choice) => (
          <button
            key={choice.kind}
            class={choice.kind}
            aria-pressed={own === choice.stance}
            aria-busy={action.busy && chosen === choice.stance}
            onClick={() => cast(choice)}
          >
            <span class="mark">
              <Icon name={choice.kind} />
              {choice.name}
            </span>
            {large && <small>{meanings[choice.kind]}</small>}
          </button>
        ))}
      </div>
      <Failure action={action} />
    </fieldset>
  );
}
