package assay.maven;

import assay.json.Message;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Collectors;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.plugin.AbstractMojoExecutionException;
import org.apache.maven.plugin.Mojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;

/** Runs an execution that Assay cannot drive as it is, once, and reads its own reports. */
final class Undriven {
  private static final String NEEDS = "Surefire 3.0.0 and JUnit 5.7, or later";

  private final Execution execution;
  private final Link link;
  private final Mojo mojo;
  private final String subject;
  private final Map<String, Integer> occurrences = new HashMap<>();
  private final Map<String, Unit> wanted = new LinkedHashMap<>();
  private long worker;
  private boolean failed;

  Undriven(Execution execution, String obstacle) {
    this.execution = execution;
    link = execution.link;
    mojo = execution.surefire.mojo;
    subject = link.relative(execution.project.getFile()) + " uses " + obstacle;
  }

  static boolean canScan(MojoExecution goal) {
    return new ComparableVersion(goal.getVersion()).compareTo(new ComparableVersion("2.12.4")) >= 0;
  }

  /** TestNG's suite files choose the tests, whatever the scan finds. */
  static boolean hasSuiteFiles(Mojo mojo) {
    File[] files = Reflection.get(mojo, "suiteXmlFiles");
    return files != null && files.length > 0;
  }

  /** `classes` is null if this version cannot list them. */
  void run(List<String> classes) throws Exception {
    if (classes == null || link.sharing()
        || Boolean.TRUE.equals(Reflection.get(mojo, "disableXmlReport"))) {
      String limit = link.sharing() ? "to share its tests among runners" : "to see its tests";
      link.send(Message.of("refuse").with("message",
          subject + ". Assay needs " + NEEDS + ", " + limit
              + ". Otherwise use `framework: command` with `reports`"));
      throw new MojoFailureException("Assay cannot run these tests");
    }
    link.send(Message.of("note").with("text",
        subject + ", so its tests ran as they would without Assay. Shards and retries need "
            + NEEDS));
    String whole = execution.project.getArtifactId();
    boolean scans = !hasSuiteFiles(mojo);
    Message list = Message.of("list").with("reuse", new Message().with("never", subject));
    execution.list(scans ? classes : Collections.singletonList(whole), list, true);
    Message taken = execution.take();
    AbstractMojoExecutionException thrown = taken == null ? null : runTests(taken);
    if (taken != null && execution.take() != null) {
      link.send(Message.of("refuse").with(
          "message", subject + ". To run its tests again Assay needs " + NEEDS));
      throw new MojoFailureException("Assay cannot run these tests again");
    }
    Message closed = execution.close();
    boolean excused = failed && closed.flag("startPassed") && !execution.settings.forbidsRetries;
    if (excused)
      execution.excuseSummary();
    execution.end();
    if (thrown != null && !excused && closed.text("action").equals("finish"))
      throw thrown;
    execution.failIfOverruled();
  }

  private AbstractMojoExecutionException runTests(Message taken) throws Exception {
    worker = taken.number("worker");
    for (Message task : taken.objects("tasks")) {
      Unit unit = execution.units.get((int) task.number("unit"));
      wanted.put(unit.id, unit);
    }
    if (wanted.size() < execution.units.size() && Reflection.get(mojo, "test") == null)
      Reflection.set(mojo, "test", String.join(",", wanted.keySet()).replace('.', '/'));
    // Surefire keeps the patterns of the scan that it has just made.
    Reflection.set(mojo, "includedExcludedTests", null);
    Reflection.set(mojo, "specificTests", null);
    execution.settings.applyEnvironment(
        link.start.object("env"), taken.objects("shards").get(0).object("env"));

    XmlReports reports = new XmlReports(Reflection.get(mojo, "reportsDirectory"));
    AbstractMojoExecutionException thrown = null;
    Timer pulse = keepAlive();
    try {
      mojo.execute();
    } catch (AbstractMojoExecutionException failure) {
      thrown = failure;
    } finally {
      pulse.cancel();
    }
    List<Unit> seen = new ArrayList<>();
    for (Message result : reports.readNew()) seen.add(report(result));
    String fault = thrown != null && (!failed || isCrash(thrown.getMessage()))
        ? thrown.getMessage()
        : XmlReports.failureIn(Reflection.get(mojo, "summaryFile"));
    if (fault != null) {
      failed = false;
      link.send(
          Message.of("error").with("message", fault.trim().split("\n")[0]).with("output", fault));
    }
    for (boolean empty : new boolean[] {false, true}) {
      link.send(Message.of("done")
              .with("worker", worker)
              .with("empty", empty)
              .with("units",
                  wanted.values()
                      .stream()
                      .filter(unit -> seen.contains(unit) != empty)
                      .map(unit -> unit.number)
                      .collect(Collectors.toList())));
    }
    link.call(Message.of("exit").with("worker", worker).with("code", 0));
    return thrown;
  }

  /** No test's start can be seen, so the runner must not take the silence for a hang. */
  private Timer keepAlive() {
    Timer timer = new Timer(true);
    long period = link.start.number("testTimeoutMs") / 2;
    TimerTask speak = new TimerTask() {
      @Override
      public void run() {
        link.call(Message.of("flush"));
      }
    };
    if (period > 0)
      timer.schedule(speak, period, period);
    return timer;
  }

  private static boolean isCrash(String message) {
    return message.matches("(?s).*(forked VM|forked process|in the fork|starting fork).*");
  }

  private Unit report(Message result) {
    String className = (String) result.remove("class");
    // A suite's report may name classes that the scan did not find.
    Unit unit = wanted.getOrDefault(Unit.outerClass(className), wanted.values().iterator().next());
    String name = (String) result.remove("name");
    // Surefire's provider for plain classes repeats the class in the name.
    name = name.startsWith(className + ".") ? name.substring(className.length() + 1) : name;
    String id = unit.testId(className, name.isEmpty() ? className : name);
    if (result.text("outcome").equals("failed")) {
      failed = true;
      result.with("final", true).with("reproduce", execution.reproduce.of(className));
    }
    link.send(result.with("type", "result")
            .with("worker", worker)
            .with("unit", unit.number)
            .with("test", id)
            .with("occurrence", occurrences.merge(id, 1, Integer::sum)));
    return unit;
  }
}
