import { describe, expect, test } from "vitest";
import { format } from "../src/money.js";

describe("an amount", () => {
  test.each([
    [5, "$0.05"],
    [1250, "$12.50"],
  ])("of %i cents has two decimals", (cents, text) => {
    expect(format(cents)).toBe(text);
  });
});
