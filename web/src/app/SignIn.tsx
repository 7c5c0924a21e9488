import { useMutation, useQueryClient } from "@tanstack/react-query";
import { sessionKey } from "../api/cache";
import { addressOf, call } from "../api/client";
import type { Session } from "../api/types";
import { Field, fieldsOf } from "../ui/Dialog";
import { useAddress } from "../ui/navigation";
import { Notice, sentence } from "../ui/states";
import { Brand } from "../ui/theme";

export function SignIn({ site, refusal }: { site: Session; refusal?: string }) {
  const cache = useQueryClient();
  const address = useAddress();
  const signIn = useMutation({
    mutationFn: (token: string) => call("post", "/auth/session", { body: { token } }),
    onSuccess: (session) => {
      // What the last person saw is not for this one.
      cache.removeQueries({ predicate: (query) => query.queryKey[0] !== sessionKey[0] });
      address.set({ signInError: null }, true);
      cache.setQueryData(sessionKey, session);
    },
  });
  const error = signIn.error ? sentence(signIn.error) : (refusal ?? address.get("signInError"));
  const next = address.link({ signInError: null });
  return (
    <main className="sign-in card stack">
      <title>Sign in · Assay</title>
      <Brand />
      <h1>Sign in</h1>
      {error && (
        <Notice tone="bad" role="alert">
          <strong>You are not signed in.</strong> {error}
        </Notice>
      )}
      {site.provider && (
        <>
          <a
            className="button primary"
            href={addressOf<"get", "/auth/start">("/auth/start", { query: { next } })}
          >
            Sign in with {site.provider}
          </a>
          <p className="muted or">or</p>
        </>
      )}
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate(fieldsOf(event.currentTarget)("token") ?? "");
        }}
      >
        <Field
          label="Token"
          name="token"
          type="password"
          required
          hint={
            site.embedded
              ? "Or follow the link that assay open printed, which holds one."
              : "An administrator makes one on the Platform page, or with assay tokens create."
          }
        />
        <button className={site.provider ? undefined : "primary"} disabled={signIn.isPending}>
          Sign in with a token
        </button>
      </form>
    </main>
  );
}
