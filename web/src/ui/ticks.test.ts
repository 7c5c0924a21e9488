import { expect, test } from "vitest";
import { duration } from "../lib/format";
import { seeded, seeds } from "../testing";
import { roundTop, roundTopOfTime } from "./ticks";

test("an axis of time ends on a round time", () => {
  const tops = [1, 700, 45_000, 95_000, 4 * 3_600_000 + 1, 90 * 3_600_000].map(roundTopOfTime);
  expect(tops.map(duration)).toEqual(["2ms", "800ms", "1m 00s", "2m 00s", "6h 00m", "4d 0h"]);
});

test("an axis holds its greatest value, in its upper half", () => {
  for (const seed of seeds) {
    const { below } = seeded(seed);
    const most = (1 + below(9999)) * 10 ** below(6);
    for (const top of [roundTop(most), roundTopOfTime(most)]) {
      expect(most / top, `seed ${seed}`).toBeLessThan(1 + 1e-9);
      expect(most / top, `seed ${seed}`).toBeGreaterThanOrEqual(0.5);
    }
  }
});
