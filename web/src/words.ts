// Numbers, times and strangers' text, as the reader shows them.
import { unitsPerToken } from "./ids";

const locale = "en";

export function number(value: number | bigint): string {
  return value.toLocaleString(locale);
}

export function counted(value: number | bigint, one: string, many = `${one}s`): string {
  return `${number(value)} ${Number(value) === 1 ? one : many}`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** Exact: an amount can be more than a float holds. */
export function amount(units: bigint): string {
  const fraction = (units % unitsPerToken).toString().padStart(6, "0").replace(/0+$/, "");
  return number(units / unitsPerToken) + (fraction && `.${fraction}`);
}

export function tokens(units: bigint): string {
  return `${amount(units)} ${units === unitsPerToken ? "token" : "tokens"}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  if (seconds < 90) return counted(seconds, "second");
  if (seconds < 90 * 60) return counted(Math.round(seconds / 60), "minute");
  if (seconds < 36 * 3600) return counted(Math.round(seconds / 3600), "hour");
  return counted(Math.round(seconds / 86_400), "day");
}

export function ago(timeMs: bigint): string {
  const elapsedMs = Date.now() - Number(timeMs);
  if (elapsedMs < 90_000) return "just now";
  if (elapsedMs < 14 * 86_400_000) return `${duration(elapsedMs)} ago`;
  return new Date(Number(timeMs)).toLocaleDateString(locale, { dateStyle: "medium" });
}

export function moment(timeMs: bigint): string {
  return new Date(Number(timeMs)).toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium" });
}

/** "FALSE_SOLUTION" and "commitStake" become "False solution" and "Commit stake". */
export function spelledOut(name: string): string {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function shortened(text: string, length: number): string {
  const letters = Array.from(text);
  return letters.length <= length
    ? text
    : letters
        .slice(0, length - 1)
        .join("")
        .trimEnd() + "…";
}

/** A stranger's link, if it leads to a web page. The node checks this too, but the browser's parser is what counts. */
export function webLink(text: string): URL | undefined {
  try {
    const url = new URL(text);
    return url.protocol === "https:" || url.protocol === "http:" ? url : undefined;
  } catch {
    return undefined;
  }
}

/** In Punycode where it is not ASCII, so that no site can pass for another. */
export function siteOf(url: URL): string {
  return url.hostname.replace(/^www\./, "");
}
