import { expect, test } from "vitest";
import { seeded, seeds } from "../testing";
import { pieces, plainText } from "./ansi";
import { LogBuffer } from "./LogBuffer";

const scraps = [
  "a",
  "Fail",
  "é",
  "😀",
  ".*",
  "\n",
  "\n",
  "\r",
  "\r\n",
  "\x1b[31m",
  "\x1b[0m",
  "\x1b]8;;x",
  "\x07",
  "\x1b",
  "[",
];

function randomLog(seed: number) {
  const random = seeded(seed);
  return {
    random,
    text: Array.from({ length: random.below(200) }, () => random.pick(scraps)).join(""),
  };
}

test("a log has the same lines and matches however its bytes are cut", () => {
  for (const seed of seeds) {
    const { random, text } = randomLog(seed);
    const bytes = new TextEncoder().encode(text);
    const buffer = new LogBuffer(1 + random.below(40));
    for (let at = 0; at < bytes.length;) {
      buffer.append(bytes.subarray(at, (at += 1 + random.below(30))));
      buffer.line(buffer.lines - 1);
    }
    const lines = text ? text.replace(/\n$/, "").split("\n") : [];
    expect(
      Array.from({ length: buffer.lines }, (_, index) => buffer.line(index)),
      `seed ${seed}`,
    ).toEqual(lines);
    const [wanted, from] = [random.pick(["fail", ".*", "éa"]), random.below(5)];
    const matching = lines.flatMap((line, index) =>
      index >= from && plainText(line).toLowerCase().includes(wanted) ? index : [],
    );
    expect([...buffer.search(wanted, from)].flat(), `seed ${seed}`).toEqual(matching);
  }
});

test("a line's pieces are its plain text, with no escape left", () => {
  for (const seed of seeds) {
    for (const line of randomLog(seed).text.split("\n")) {
      expect(
        pieces(line)
          .map(({ text }) => text)
          .join(""),
        `seed ${seed}`,
      ).toBe(plainText(line));
      expect(plainText(line)).not.toContain("\x1b");
    }
  }
});

test("colours are kept, links and overwritten progress are not", () => {
  expect(pieces("\x1b[1;31mFAIL\x1b[0m ok \x1b[38;5;31mx")).toEqual([
    { text: "FAIL", colour: 1, bold: true },
    { text: " ok " },
    { text: "x" },
  ]);
  expect(plainText("\x1b]8;;https://a.example\x1b\\name\x1b]8;;\x1b\\")).toBe("name");
  expect(plainText("10%\r100%\r\nnext")).toBe("100%\nnext");
});
