// What a wallet hashes and signs: see docs/protocol.md. tests/web/wallet_vectors.json pins it against the node's code.
import { create, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { schnorr } from "@noble/curves/secp256k1";
import { sha256 } from "@noble/hashes/sha2";
import { utf8ToBytes } from "@noble/hashes/utils";
import type { Parameters } from "@proto/genesis";
import { MessageSchema, RevealStakeSchema, TransactionBodySchema, TransactionSchema } from "@proto/transaction";
import type { Message, RevealStake, Transaction } from "@proto/transaction";
import { sameBytes, unitsPerToken } from "../ids";
import { Problem } from "../problem";
import { sized, tagged, u64 } from "./hashing";
import type { Key } from "./keys";

const maxDocumentBytes = 8 * 1024;

export type Draft = MessageInitShape<typeof MessageSchema>;

export interface Terms {
  chainId: string;
  fees: Pick<Parameters, "baseFee" | "unitFee">;
  expiryHeight: bigint;
  nonce: bigint;
}

export interface Document {
  title: string;
  url: string;
  summary: string;
}

function minimumFee({ baseFee, unitFee }: Terms["fees"], messages: Message[]): bigint {
  let votes = 0;
  let otherBytes = 0;
  for (const message of messages) {
    if (message.kind.case === "ballot") votes += message.kind.value.votes.length;
    else otherBytes += toBinary(MessageSchema, message).length;
  }
  return baseFee + unitFee * BigInt(votes + Math.ceil(otherBytes / 100));
}

export function transactionId(body: Uint8Array): Uint8Array {
  return tagged("transaction", body);
}

/** `auxiliary` is BIP-340's randomness, and is fresh unless given. */
export function signTransaction(key: Key, terms: Terms, drafts: Draft[], auxiliary?: Uint8Array): Transaction {
  const { chainId, fees, nonce, expiryHeight } = terms;
  const messages = drafts.map((draft) => create(MessageSchema, draft));
  const fields = { sender: key.address, messages, fee: minimumFee(fees, messages), nonce, expiryHeight };
  const body = toBinary(TransactionBodySchema, create(TransactionBodySchema, fields));
  const digest = tagged("transaction-signature", sized(chainId), transactionId(body));
  return create(TransactionSchema, { body, signature: schnorr.sign(digest, key.secret, auxiliary) });
}

export function encodeDocument({ title, url, summary }: Document): Uint8Array {
  const link = /^[^/:]*\.[^/:]*(\/|$)/.test(url) ? `https://${url}` : url;
  if (title.trim() === "") throw new Problem("Give the story a headline.");
  if (link !== "" && !/^https?:\/\/[^ \p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+$/iu.test(link)) {
    throw new Problem("The link must begin with https:// or http:// and hold no spaces.");
  }
  if (/\p{Surrogate}/u.test(title + link + summary)) throw new Problem("The text holds half a character. Retype it.");
  const bytes = utf8ToBytes(JSON.stringify({ title, url: link || undefined, summary: summary || undefined }));
  if (bytes.length > maxDocumentBytes) throw new Problem("The story is too long. Shorten its summary.");
  return bytes;
}

export const itemId: (document: Uint8Array) => Uint8Array = sha256;

export function stakeOpening(key: Key, chainId: string, cycle: bigint, amount: bigint): RevealStake {
  const secret = tagged("stake-secret", key.secret, sized(chainId), u64(cycle));
  return create(RevealStakeSchema, { cycle, account: key.address, amount, secret });
}

export function stakeCommitment(chainId: string, { cycle, account, amount, secret }: RevealStake): Uint8Array {
  return tagged("stake-commitment", sized(chainId), u64(cycle), account, u64(amount), secret);
}

/** Tries every amount that a stake can be, so that nothing but the key need be kept. */
export function recoverOpening(key: Key, chainId: string, cycle: bigint, commitment: Uint8Array): RevealStake {
  const opening = stakeOpening(key, chainId, cycle, unitsPerToken);
  for (; opening.amount <= 5n * unitsPerToken; opening.amount += unitsPerToken / 100n) {
    if (sameBytes(stakeCommitment(chainId, opening), commitment)) return opening;
  }
  throw new Problem("This stake was placed by another program. Confirm it from there.");
}
