package assay.maven;

import assay.json.Message;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/**
 * Brings the files that one JVM writes in the build folder, such as a listener's own report, to the
 * runner that finishes. The runner itself carries only those outside that folder.
 */
final class Products {
  private static final long MOST_BYTES = 8 << 20;

  private final Execution execution;
  private final Map<File, String> before;

  Products(Execution execution) {
    this.execution = execution;
    before = survey();
  }

  void store() throws IOException {
    for (Map.Entry<File, String> entry : survey().entrySet()) {
      File file = entry.getKey();
      if (entry.getValue().equals(before.get(file)))
        continue;
      String name = folder(execution).relativize(file.toPath()).toString();
      if (file.length() > MOST_BYTES) {
        execution.link.send(Message.of("note").with(
            "text", execution.link.relative(file) + " is too large to pass between shards"));
      } else if (file.canRead()) {
        String bytes = Base64.getEncoder().encodeToString(Files.readAllBytes(file.toPath()));
        execution.share(new Message().with("file", name).with("bytes", bytes));
      }
    }
  }

  static void receive(Execution execution, Message stored) {
    Path file = folder(execution).resolve(stored.text("file")).normalize();
    if (!file.startsWith(folder(execution)))
      throw new IllegalArgumentException(file + " is outside the build folder");
    try {
      Files.createDirectories(file.getParent());
      Files.write(file, Base64.getDecoder().decode(stored.text("bytes")));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static Path folder(Execution execution) {
    return new File(execution.project.getBuild().getDirectory()).toPath().normalize();
  }

  /** Each file's time and size. */
  private Map<File, String> survey() {
    Map<File, String> files = new HashMap<>();
    if (execution.link.sharing())
      survey(folder(execution).toFile(), files);
    return files;
  }

  private void survey(File folder, Map<File, String> files) {
    File[] entries = folder.listFiles();
    String temporary = Reflection.get(execution.surefire.mojo, "tempDir");
    for (File entry : entries == null ? new File[0] : entries) {
      if (Files.isSymbolicLink(entry.toPath()) || entry.getName().equals(temporary))
        continue;
      if (entry.isDirectory())
        survey(entry, files);
      if (entry.isFile())
        files.put(entry, entry.lastModified() + " " + entry.length());
    }
  }
}
