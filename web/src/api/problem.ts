/** A call that failed. The status is 0 if nothing answered. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export const statusOf = (error: unknown) => (error instanceof Problem ? error.status : undefined);
