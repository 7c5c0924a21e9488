package assay.marks;

import java.io.File;

/** Sends marks to the runner's trace, as docs/contributors/reuse.md describes them. */
public final class Marks {
  private static final int MOST_CHARACTERS = 200_000;

  /** A mark has not arrived, as where a test's security manager has refused it. */
  private static volatile boolean lost;

  private final StringBuilder lines = new StringBuilder();

  public static void send(String marks) {
    try {
      // Unlike exists(), canRead() calls `access`, which succeeds under the tracer.
      if (!new File("/.assay-trace\n" + marks).canRead())
        lost = true;
    } catch (RuntimeException refused) {
      lost = true;
    }
  }

  public static boolean areLost() {
    return lost;
  }

  /** Keeps a mark for `flush`, since one call can carry many. */
  public void add(String mark) {
    lines.append(mark).append('\n');
    if (lines.length() > MOST_CHARACTERS)
      flush();
  }

  public void flush() {
    if (lines.length() > 0)
      send(lines.toString());
    lines.setLength(0);
  }
}
