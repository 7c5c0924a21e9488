import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import "../styles/index.css";
import { Standalone } from "../ui/navigation";
import { Boundary } from "../ui/states";
import { restoreTheme } from "../ui/theme";
import type { ReportData } from "./data";
import { Report } from "./Report";

function FromFile() {
  const data = JSON.parse(document.getElementById("assay-data")?.textContent ?? "") as ReportData;
  return <Report {...data} />;
}

const cache = new QueryClient({
  defaultOptions: { queries: { networkMode: "always", retry: false } },
});
const report = (
  <Boundary>
    <FromFile />
  </Boundary>
);

restoreTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <Standalone value={true}>
      <HashRouter>{report}</HashRouter>
    </Standalone>
  </QueryClientProvider>,
);
