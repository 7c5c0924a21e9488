package assay;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Tells the runner what Surefire's launcher finds and does. */
public final class Listener implements TestExecutionListener {
  /** That of the outermost launcher, while it runs. A test may start another. */
  private static volatile Listener current;

  /** Across plans, since Surefire's reruns are new ones. */
  private static final Set<String> FAILED = new HashSet<>();

  private final Map<String, Unit> units = new LinkedHashMap<>();
  private final Map<String, Long> starts = new HashMap<>();
  private TestPlan plan;
  private Capture capture;

  static boolean isRunning() {
    return current != null;
  }

  public synchronized void testPlanExecutionStarted(TestPlan started) {
    if (isRunning() || System.getProperty("assay.scope") == null)
      return;
    current = this;
    plan = started;
    units.clear();
    for (TestIdentifier engine : plan.getRoots()) {
      for (Unit unit : Unit.below(plan, engine)) units.put(unit.node.getUniqueId(), unit);
    }
    capture = new Capture();
    if (Link.LISTING) {
      units.values().forEach(Unit::list);
      units.clear();
      Selection.dropEverything();
    } else if (!units.isEmpty()) {
      Link.send("opened");
      try {
        Link.UNFINISHED.createNewFile();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }

  public synchronized void testPlanExecutionFinished(TestPlan finished) {
    if (current != this)
      return;
    current = null;
    capture.close();
    if (units.isEmpty())
      return;
    Link.send("closed");
    if (!mustStop())
      Link.UNFINISHED.delete();
  }

  public synchronized void executionStarted(TestIdentifier node) {
    if (current != this)
      return;
    capture.take();
    starts.put(node.getUniqueId(), System.nanoTime());
    Unit unit = units.get(node.getUniqueId());
    if (unit == null)
      return;
    // A listener has no gentler way to cancel a plan.
    if (mustStop()) {
      Link.send("stopped");
      System.exit(1);
    }
    Link.send("begin", "unit", unit.key);
  }

  public synchronized void executionSkipped(TestIdentifier node, String reason) {
    if (current == this)
      settle(node, "skipped", null);
  }

  public synchronized void executionFinished(TestIdentifier node, TestExecutionResult result) {
    if (current != this)
      return;
    if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
      settle(node, "passed", null);
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      settle(node, "skipped", null);
    } else {
      settle(node, "failed", printable(result.getThrowable().orElseGet(AssertionError::new)));
    }
  }

  private static boolean mustStop() {
    return !FAILED.isEmpty() && Boolean.getBoolean("assay.stops");
  }

  private void settle(TestIdentifier node, String outcome, Throwable thrown) {
    String printed = capture.take();
    String output = thrown == null ? "" : trace(thrown) + printed;
    Long start = starts.remove(node.getUniqueId());
    long micros = start == null ? 0 : (System.nanoTime() - start) / 1000;
    Unit unit = unitOf(node);
    if (unit != null) {
      // A container is a result only if something befell it, now or before a rerun.
      if (node.isTest() || !outcome.equals("passed") || FAILED.contains(node.getUniqueId())) {
        report(unit, node, outcome, micros, thrown, output);
      }
      if (unit == units.get(node.getUniqueId()))
        end(unit);
      return;
    }
    if (outcome.equals("passed"))
      return;

    // A class that is disabled, or whose @BeforeAll threw, decides for the tests that never ran.
    boolean charged = false;
    for (Unit inside : units.values()) {
      if (inside.ended || !inside.node.getUniqueId().startsWith(node.getUniqueId() + "/"))
        continue;
      report(inside, inside.node, outcome, 0, thrown, output);
      end(inside);
      charged = true;
    }
    if (thrown != null && !charged) {
      String message = node.getLegacyReportingName() + " failed outside its tests: " + thrown;
      Link.send("error", "message", message, "output", output);
    }
  }

  private Unit unitOf(TestIdentifier node) {
    Unit unit = units.get(node.getUniqueId());
    return unit != null ? unit : plan.getParent(node).map(this::unitOf).orElse(null);
  }

  private static void report(Unit unit, TestIdentifier node, String outcome, long micros,
      Throwable thrown, String output) {
    if (thrown != null)
      FAILED.add(node.getUniqueId());
    Link.send("result", "unit", unit.key, "case", node.getUniqueId(), "name", unit.nameOf(node),
        "outcome", outcome, "micros", micros, "kind",
        thrown == null ? "" : thrown.getClass().getName(), "message",
        thrown == null ? "" : "" + thrown, "statement",
        thrown == null ? "" : statement(unit, thrown), "output", output);
  }

  private static void end(Unit unit) {
    unit.ended = true;
    Link.send("end", "unit", unit.key);
  }

  private static String statement(Unit unit, Throwable thrown) {
    return Arrays.stream(thrown.getStackTrace())
        .filter(frame -> frame.getClassName().startsWith(unit.outerClass()))
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .findFirst()
        .orElse("");
  }

  /** JUnit swallows what a listener throws, so a broken getMessage() would lose the failure. */
  private static Throwable printable(Throwable thrown) {
    try {
      trace(thrown);
      return thrown;
    } catch (RuntimeException | StackOverflowError error) {
      return new AssertionError(thrown.getClass().getName() + ", which cannot be printed");
    }
  }

  private static String trace(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text, true));
    return text.toString();
  }
}
