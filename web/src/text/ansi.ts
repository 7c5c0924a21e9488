// A control sequence, an operating system command such as a link, or a short escape.
const escapes = /\x1b(?:\[([0-?]*)[ -/]*([@-~])|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;

export interface Piece {
  text: string;
  /** One of the terminal's eight. */
  colour?: number;
  bold?: boolean;
}

/** What a carriage return went back over is gone, as on a terminal. */
const afterReturns = (text: string) =>
  text.includes("\r")
    ? text
        .split("\n")
        .map((line) => line.split("\r").findLast(Boolean) ?? "")
        .join("\n")
    : text;

export const plainText = (text: string) => afterReturns(text).replace(escapes, "");

function restyle(style: Omit<Piece, "text">, parameters: string) {
  const codes = parameters.split(";").map(Number);
  let { colour, bold } = style;
  for (let index = 0; index < codes.length; index++) {
    const code = codes[index] ?? -1;
    if (code === 0) [colour, bold] = [undefined, undefined];
    else if (code === 1 || code === 22) bold = code === 1;
    else if (code === 39) colour = undefined;
    else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) colour = code % 10;
    else if (code === 38 || code === 48) {
      // A colour of the writer's own choosing might not be legible in the reader's theme.
      if (code === 38) colour = undefined;
      index += codes[index + 1] === 5 ? 2 : 4;
    }
  }
  return { colour, bold };
}

/** One line, in its colours. Together the pieces are its plain text. */
export function pieces(line: string): Piece[] {
  const text = afterReturns(line);
  const found: Piece[] = [];
  let style = {};
  let from = 0;
  for (const escape of text.matchAll(escapes)) {
    found.push({ ...style, text: text.slice(from, escape.index) });
    if (escape[2] === "m") style = restyle(style, escape[1] ?? "");
    from = escape.index + escape[0].length;
  }
  found.push({ ...style, text: text.slice(from) });
  return found.filter((piece) => piece.text);
}
