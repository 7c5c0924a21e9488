import { once } from "node:events";
import { test as base, expect } from "@playwright/test";
import { createShop } from "../src/shop.js";

// Any free port, so that shards can run side by side.
const test = base.extend({
  // eslint-disable-next-line no-empty-pattern
  baseURL: async ({}, use) => {
    const shop = createShop().listen(0, "127.0.0.1");
    await once(shop, "listening");
    await use(`http://127.0.0.1:${shop.address().port}`);
    shop.close();
  },
});

test("a new cart is empty", async ({ request }) => {
  expect(await (await request.get("/cart")).json()).toEqual({ items: [] });
});

test("an unknown page is not found", async ({ request }) => {
  expect((await request.get("/nowhere")).status()).toBe(404);
});
