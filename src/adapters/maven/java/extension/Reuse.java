package assay.maven;

import assay.json.Json;
import assay.json.Message;
import assay.marks.Marks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.descriptor.Parameter;

/** Tells the runner what the tests of one execution depend on, beyond what their JVMs read. */
final class Reuse {
  private static final String FOLDER = "{assay.folder}";
  private static final Pattern AGENT = Pattern.compile("-(javaagent|agentlib|agentpath):[^\\s=]*");

  private final Execution execution;
  private final Message facts = new Message();

  /** Comes before the run's seed is among the settings. */
  Reuse(Execution execution, MojoExecutionEvent event) {
    this.execution = execution;
    Object mojo = execution.surefire.mojo;
    for (Parameter parameter : event.getExecution().getMojoDescriptor().getParameters()) {
      String value = textOf(Reflection.get(mojo, parameter.getName()));
      if (value != null)
        facts.with("Surefire's " + parameter.getName(), value);
    }
    facts.with("Surefire's argLine", execution.settings.argLine)
        .with("Surefire's version", event.getExecution().getVersion());
  }

  /** The JVM's, Byte Buddy's and Surefire's own files, which have new names in each run. */
  static List<String> caches(MavenSession session) {
    List<String> globs = new ArrayList<>(Arrays.asList("**/hsperfdata_*/**", "**/.attach_pid*",
        "**/.java_pid*", "**/byteBuddyAgent*.jar", "**/mockitoboot*.jar"));
    session.getProjects()
        .stream()
        .map(project
            -> "**/" + new File(project.getBuild().getDirectory()).getName() + "/surefire/**")
        .distinct()
        .forEach(globs::add);
    return globs;
  }

  /** Returns the listing's `reuse`. */
  Message describe(String listing) throws IOException {
    Surefire surefire = execution.surefire;
    // Each JVM looks for this folder, which must therefore be the same before every run.
    Reflection.<File>call(surefire.mojo, "getReportsDirectory").mkdirs();
    facts.with("the class path", String.join("\n", surefire.classPath()))
        .with("the tests' JVM", surefire.jvm())
        .with("a system property", textOf(Reflection.call(surefire.mojo, "setupProperties")));
    List<Message> reached = new ArrayList<>();
    Message compared = execution.link.call(Message.of("compare").with("name", listing));
    for (Message state : compared.objects("states"))
      reached.add(new Changes(execution, state.objects("files")).answer());
    return new Message().with("facts", facts).with("reached", reached);
  }

  /** Says whether the watcher can tell apart the classes that share a JVM. */
  boolean watches() {
    Settings settings = execution.settings;
    if (settings.runsOnThreads()
        || !Reflection.<Boolean>call(execution.surefire.mojo, "isUseSystemClassLoader"))
      return false;
    // Another agent may keep what it sees, and write that at the JVM's end.
    for (Matcher agent = AGENT.matcher(settings.argLine); agent.find();) {
      String name = new File(agent.group()).getName();
      if (name.contains("jacoco") ? !execution.coverage.isOn()
                                  : !name.matches("(mockito|byte-buddy).*"))
        return false;
    }
    // So does JaCoCo in classes that were instrumented when they were built.
    return execution.coverage.isOn()
        || execution.surefire.classPath().stream().noneMatch(path -> path.contains("jacoco.agent"));
  }

  /** Puts the watcher around one JVM's options, and writes its plan, which Watch describes. */
  String withWatcher(String options, File plan) throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add("" + execution.listed.number("list"));
    lines.add("" + execution.coverage.isOn());
    lines.addAll(execution.classPath.describe());
    Files.write(plan.toPath(), lines);
    String agent = "\"-javaagent:" + Surefire.ownFile("starter.jar") + "=" + plan + "\"";
    String boot = "\"-Xbootclasspath/a:" + Surefire.ownFile("watcher.jar") + "\"";
    return String.join(" ", boot, agent, options, agent);
  }

  /** Keeps the results of this Maven from being stored. */
  static void forbid(String reason) {
    Marks.send("never " + reason);
  }

  /** Takes the suite's folder out of a native result, since another checkout may reuse it. */
  static Message portable(Link link, Message data) {
    return replace(data, link.start.text("folder"), FOLDER);
  }

  static Message local(Link link, Message data) {
    return replace(data, FOLDER, link.start.text("folder"));
  }

  private static Message replace(Message data, String text, String with) {
    return data.containsKey("parts") ? (Message) replaceIn(data, text, with) : data;
  }

  private static Object replaceIn(Object value, String text, String with) {
    if (value instanceof String)
      return ((String) value).contains(text) ? ((String) value).replace(text, with) : value;
    if (value instanceof Message) {
      Message copy = new Message();
      ((Message) value).forEach((key, inner) -> copy.put(key, replaceIn(inner, text, with)));
      return copy;
    }
    if (!(value instanceof List))
      return value;
    List<Object> copy = new ArrayList<>();
    for (Object inner : (List<?>) value) copy.add(replaceIn(inner, text, with));
    return copy;
  }

  /** Null for no value, and for one that is no plain setting, such as the project. */
  private static String textOf(Object value) {
    if (value instanceof String || value instanceof File || value instanceof Number
        || value instanceof Boolean)
      return value.toString();
    if (value instanceof Object[])
      return textOf(Arrays.asList((Object[]) value));
    List<String> parts = new ArrayList<>();
    if (value instanceof List) {
      for (Object element : (List<?>) value) parts.add(textOf(element));
    } else if (value instanceof Map) {
      Map<String, String> sorted = new TreeMap<>();
      ((Map<?, ?>) value).forEach((key, inner) -> sorted.put("" + key, textOf(inner)));
      sorted.values().removeAll(Collections.singleton(null));
      parts.add(Json.text(sorted));
    }
    return parts.isEmpty() ? null : Json.text(parts);
  }
}
