import type { NamedTest } from "./address";

const grouping = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
const two = (value: number) => String(Math.floor(value)).padStart(2, "0");

export const grouped = (value: number) => grouping.format(value);

const cents = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});
export const hundredths = (value: number) =>
  value > 0 && value < 0.005 ? "<0.01" : cents.format(value);

export const plural = (count: number, noun: string, nouns = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : nouns}`;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** As the command line writes it. */
export function duration(ms: number): string {
  if (Math.round(ms) < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${two(seconds % 60)}s`;
  if (ms < 2 * day) return `${Math.floor(seconds / 3600)}h ${two((seconds % 3600) / 60)}m`;
  return `${Math.floor(ms / day)}d ${Math.floor((ms % day) / hour)}h`;
}

/** A rate that is not nothing never reads as 0%, nor one that is not all as 100%. */
export function percent(rate: number): string {
  if (rate > 0 && rate < 0.00001) return "<0.001%";
  if (rate < 1 && rate >= 0.9995) return ">99.9%";
  return `${Number((rate * 100).toPrecision(rate < 0.1 ? 2 : 3))}%`;
}

export function bytes(count: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), units.length - 1);
  return `${grouped(count / 1024 ** power)} ${units[power] ?? ""}`;
}

export function relative(time: string, now: number): string {
  const ahead = Date.parse(time) - now;
  const span = Math.abs(ahead);
  if (span < minute) return "just now";
  const text =
    span < hour
      ? `${Math.floor(span / minute)} min`
      : span < 2 * day
        ? `${Math.round(span / hour)} h`
        : plural(Math.round(span / day), "day");
  return ahead > 0 ? `in ${text}` : `${text} ago`;
}

export const utc = (time: string | number) =>
  `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;

export const shortDay = (time: string) =>
  new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

export const shortCommit = (commit: string) =>
  /^[0-9a-f]{12,}$/.test(commit) ? commit.slice(0, 8) : commit;

export const shortDigest = (digest: string) => digest.slice(0, "sha256:".length + 12);

/** A first word that is an id or a path keeps its spelling. */
export const capital = (text: string) =>
  text.replace(/^[a-z](?=[a-z]*[:,.]?(\s|$))/, (letter) => letter.toUpperCase());

/** Most frameworks start the message with its kind already. */
export const failureText = ({ kind = "", message = "" }: { kind?: string; message?: string }) =>
  message.startsWith(kind) ? message : [kind, message].filter(Boolean).join(": ");

export const firstLine = (text: string) => text.trim().split("\n", 1)[0] ?? "";

export const testLabel = ({ test, occurrence }: NamedTest) =>
  occurrence && occurrence > 1 ? `${test} (occurrence ${occurrence})` : test;

export const shellWord = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
