import { Node } from "@proto/api";
import { Code } from "@proto/error";
import { Sponsor } from "@proto/sponsor";
import type { Transaction } from "@proto/transaction";
import { call, pause } from "../api";
import { hasCode, mayPass, Problem } from "../problem";
import type { Key } from "./keys";
import { signTransaction, type Draft } from "./protocol";

const finalityWaitMs = 10_000;
const patienceMs = 60_000;

/** Repeats what is safe to repeat, until it succeeds or fails for good. */
export async function persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (failure) {
      if (!mayPass(failure)) throw failure;
      if (Date.now() > deadline) {
        throw new Problem("The network has not confirmed this yet, and still may. Check before you repeat it.");
      }
      await pause(500);
    }
  }
}

/** Returns the height at which the transaction became final. */
function deliver(transaction: Transaction, documents: Uint8Array[] = []): Promise<bigint> {
  return persist(async () => {
    const request = { transactions: [transaction], documents, waitMs: finalityWaitMs };
    const [submission] = (await call(Node.method.submit, request)).submissions;
    if (submission?.receipt?.code === Code.OK) return submission.height;
    const failure = submission?.receipt ?? submission?.refusal;
    throw failure ? new Problem(failure.detail, failure.code) : new Problem("not final yet", Code.TIMED_OUT);
  });
}

export async function takeTestTokens(address: Uint8Array): Promise<void> {
  const { transaction } = await call(Sponsor.method.requestTokens, { address });
  if (!transaction) throw new Problem("The server sent no tokens. Try again.");
  await deliver(transaction);
}

/** Signs, and waits until the transaction is final. An account that cannot pay first asks the faucet, if there is one. */
export async function send(key: Key, drafts: Draft[], documents?: Uint8Array[]): Promise<bigint> {
  const attempt = async () => {
    const { chainId, height, parameters } = await call(Node.method.getChain, {});
    if (!parameters) throw new Problem("The server did not give the network's fees. Try again.");
    const [nonce = 0n] = crypto.getRandomValues(new BigUint64Array(1));
    const expiryHeight = height + BigInt(Math.ceil(0.9 * parameters.transactionLifetime));
    return deliver(signTransaction(key, { chainId, fees: parameters, nonce, expiryHeight }, drafts), documents);
  };
  try {
    return await attempt();
  } catch (failure) {
    if (!hasCode(failure, Code.UNFUNDED)) throw failure;
    if ((await call(Sponsor.method.getSponsor, {})).grant === 0n) {
      throw new Problem("Your account has too few tokens for the fee. Have some sent to the address on its page.");
    }
    await takeTestTokens(key.address);
    return attempt();
  }
}
