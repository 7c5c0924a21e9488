import { expect, test } from "vitest";
import type { Queue, Usage } from "../../api/types";
import { loans } from "./lending";

function aQueue(tenant: string, cpu: Partial<Usage>, more: Partial<Queue> = {}): Queue {
  const idle = { used: 0, nominalQuota: 8, borrowed: 0 };
  return {
    tenant,
    cluster: "east",
    cohort: "shared",
    cpu: { ...idle, ...cpu },
    memory: idle,
    runningRuns: 0,
    waiting: [],
    ...more,
  };
}

test("a loan comes from idle quota of the same cohort and cluster, up to each lending limit", () => {
  const found = loans([
    aQueue("payments", { used: 11, borrowed: 3 }),
    aQueue("search", { used: 2 }),
    aQueue("risk", { lendingLimit: 1 }),
    aQueue("busy", { used: 8 }),
    aQueue("search", {}, { cluster: "west" }),
    aQueue("alone", {}, { cohort: undefined }),
  ]);
  expect(
    found.map(({ borrower, resource, lenders }) => [borrower.tenant, resource, lenders]),
  ).toEqual([
    [
      "payments",
      "cpu",
      [
        { tenant: "search", idle: 6 },
        { tenant: "risk", idle: 1 },
      ],
    ],
  ]);
});
