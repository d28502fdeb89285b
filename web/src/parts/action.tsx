import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Problem, sentenceOf } from "../problem";
import { Cancelled } from "../wallet/account";

export interface Action {
  busy: boolean;
  failure: string;
  /** Does nothing while earlier work is running. */
  run: (work: () => Promise<unknown>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState({ busy: false, failure: "" });
  const run = (work: () => Promise<unknown>) => {
    if (state.busy) return;
    setState({ busy: true, failure: "" });
    work().then(
      () => setState({ busy: false, failure: "" }),
      (failure: unknown) => setState({ busy: false, failure: failure instanceof Cancelled ? "" : sentenceOf(failure) }),
    );
  };
  return { ...state, run };
}

/** Loads a part of the site on demand. */
export function loaded<Module>(module: Promise<Module>): Promise<Module> {
  return module.catch(() => {
    throw new Problem("Part of the site could not be loaded. Check your connection, and reload the page.");
  });
}

export const wallet = () => loaded(import("../wallet/actions"));

export function Failure({ action }: { action: Action }) {
  return action.failure ? (
    <p class="failure" role="alert">
      {action.failure}
    </p>
  ) : null;
}

/** A busy button is not `disabled`, which would throw the keyboard's focus back to the top of the page. */
export function ActionButton(props: { work: () => Promise<unknown>; primary?: boolean; children: ComponentChildren }) {
  const action = useAction();
  return (
    <>
      <button class={props.primary ? "primary" : ""} aria-busy={action.busy} onClick={() => action.run(props.work)}>
        {props.children}
      </button>
      <Failure action={action} />
    </>
  );
}

interface FormProps {
  submit: string;
  /** Is given a way to read each field by name. */
  work: (field: (name: string) => string) => Promise<unknown>;
  children: ComponentChildren;
}

export function Form({ submit, work, children }: FormProps) {
  const action = useAction();
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    action.run(() => work((name) => fields.get(name) as string));
  };
  return (
    <form class="form" onSubmit={onSubmit}>
      {children}
      <Failure action={action} />
      <button class="primary" aria-busy={action.busy}>
        {submit}
      </button>
    </form>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <b>{label}</b>
      {hint && <small>{hint}</small>}
      {children}
    </label>
  );
}
