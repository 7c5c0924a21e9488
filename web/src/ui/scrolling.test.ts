import { expect, test } from "vitest";
import { seeded, seeds } from "../testing";
import { scrollMap, tallest } from "./scrolling";

test("any list fills its view, and each of its rows can be brought there", () => {
  for (const seed of seeds) {
    const random = seeded(seed);
    const count = 100 + random.below(random.pick([1000, 2_000_000, 60_000_000]));
    const viewport = 300 + random.below(700);
    const map = scrollMap(count, 20, viewport);
    expect(map.height).toBeLessThanOrEqual(tallest);
    for (const row of [0, count - 1, random.below(count)]) {
      const top = Math.min(Math.round(map.scrollTopOf(row)), map.height - viewport);
      const { first, end, offset } = map.window(top, 10);
      const at = offset + (row - first) * 20 - top;
      expect(
        first <= row && row < end && at >= -0.01 && at + 20 <= viewport + 0.01,
        `seed ${seed}`,
      ).toBe(true);
      expect(offset).toBeLessThanOrEqual(top + 0.01);
      expect(offset + (end - first) * 20).toBeGreaterThanOrEqual(top + viewport - 0.01);
      expect(end - first).toBeLessThan(80);
    }
  }
});
