// tests/web/wallet_vectors_test.cpp holds the command line's wallet to the same file.
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import type Vectors from "../../tests/web/wallet_vectors.json";
import { addressText, hashText, itemText, parseAddress, parseItem } from "../src/ids";
import { Problem } from "../src/problem";
import { keyFromPhrase } from "../src/wallet/keys";
import * as protocol from "../src/wallet/protocol";
import { scoresOf } from "../src/scores";
import { nextList, unsignedList } from "../src/wallet/score_list";
import { amount, webLink } from "../src/words";

const vectors = JSON.parse(readFileSync("../tests/web/wallet_vectors.json", "utf8")) as typeof Vectors;
const { chainId, keys, documents, transaction } = vectors;
const key = keyFromPhrase(keys[0]?.phrase ?? "");
const [first, second, third] = documents.map(({ id }) => parseItem(id));
const cycle = BigInt(transaction.cycle);
const opening = protocol.stakeOpening(key, chainId, cycle, BigInt(transaction.stake));
const commitment = protocol.stakeCommitment(chainId, opening);

test("phrases give the command line's addresses", () => {
  for (const { phrase, address } of keys) expect(addressText(keyFromPhrase(phrase).address)).toBe(address);
  for (const phrase of vectors.badPhrases) expect(() => keyFromPhrase(phrase)).toThrow(Problem);
});

test("documents give the command line's ids", () => {
  for (const document of documents) {
    const id = () => itemText(protocol.itemId(protocol.encodeDocument(document)));
    if (document.id === "refused") expect(id).toThrow(Problem);
    else expect(id()).toBe(document.id);
  }
  expect(() => protocol.encodeDocument({ title: "é".repeat(4096), url: "", summary: "" })).toThrow("too long");
});

test("it signs the command line's bytes", () => {
  const terms = {
    chainId,
    fees: { baseFee: BigInt(transaction.baseFee), unitFee: BigInt(transaction.unitFee) },
    nonce: BigInt(transaction.nonce),
    expiryHeight: BigInt(transaction.expiryHeight),
  };
  const votes = [
    { itemA: first, itemB: second, value: -1 },
    { itemA: first, itemB: third, value: 0 },
  ];
  const drafts: protocol.Draft[] = [
    { kind: { case: "postItem", value: { item: first } } },
    { kind: { case: "ballot", value: { votes } } },
    { kind: { case: "commitStake", value: { cycle, commitment } } },
    { kind: { case: "revealStake", value: opening } },
  ];
  const { body, signature } = protocol.signTransaction(key, terms, drafts, new Uint8Array(32));
  expect(hashText(protocol.transactionId(body))).toBe(transaction.id);
  expect(hashText(signature)).toBe(transaction.signature);
});

test("the key alone finds a stake's opening again", () => {
  expect(protocol.recoverOpening(key, chainId, cycle, commitment)).toEqual(opening);
  expect(() => protocol.recoverOpening(key, chainId, cycle + 1n, commitment)).toThrow(Problem);
});

test("ids that are cut short or mistyped are refused", () => {
  const address = addressText(key.address);
  expect(parseAddress(address.toUpperCase())).toEqual(key.address);
  expect(parseAddress(address.slice(0, -1))).toBeUndefined();
  expect(parseItem(documents[0]?.id.replace("bafk", "bafy") ?? "")).toBeUndefined();
  expect(parseItem(documents[0]?.id.slice(0, -2) ?? "")).toBeUndefined();
});

test("amounts are exact, and only web links are links", () => {
  expect(amount(2n ** 62n)).toBe("4,611,686,018,427.387904");
  expect(amount(1_500_000n)).toBe("1.5");
  expect(webLink("HTTPS://example.org/a")?.href).toBe("https://example.org/a");
  for (const link of ["javascript:alert(1)", " java\tscript://a/%0aalert(1)", "data:text/html,a", "//example.org"]) {
    expect(webLink(link)).toBeUndefined();
  }
});

test("a score list has the node's digest, and a forged one is never signed again", () => {
  // tests/credibility/lies_test.cpp pins the same digest.
  const scores = new Map([3, 1, 2].map((item) => [`0${item}`.padEnd(64, "0"), (item - 1) * 500_000]));
  const { digest } = unsignedList(protocol.itemId(new Uint8Array(8)), 7n, scores);
  expect(hashText(digest)).toBe("0a6b7313fd10be579258b30c0cce2de94bd9660e397f8752fb395112557b12c6");

  const held = nextList(key, chainId, undefined, (own) => own.set("ab".repeat(32), 1));
  const keep = () => undefined;
  expect(scoresOf(nextList(key, chainId, held, keep))).toEqual(scoresOf(held));
  expect(() => nextList(key, chainId, { ...held, scores: [2] }, keep)).toThrow("never signed");
  expect(() => nextList(key, "another-chain", held, keep)).toThrow("never signed");
});
