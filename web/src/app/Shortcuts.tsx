import { useEffect, useState } from "react";
import { useNavigate } from "react-router";
import { withQuery } from "../lib/address";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { useAddress } from "../ui/navigation";
import { sections } from "./sections";

const keys = [
  ...sections.map((section) => [`g ${section.key}`, `Go to ${section.name}`]),
  ["j", "Next row or failure"],
  ["k", "Previous row or failure"],
  ["/", "Search or filter"],
  ["Esc", "Close"],
  ["?", "This list"],
];

function moveAmongRows(step: number) {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findIndex((row) => row === document.activeElement);
  rows[Math.max(at + step, 0)]?.focus();
}

export function Shortcuts() {
  const [open, setOpen] = useState(false);
  const navigate = useNavigate();
  const tenant = useAddress().get("tenant");
  useEffect(() => {
    let previous = "";
    const onKey = (event: KeyboardEvent) => {
      const typing = (event.target as Element).closest("input, select, textarea, dialog");
      if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
      const section = previous === "g" && sections.find(({ key }) => key === event.key);
      previous = event.key;
      if (section) void navigate(withQuery(section.path, { tenant }));
      else if (event.key === "j") moveAmongRows(1);
      else if (event.key === "k") moveAmongRows(-1);
      else if (event.key === "/") document.querySelector<HTMLElement>("[type=search]")?.focus();
      else if (event.key === "?") setOpen(true);
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [navigate, tenant]);
  return (
    <>
      <button
        className="quiet wide-only"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => setOpen(true)}
      >
        <Icon name="keyboard" />
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <dl className="facts">
            {keys.map(([key, meaning]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
