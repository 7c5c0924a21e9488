package assay;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;

/** The folder through which the runner speaks with one start of Maven and its test JVMs. */
final class Link {
  static final File FOLDER = new File(System.getenv("ASSAY_MAVEN_LAUNCH"));
  static final Path ROOT = Paths.get(System.getenv("ASSAY_MAVEN_ROOT"));
  /** "SCOPE UNIQUE_ID" for each unit to run, where a scope is one execution of Surefire. */
  static final Set<String> WANTED = readWanted();
  static final boolean LISTING = WANTED.isEmpty();
  /** There while a JVM runs tests. If it dies or fails fast, this stays, and no more tests run. */
  static final File UNFINISHED = new File(FOLDER, "unfinished");

  private static final int MOST_CHARACTERS = 300_000;

  private static Set<String> readWanted() {
    try {
      return new HashSet<>(Files.readAllLines(new File(FOLDER, "wanted").toPath()));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  static String word(Object text) {
    try {
      return URLEncoder.encode(text.toString(), "UTF-8");
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  static String relative(File file) {
    return ROOT.relativize(file.toPath().toAbsolutePath().normalize()).toString();
  }

  /** Sends one line of JSON. The fields are names and values in turn. */
  static synchronized void send(String event, Object... fields) {
    StringBuilder line = new StringBuilder("{\"event\":\"" + event + "\"");
    for (int at = 0; at < fields.length; at += 2) {
      line.append(",\"").append(fields[at]).append("\":");
      Object value = fields[at + 1];
      line.append(value instanceof String ? quote((String) value) : value);
    }
    try (OutputStream events = new FileOutputStream(new File(FOLDER, "events"), true)) {
      events.write(line.append("}\n").toString().getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char letter : text.substring(0, Math.min(text.length(), MOST_CHARACTERS)).toCharArray()) {
      boolean plain = letter >= ' ' && letter != '"' && letter != '\\';
      quoted.append(plain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
    }
    return quoted.append('"').toString();
  }
}
