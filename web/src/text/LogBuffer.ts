import { plainText } from "./ansi";

const newline = 10;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Whole lines. Only the last block may lack its newline. */
interface Block {
  bytes: Uint8Array;
  firstLine: number;
}

/** Finds this text in either letter case, and captures it. */
export const patternOf = (text: string) =>
  new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");

function countLines(bytes: Uint8Array): number {
  let count = bytes.at(-1) === newline ? 0 : 1;
  for (let at = bytes.indexOf(newline); at >= 0; at = bytes.indexOf(newline, at + 1)) count++;
  return count;
}

/** A log kept as the bytes that came. Only the blocks that are being looked at become text. */
export class LogBuffer {
  lines = 0;
  size = 0;
  private readonly blocks: Block[] = [];
  private readonly decoded = new Map<Block, string[]>();

  constructor(private readonly blockBytes = 32 * 1024) {}

  append(more: Uint8Array) {
    if (more.length === 0) return;
    this.size += more.length;
    const last = this.blocks.at(-1);
    let rest = more;
    if (last && last.bytes.at(-1) !== newline) {
      const ending = rest.subarray(0, rest.indexOf(newline) + 1 || rest.length);
      const joined = new Uint8Array(last.bytes.length + ending.length);
      joined.set(last.bytes);
      joined.set(ending, last.bytes.length);
      last.bytes = joined;
      this.decoded.delete(last);
      rest = rest.subarray(ending.length);
    }
    while (rest.length > 0) {
      const bytes = rest.subarray(0, rest.indexOf(newline, this.blockBytes) + 1 || rest.length);
      this.blocks.push({ bytes, firstLine: this.lines });
      this.lines += countLines(bytes);
      rest = rest.subarray(bytes.length);
    }
  }

  line(index: number): string {
    const block = this.blocks[this.blockOf(index)];
    if (!block) return "";
    let lines = this.decoded.get(block);
    if (!lines) {
      if (this.decoded.size > 200) this.decoded.clear();
      lines = decoder.decode(block.bytes).split("\n");
      this.decoded.set(block, lines);
    }
    return lines[index - block.firstLine] ?? "";
  }

  /** The matching lines from `from` on, a block at a time so that the caller can pause. */
  *search(text: string, from = 0): Generator<number[]> {
    const pattern = patternOf(text);
    for (const { bytes, firstLine } of this.blocks.slice(this.blockOf(from))) {
      const plain = plainText(decoder.decode(bytes));
      const lines = pattern.test(plain) ? plain.split("\n") : [];
      yield lines.flatMap((line, index) =>
        firstLine + index >= from && pattern.test(line) ? firstLine + index : [],
      );
    }
  }

  parts(): Uint8Array[] {
    return this.blocks.map((block) => block.bytes);
  }

  private blockOf(line: number): number {
    let [low, high] = [0, this.blocks.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.blocks[middle]?.firstLine ?? 0) <= line) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
