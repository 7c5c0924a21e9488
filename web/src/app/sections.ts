import type { IconName } from "../ui/Icon";

interface Section {
  name: string;
  path: string;
  pattern: RegExp;
  icon: IconName;
  /** Goes there when pressed after `g`. */
  key: string;
}

export const sections: Section[] = [
  { name: "Runs", path: "/runs", pattern: /^\/runs/, icon: "runs", key: "r" },
  { name: "Suites", path: "/suites", pattern: /^\/(suites|tests)/, icon: "suites", key: "s" },
  {
    name: "Quarantine",
    path: "/quarantines",
    pattern: /^\/quarantines/,
    icon: "quarantined",
    key: "x",
  },
  {
    name: "Releases",
    path: "/releases",
    pattern: /^\/(releases|certificates)/,
    icon: "certificate",
    key: "c",
  },
  { name: "Queue", path: "/queue", pattern: /^\/queue/, icon: "queue", key: "q" },
  { name: "Capacity", path: "/capacity", pattern: /^\/capacity/, icon: "platform", key: "n" },
  { name: "Platform", path: "/platform", pattern: /^\/platform/, icon: "chart", key: "p" },
];
