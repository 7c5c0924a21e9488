import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { newCache } from "./api/cache";
import { App } from "./app/App";
import "./styles/index.css";
import { restoreTheme } from "./ui/theme";

/** `assay open` puts a token in the address, which must not stay there or in the history. */
function takeToken(): string | undefined {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", location.pathname + location.search);
  // On a shared server, a stranger's link would sign its reader in as the stranger.
  return token && /^(localhost|\[::1\]|127(\.\d+){3})$/.test(location.hostname) ? token : undefined;
}

const token = takeToken();
// A second `assay open` may land in this tab, and a new fragment alone loads nothing.
addEventListener("hashchange", () => {
  if (location.hash.startsWith("#token=")) location.reload();
});
restoreTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={newCache()}>
    <BrowserRouter>
      <App token={token} />
    </BrowserRouter>
  </QueryClientProvider>,
);
