import { pieces, plainText } from "./ansi";
import { patternOf } from "./LogBuffer";

/** A line in its colours, or with each match of a search marked. */
export function AnsiText({ text, search }: { text: string; search?: string }) {
  const parts = search ? plainText(text).split(patternOf(search)) : [];
  if (parts.length > 1)
    return parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
  return pieces(text).map(({ text, colour, bold }, index) =>
    colour === undefined && !bold ? (
      text
    ) : (
      <span key={index} className={`ansi-${colour ?? 0}${bold ? " strong" : ""}`}>
        {text}
      </span>
    ),
  );
}
