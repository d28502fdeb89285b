// A phrase under a password: scrypt at OWASP's recommended cost, then AES-GCM.
import { scryptAsync } from "@noble/hashes/scrypt";
import { base64 } from "@scure/base";
import { Code } from "@proto/error";
import { Problem } from "../problem";

export interface Seal {
  salt: string;
  nonce: string;
  ciphertext: string;
}

const decoded = (text: string) => new Uint8Array(base64.decode(text));

async function cipherKey(password: string, salt: Uint8Array): Promise<CryptoKey> {
  const bytes = await scryptAsync(password.normalize("NFKD"), salt, { N: 2 ** 17, r: 8, p: 1, asyncTick: 50 });
  return crypto.subtle.importKey("raw", new Uint8Array(bytes), "AES-GCM", false, ["encrypt", "decrypt"]);
}

export async function seal(phrase: string, password: string): Promise<Seal> {
  const salt = crypto.getRandomValues(new Uint8Array(16));
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const key = await cipherKey(password, salt);
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, new TextEncoder().encode(phrase));
  return { salt: base64.encode(salt), nonce: base64.encode(iv), ciphertext: base64.encode(new Uint8Array(sealed)) };
}

export async function unseal({ salt, nonce, ciphertext }: Seal, password: string): Promise<string> {
  const key = await cipherKey(password, decoded(salt));
  try {
    const phrase = await crypto.subtle.decrypt({ name: "AES-GCM", iv: decoded(nonce) }, key, decoded(ciphertext));
    return new TextDecoder().decode(phrase);
  } catch {
    throw new Problem("That is not this account's password.", Code.WRONG_SECRET);
  }
}
