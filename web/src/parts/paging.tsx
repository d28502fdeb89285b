import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { place, withParameters } from "../router";
import { useStore } from "../store";

export function useParameter(name: string): string {
  return useStore(place).searchParams.get(name) ?? "";
}

/** A button that gives way to the next page, if there is one. */
export function More({ cursor, children }: { cursor: string; children: (cursor: string) => ComponentChildren }) {
  const [open, setOpen] = useState(false);
  if (cursor === "") return null;
  if (open) return <>{children(cursor)}</>;
  return (
    <button class="more" onClick={() => setOpen(true)}>
      Show more
    </button>
  );
}

/** Links that set one parameter of the address, so that each choice can be shared. */
export function Tabs({ label, parameter, tabs }: { label: string; parameter: string; tabs: Record<string, string> }) {
  const chosen = useParameter(parameter);
  return (
    <nav class={`tabs ${parameter}`} aria-label={label}>
      {Object.entries(tabs).map(([value, name]) => (
        <a key={value} href={withParameters({ [parameter]: value })} aria-current={value === chosen}>
          {name}
        </a>
      ))}
    </nav>
  );
}
