import { useLocation } from "react-router";
import { withQuery, type NamedTest, type Query } from "../lib/address";
import { useAddress } from "../ui/navigation";

export const tabs = ["summary", "tests", "timeline", "logs", "artifacts", "details"] as const;
export type Tab = (typeof tabs)[number];

/** Links within the run that is shown. */
export function useRunLinks() {
  const address = useAddress();
  const { pathname } = useLocation();
  const tab = (name: Tab, query: Query = {}) =>
    withQuery(pathname, {
      tenant: address.get("tenant"),
      tab: name === "summary" ? null : name,
      ...query,
    });
  return {
    tab,
    log: (attempt: number) => tab("logs", { attempt }),
    test: ({ test, occurrence }: NamedTest) => address.link({ test, occurrence }),
  };
}
