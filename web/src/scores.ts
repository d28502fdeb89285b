import type { ScoreList } from "@proto/score_list";
import { hashText, idBytes } from "./ids";

/** In millionths, by the item's id in hexadecimal. */
export type Scores = Map<string, number>;

export function scoresOf(list?: ScoreList): Scores {
  return new Map(
    list?.scores.map((score, index) => [hashText(list.items.slice(index * idBytes, (index + 1) * idBytes)), score]),
  );
}
