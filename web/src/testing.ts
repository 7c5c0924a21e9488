/** Draws whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed: number) {
  let state = seed + 1;
  const below = (bound: number) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
  return { below, pick: <T>(items: readonly T[]) => items[below(items.length)] as T };
}

export const seeds = Array.from({ length: 300 }, (_, seed) => seed);
