// The notation of docs/protocol.md.
import { schnorr } from "@noble/curves/secp256k1";
import { concatBytes, toBytes } from "@noble/hashes/utils";

export function tagged(tag: string, ...parts: Uint8Array[]): Uint8Array {
  return schnorr.utils.taggedHash(`crosscheck/${tag}`, ...parts);
}

export function u64(value: bigint): Uint8Array {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigUint64(0, value, true);
  return bytes;
}

export function u32(value: number): Uint8Array {
  return u64(BigInt(value)).slice(0, 4);
}

export function sized(part: string | Uint8Array): Uint8Array {
  const bytes = toBytes(part);
  return concatBytes(u32(bytes.length), bytes);
}
