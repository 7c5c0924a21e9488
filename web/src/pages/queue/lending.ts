import type { Queue } from "../../api/types";

export type Resource = "cpu" | "memory";

export interface Loan {
  borrower: Queue;
  resource: Resource;
  /** Idle quota is pooled, so a loan comes from all of these and from none in particular. */
  lenders: { tenant: string; idle: number }[];
}

/** Who borrows, and whose idle quota that draws on, as far as these queues show. */
export function loans(queues: Queue[]): Loan[] {
  return queues.flatMap((borrower) =>
    (["cpu", "memory"] as const)
      .filter((resource) => borrower[resource].borrowed > 0)
      .map((resource) => ({
        borrower,
        resource,
        lenders: queues
          .filter(
            ({ cluster, cohort }) => cluster === borrower.cluster && cohort === borrower.cohort,
          )
          .map(({ tenant, [resource]: { nominalQuota, used, lendingLimit = Infinity } }) => ({
            tenant,
            idle: Math.min(nominalQuota - used, lendingLimit),
          }))
          .filter(({ idle }) => idle > 0),
      })),
  );
}
