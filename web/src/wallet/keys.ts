// Phrases and keys, as core/phrase.cpp has them.
import { schnorr } from "@noble/curves/secp256k1";
import { HDKey } from "@scure/bip32";
import { generateMnemonic, mnemonicToSeedSync, validateMnemonic } from "@scure/bip39";
import { wordlist } from "@scure/bip39/wordlists/english";
import { Problem } from "../problem";

/** The coin type is 0x5843, "XC" in ASCII. */
const derivationPath = "m/44'/22595'/0'/0/0";

export interface Key {
  secret: Uint8Array;
  address: Uint8Array;
}

export function generatePhrase(): string {
  return generateMnemonic(wordlist, 256);
}

/** Takes a phrase as people paste it: numbered, in capitals or over several lines. */
export function tidyPhrase(pasted: string): string {
  const words =
    pasted
      .normalize("NFKD")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  const unknown = words.findIndex((word) => !wordlist.includes(word));
  if (unknown >= 0) throw new Problem(`Word ${unknown + 1} is not a recovery word. Check its spelling.`);
  if (![12, 15, 18, 21, 24].includes(words.length)) {
    throw new Problem(`That is ${words.length} words, and a phrase has 12, 15, 18, 21 or 24.`);
  }
  const phrase = words.join(" ");
  if (!validateMnemonic(phrase, wordlist)) {
    throw new Problem("These words do not fit together. Check for a wrong word, or two that changed places.");
  }
  return phrase;
}

export function keyFromPhrase(pasted: string): Key {
  const secret = HDKey.fromMasterSeed(mnemonicToSeedSync(tidyPhrase(pasted))).derive(derivationPath).privateKey;
  if (!secret) throw new Error("a key that comes from a seed has a secret");
  return { secret, address: schnorr.getPublicKey(secret) };
}
