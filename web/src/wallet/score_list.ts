// An account's credibility scores, signed all at once: see docs/credibility.md.
import { create } from "@bufbuild/protobuf";
import { schnorr } from "@noble/curves/secp256k1";
import { concatBytes, hexToBytes } from "@noble/hashes/utils";
import { ScoreListSchema, type ScoreList } from "@proto/score_list";
import { Problem } from "../problem";
import { scoresOf, type Scores } from "../scores";
import { sized, tagged, u32, u64 } from "./hashing";
import type { Key } from "./keys";

interface SumNode {
  sum: bigint;
  hash: Uint8Array;
}

/** The tree has RFC 6962's shape. An empty one's root is all zeros. */
function rootOf(leaves: SumNode[]): SumNode {
  if (leaves.length < 2) return leaves[0] ?? { sum: 0n, hash: new Uint8Array(32) };
  const onLeft = 2 ** (31 - Math.clz32(leaves.length - 1));
  const left = rootOf(leaves.slice(0, onLeft));
  const right = rootOf(leaves.slice(onLeft));
  const hash = tagged("score-list/node", u64(left.sum), left.hash, u64(right.sum), right.hash);
  return { sum: left.sum + right.sum, hash };
}

export function unsignedList(annotator: Uint8Array, sequence: bigint, scores: Scores) {
  const sorted = [...scores].sort(([a], [b]) => (a < b ? -1 : 1)).map(([id, score]) => ({ id: hexToBytes(id), score }));
  const { sum: total, hash: root } = rootOf(
    sorted.map(({ id, score }) => ({ sum: BigInt(score), hash: tagged("score-list/leaf", id) })),
  );
  return {
    head: { annotator, sequence, count: scores.size, total, root },
    items: concatBytes(...sorted.map(({ id }) => id)),
    scores: sorted.map(({ score }) => score),
    digest: tagged("score-list", sized(annotator), u64(sequence), u32(scores.size), u64(total), sized(root)),
  };
}

function onChain(chainId: string, digest: Uint8Array): Uint8Array {
  return tagged("scores", sized(chainId), digest);
}

/** The list that follows `held`, after `change`. */
export function nextList(
  key: Key,
  chainId: string,
  held: ScoreList | undefined,
  change: (scores: Scores) => void,
): ScoreList {
  const scores = scoresOf(held);
  const sequence = held?.head?.sequence ?? 0n;
  if (held) {
    // Signing whatever came back would let a peer put scores in this account's name.
    const signed = onChain(chainId, unsignedList(key.address, sequence, scores).digest);
    if (held.head?.signature.length !== 64 || !schnorr.verify(held.head.signature, signed, key.address)) {
      throw new Problem("The server gave scores that your account never signed. Use another server.");
    }
  }
  change(scores);
  const { digest, head, ...entries } = unsignedList(key.address, sequence + 1n, scores);
  return create(ScoreListSchema, {
    ...entries,
    head: { ...head, signature: schnorr.sign(onChain(chainId, digest), key.secret) },
  });
}
