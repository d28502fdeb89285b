import { create, fromJson, toJsonString } from "@bufbuild/protobuf";
import type { DescMessage, DescMethodUnary, JsonValue, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code } from "@proto/error";
import { Problem } from "./problem";

/** Longer than any wait that the reader asks of the node. */
export const patienceMs = 30_000;

export function encodeRequest<Input extends DescMessage>(input: Input, request: MessageInitShape<Input>): string {
  return toJsonString(input, create(input, request));
}

/** Calls the node that served the page. Every failure is a Problem. */
export async function call<Input extends DescMessage, Output extends DescMessage>(
  method: DescMethodUnary<Input, Output>,
  request: MessageInitShape<Input>,
  signal = AbortSignal.timeout(patienceMs),
): Promise<MessageShape<Output>> {
  const body = encodeRequest(method.input, request);
  let response: Response;
  let answer: JsonValue;
  try {
    response = await fetch(`/${method.parent.typeName}/${method.name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body,
      signal,
    });
    answer = (await response.json()) as JsonValue;
  } catch {
    throw new Problem("The server cannot be reached. Check your connection.", Code.UNAVAILABLE);
  }
  if (response.ok) return fromJson(method.output, answer, { ignoreUnknownFields: true });
  const { message } = answer as { message?: string };
  throw new Problem(
    message ?? response.statusText,
    Number(response.headers.get("crosscheck-code") ?? Code.UNAVAILABLE),
  );
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
