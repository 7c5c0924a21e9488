// A real OpenID Connect provider, where anybody may sign in under any name, and is then in the
// group of that name. Its own development pages load a font from outside, so these are ours.
// Usage: node provider.mjs PORT REDIRECT_URI CLIENT_SECRET
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const installed = createRequire(new URL("../../web/package.json", import.meta.url));
const { default: Provider } = await import(installed.resolve("oidc-provider"));
const [port, redirect, secret] = process.argv.slice(2);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "assay", client_secret: secret, redirect_uris: [redirect] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  cookies: { keys: [randomBytes(32).toString("hex")] },
  features: { devInteractions: { enabled: false } },
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  pkce: { required: () => true },
  renderError: (context, error) => (context.body = error),
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@shop.example`, email_verified: true, groups: [sub] }),
  }),
});

async function interact(request, response) {
  const accountId = new URL(request.url, provider.issuer).searchParams.get("account");
  if (!accountId) {
    response.setHeader("Content-Type", "text/html");
    response.end(`<!doctype html><link rel=icon href=data:,>
      <form><label>Account <input name=account></label><button>Continue</button></form>`);
    return;
  }
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const outcome = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, outcome);
}

const serve = provider.callback();
createServer((request, response) =>
  (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
).listen(Number(port), "127.0.0.1", () => console.log("listening"));
