const [second, minute, hour, day] = [1000, 60_000, 3_600_000, 86_400_000];

/** A round number at or above the greatest value, whose half is round too. */
export function roundTop(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(most));
  return ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= most) ?? 10) * unit;
}

/** The same for a time, which is round in its own unit: 2 minutes, and not 100 seconds. */
export function roundTopOfTime(ms: number): number {
  const unit = [day, hour, minute, second].find((unit) => ms > unit) ?? 1;
  const top = roundTop(ms / unit) * unit;
  // No time is written in less than whole milliseconds.
  return top < 4 ? 2 * Math.ceil(top / 2) : top;
}
