import { createServer } from "node:http";

export const createShop = () =>
  createServer((request, response) => {
    response.statusCode = request.url === "/cart" ? 200 : 404;
    response.end(JSON.stringify({ items: [] }));
  });
