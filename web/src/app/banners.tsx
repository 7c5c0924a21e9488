import { onlineManager } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { utc } from "../lib/format";
import { Notice } from "../ui/states";

export function SampleBanner() {
  return (
    <aside aria-label="Sample data">
      <Notice tone="warn" icon="info">
        <strong>Sample data.</strong> All that these pages show is made up. None of these tests ran.
      </Notice>
    </aside>
  );
}

export function Disconnected() {
  const [since, setSince] = useState<number>();
  useEffect(
    () =>
      onlineManager.subscribe((online) => {
        setSince(online ? undefined : Date.now());
        document.documentElement.toggleAttribute("data-disconnected", !online);
      }),
    [],
  );
  if (since === undefined) return null;
  return (
    <Notice tone="environment" role="alert">
      <strong>Disconnected since {utc(since)}.</strong> What you see may be out of date. This page
      catches up by itself once the server answers.
    </Notice>
  );
}
