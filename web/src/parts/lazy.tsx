import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { loaded } from "./action";
import { Failed, Loading } from "./states";

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  let Loaded: FunctionComponent<Props> | undefined;
  return (props) => {
    const [state, setState] = useState<{ failure?: unknown }>({});
    useEffect(() => {
      if (Loaded) return;
      loaded(load()).then(
        (component) => {
          Loaded = component;
          setState({});
        },
        (failure: unknown) => setState({ failure }),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    return state.failure ? <Failed failure={state.failure} /> : <Loading />;
  };
}
