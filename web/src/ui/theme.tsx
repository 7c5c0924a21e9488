import { useState } from "react";
import { Icon } from "./Icon";

const key = "assay-theme";

// A browser may refuse storage, as some do for a file on disk. The choice then lasts for one page.
function withStorage<T>(act: (storage: Storage) => T): T | undefined {
  try {
    return act(localStorage);
  } catch {
    return undefined;
  }
}

export function restoreTheme() {
  const theme = withStorage((storage) => storage.getItem(key));
  if (theme) document.documentElement.dataset.theme = theme;
}

function isDark() {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function ThemeButton() {
  const [dark, setDark] = useState(isDark);
  const label = dark ? "Use the light theme" : "Use the dark theme";
  const flip = () => {
    const theme = isDark() ? "light" : "dark";
    document.documentElement.dataset.theme = theme;
    withStorage((storage) => storage.setItem(key, theme));
    setDark(isDark());
  };
  return (
    <button className="quiet" aria-label={label} title={label} onClick={flip}>
      <Icon name={dark ? "sun" : "moon"} />
    </button>
  );
}

export function Brand() {
  return (
    <span className="brand">
      <Icon name="logo" />
      Assay
    </span>
  );
}
