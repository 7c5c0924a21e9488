package assay;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** Keeps what tests print, and still passes it on. */
final class Capture {
  private static final int MOST_BYTES = 256 * 1024;

  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final ByteArrayOutputStream kept = new ByteArrayOutputStream();

  Capture() {
    System.setOut(copying(out));
    System.setErr(copying(err));
  }

  void close() {
    System.setOut(out);
    System.setErr(err);
  }

  /** What was printed since the last call. */
  String take() {
    String text = kept.toString();
    kept.reset();
    return text;
  }

  private PrintStream copying(PrintStream original) {
    return new PrintStream(new OutputStream() {
      @Override
      public void write(int letter) {
        write(new byte[] {(byte) letter}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) {
        original.write(bytes, from, length);
        if (kept.size() < MOST_BYTES)
          kept.write(bytes, from, length);
      }
    });
  }
}
