package assay.maven;

import assay.json.Message;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives each JVM a JaCoCo file of its own, and appends those to the user's. JaCoCo's own `append`
 * does the same, and its goals merge the sessions when they read the file.
 */
final class Coverage {
  /**
   * The agent's argument, in quotes or not. The groups are what precedes its options, and those.
   */
  private static final Pattern AGENT = Pattern.compile("(?<=\")(-javaagent:[^\"=]*jacoco[^\"=/"
      + "]*=)([^\"]*)|(-javaagent:[^\\s=]*jacoco[^\\s=/]*=)([^\\s']*)");

  private final Execution execution;
  private final Hits hits;
  private String before;
  private String after = "";
  private File destination;
  private boolean appends = true;

  Coverage(Execution execution) {
    this.execution = execution;
    hits = new Hits(execution.classPath);
    String line = execution.settings.argLine;
    before = line;
    Matcher agent = AGENT.matcher(line);
    if (!agent.find())
      return;
    int group = agent.group(1) != null ? 2 : 4;
    String file = "jacoco.exec";
    for (String option : agent.group(group).split(",")) {
      if (option.startsWith("output=") && !option.equals("output=file"))
        return;
      file = option.startsWith("destfile=") ? option.substring("destfile=".length()) : file;
      appends &= !option.equals("append=false");
    }
    File folder = Reflection.get(execution.surefire.mojo, "workingDirectory");
    destination = folder.toPath().resolve(file.replace("${surefire.forkNumber}", "1")).toFile();
    before = line.substring(0, agent.end(group));
    after = line.substring(agent.end(group));
  }

  boolean isOn() {
    return destination != null;
  }

  /** The argLine for one JVM. The agent takes the last value of each option. */
  String writingTo(File file) {
    return isOn() ? before + ",destfile=" + file + ",append=false" + after : before;
  }

  /** Takes over the file of a JVM that has ended. After a watcher, it has nothing of the units. */
  void collect(File file, boolean watched) throws IOException {
    if (!file.exists())
      return;
    byte[] data = Files.readAllBytes(file.toPath());
    Files.delete(file.toPath());
    if (execution.link.sharing() || (execution.reuse != null && !watched)) {
      Message stored = new Message().with("coverage", Base64.getEncoder().encodeToString(data));
      if (watched) {
        execution.share(stored);
      } else {
        execution.store(null, stored);
      }
    }
    if (!execution.link.sharing())
      append(data);
  }

  /** Takes over what the watcher saw a unit cover. With no unit, no later run needs it. */
  void collect(Unit unit, List<String> covered) throws IOException {
    if (covered.isEmpty())
      return;
    Message stored = new Message().with("hits", hits.toStore(covered));
    if (unit != null) {
      execution.store(unit, stored);
    } else if (execution.link.sharing()) {
      execution.share(stored);
    }
    if (!execution.link.sharing())
      append(hits.toData(covered));
  }

  void receive(Message stored) {
    try {
      append(stored.containsKey("hits") ? hits.toData(stored.texts("hits"))
                                        : Base64.getDecoder().decode(stored.text("coverage")));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private synchronized void append(byte[] data) throws IOException {
    destination.getParentFile().mkdirs();
    try (OutputStream out = new FileOutputStream(destination, appends)) {
      out.write(data);
    }
    appends = true;
  }
}
