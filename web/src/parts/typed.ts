import { useEffect, useState } from "preact/hooks";

const settleMs = 200;

/** A field's text once the typing has paused, and the field's input handler. */
export function useTyped(): [string, (event: Event) => void] {
  const [typed, setTyped] = useState("");
  const [settled, setSettled] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), settleMs);
    return () => clearTimeout(timer);
  }, [typed]);
  return [settled, (event) => setTyped((event.currentTarget as HTMLInputElement).value.trim())];
}
