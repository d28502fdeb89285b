import { render } from "preact";
import { App } from "./app";
import { followChanges } from "./live";
import { followLinks } from "./router";

followLinks();
render(<App />, document.body);
void followChanges();
