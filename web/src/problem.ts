import { Code } from "@proto/error";

/** A failure whose message is fit to show. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly code: Code = Code.MALFORMED,
  ) {
    super(message);
  }
}

export function hasCode(failure: unknown, ...codes: Code[]): boolean {
  return failure instanceof Problem && codes.includes(failure.code);
}

/** Whether the same request may succeed later. */
export function mayPass(failure: unknown): boolean {
  return hasCode(failure, Code.BUSY, Code.UNAVAILABLE, Code.TIMED_OUT);
}

/** The node's lines begin in lower case and have no full stop. */
export function sentenceOf(failure: unknown): string {
  const text = failure instanceof Problem ? failure.message : `Something went wrong (${String(failure)})`;
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}
