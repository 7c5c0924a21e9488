import { firstLine } from "../lib/format";

/** How the frameworks point at the statement that failed, the surest first. */
const pointers = [
  /^>\s{3,}\S/, // pytest
  /^\s*> +\d+ \|/, // Jest and Playwright
  /^E {3}/, // pytest, with a short traceback
  /:\d+: (Failure|FAILED:)$|:\d+: ERROR: /, // GoogleTest, Catch2 and doctest
  /panicked at |^panic: /, // Rust and Go
];

const trouble = /error|exception|fail|assert|fatal|timed out/i;

/** The index of the line that a reader should see first, or -1. */
export function failingLine(lines: string[], message: string): number {
  const [pytest, ...others] = pointers;
  // Of a chain of exceptions, the last is the one that failed the test.
  const last = lines.findLastIndex(
    (line, index) =>
      pytest?.test(line) &&
      lines.slice(index + 1, index + 30).some((next) => next.startsWith("E ")),
  );
  if (last >= 0) return last;
  const said = firstLine(message).slice(0, 200);
  const tests = [
    ...others.map((pointer) => (line: string) => pointer.test(line)),
    (line: string) => said.length > 7 && line.includes(said),
    (line: string) => /^\s+\S+_test\.go:\d+: /.test(line),
    (line: string) => trouble.test(line) && !line.startsWith("$ "),
  ];
  for (const test of tests) {
    const index = lines.findIndex(test);
    if (index >= 0) return index;
  }
  return -1;
}
