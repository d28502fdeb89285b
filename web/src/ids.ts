// The text forms of ids and amounts, as core/ has them.
import { base32nopad, bech32m, hex } from "@scure/base";

export const idBytes = 32;
/** Version 1, the raw codec, sha2-256, 32 bytes. */
const cidHeader = [0x01, 0x55, 0x12, 0x20];
const addressPrefix = "xc";
export const unitsPerToken = 1_000_000n;

function decodedId(decode: () => Uint8Array): Uint8Array | undefined {
  try {
    const id = decode();
    return id.length === idBytes ? id : undefined;
  } catch {
    return undefined;
  }
}

export function itemText(id: Uint8Array): string {
  return "b" + base32nopad.encode(Uint8Array.of(...cidHeader, ...id)).toLowerCase();
}

export function parseItem(text: string): Uint8Array | undefined {
  const id = decodedId(() => base32nopad.decode(text.slice(1).toUpperCase()).slice(cidHeader.length));
  return id && itemText(id) === text.toLowerCase() ? id : undefined;
}

export function addressText(address: Uint8Array): string {
  return bech32m.encodeFromBytes(addressPrefix, address);
}

export function parseAddress(text: string): Uint8Array | undefined {
  const address = decodedId(() => bech32m.decodeToBytes(text).bytes);
  return address && addressText(address) === text.toLowerCase() ? address : undefined;
}

export const hashText = hex.encode;

export function parseHash(text: string): Uint8Array | undefined {
  return decodedId(() => hex.decode(text));
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}
