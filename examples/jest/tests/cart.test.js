const { total } = require("../src/cart");

describe("a cart", () => {
  test("costs nothing when empty", () => {
    expect(total([])).toBe(0);
  });

  test.each([1, 3])("charges for %i of an item", (count) => {
    expect(total([{ cents: 250, count }])).toBe(250 * count);
  });
});
