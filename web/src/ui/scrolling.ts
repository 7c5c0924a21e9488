/** Browsers cut an element off at some height, the lowest being Firefox's 17.9 million pixels. */
export const tallest = 15_000_000;

/** Maps the scroll bar of a list onto its rows. Past `tallest`, one pixel of it moves several. */
export function scrollMap(count: number, rowHeight: number, viewport: number) {
  const whole = count * rowHeight;
  const height = Math.min(whole, tallest);
  const scale = whole > height ? (whole - viewport) / (height - viewport) : 1;
  return {
    height,
    /** The rows to draw, and where the first of them stands. */
    window(scrollTop: number, spare: number) {
      const top = Math.min(Math.max(scrollTop, 0), Math.max(height - viewport, 0));
      const reached = top * scale;
      // Scaled rows must not stick out at either end, or they would lengthen the list.
      const above = Math.min(spare * rowHeight, top);
      const below = Math.min(spare * rowHeight, Math.max(height - viewport - top, 0));
      const first = Math.floor((reached - above) / rowHeight);
      const end = Math.min(Math.ceil((reached + viewport + below) / rowHeight), count);
      return { first, end, offset: top + first * rowHeight - reached };
    },
    scrollTopOf: (row: number) => Math.max(row * rowHeight - viewport / 3, 0) / scale,
  };
}
