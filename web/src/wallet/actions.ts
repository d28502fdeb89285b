// All that a reader can do with a key. Pages load this on demand, since reading needs no cryptography.
import { Node } from "@proto/api";
import { Credibility } from "@proto/credibility";
import { Code } from "@proto/error";
import { Sponsor } from "@proto/sponsor";
import { Stage } from "@proto/state";
import { Role, type RevealStake } from "@proto/transaction";
import { call } from "../api";
import { hashText } from "../ids";
import { hasCode, Problem } from "../problem";
import { tokens } from "../words";
import { needKey } from "./account";
import { encodeDocument, itemId, recoverOpening, stakeCommitment, stakeOpening, type Document } from "./protocol";
import { nextList } from "./score_list";
import { persist, send } from "./sending";

export { takeTestTokens } from "./sending";

export async function post(document: Document): Promise<{ id: Uint8Array; height: bigint }> {
  const bytes = encodeDocument(document);
  const id = itemId(bytes);
  return { id, height: await send(await needKey(), [{ kind: { case: "postItem", value: { item: id } } }], [bytes]) };
}

export async function vote(itemA: Uint8Array, itemB: Uint8Array, value: number): Promise<bigint> {
  return send(await needKey(), [{ kind: { case: "ballot", value: { votes: [{ itemA, itemB, value }] } } }]);
}

async function handOver(opening: RevealStake): Promise<void> {
  await persist(() => call(Sponsor.method.holdOpening, { opening }));
}

export async function stake(amount: bigint): Promise<void> {
  const key = await needKey();
  const { account } = await call(Node.method.getAccount, { address: key.address });
  // The chain checks this only at the reveal, when it would be too late to choose a smaller stake.
  const means = (account?.balance ?? 0n) + (account?.stake?.amount ?? 0n);
  if (means <= amount) throw new Problem(`You have ${tokens(means)}, too few for that stake and its fee.`);
  const { chainId, votingCycle: cycle } = await call(Node.method.getChain, {});
  const opening = stakeOpening(key, chainId, cycle, amount);
  await send(key, [{ kind: { case: "commitStake", value: { cycle, commitment: stakeCommitment(chainId, opening) } } }]);
  const { takesOpenings, heldCycles } = await call(Sponsor.method.getSponsor, { address: key.address });
  // An opening that the node holds from an earlier stake in this cycle no longer fits, and must be replaced.
  if (takesOpenings || heldCycles.includes(cycle)) await handOver(opening);
}

/** For a stake whose opening the node does not hold: reveals it if the time has come, and else hands it over. */
export async function confirmStake(cycle: bigint): Promise<void> {
  const key = await needKey();
  const { chainId, cycles } = await call(Node.method.getChain, {});
  const { participant } = await call(Node.method.getParticipant, { cycle, address: key.address });
  const opening = recoverOpening(key, chainId, cycle, participant?.commitment ?? new Uint8Array());
  if (cycles.find(({ number }) => number === cycle)?.stage === Stage.VOTING) await handOver(opening);
  else await send(key, [{ kind: { case: "revealStake", value: opening } }]);
}

export async function unstake(): Promise<void> {
  await send(await needKey(), [{ kind: { case: "unbond", value: { role: Role.STAKER } } }]);
}

/** Gives an item a score, or withdraws it. Returns how many scores the account now has. */
export async function score(item: Uint8Array, millionths?: number): Promise<{ scores: number; countsInMs: bigint }> {
  const key = await needKey();
  const { chainId } = await call(Node.method.getChain, {});
  try {
    const held = await call(Credibility.method.getScores, { annotator: key.address });
    const list = nextList(key, chainId, held.list, (scores) => {
      if (millionths === undefined) scores.delete(hashText(item));
      else scores.set(hashText(item), millionths);
    });
    const { countsInMs } = await call(Credibility.method.putScores, { list });
    return { scores: list.scores.length, countsInMs };
  } catch (failure) {
    if (!hasCode(failure, Code.BOND_TOO_LOW)) throw failure;
    throw new Problem("Scoring needs a locked stake. Place one on your account page; it locks when the round closes.");
  }
}
