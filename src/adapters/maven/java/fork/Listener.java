package assay.fork;

import assay.json.Message;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Tells the extension what Surefire's launcher finds and does. */
public final class Listener implements TestExecutionListener {
  /** That of the outermost launcher, while it runs. A test may start another. */
  private static volatile Listener current;
  private static volatile boolean begun;
  private static volatile boolean stopsAfterClass;
  private static volatile boolean stopsNow;

  private final Channel channel = Channel.current;
  private final Turns turns = Turns.current;
  private final Map<String, Long> starts = new ConcurrentHashMap<>();
  private TestPlan plan;

  static boolean hasBegun() {
    return begun;
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    if (current != null || channel == null)
      return;
    current = this;
    begun = true;
    plan = started;
    List<Message> nodes = new ArrayList<>();
    for (TestIdentifier engine : plan.getRoots()) addTree(engine, nodes);
    channel.send(Message.of("plan").with("nodes", nodes));
    if (turns != null)
      turns.plan(plan);
  }

  @Override
  public void testPlanExecutionFinished(TestPlan finished) {
    if (current == this)
      current = null;
  }

  @Override
  public void dynamicTestRegistered(TestIdentifier node) {
    if (current == this)
      channel.send(describe(node).with("type", "registered"));
  }

  @Override
  public void executionStarted(TestIdentifier node) {
    if (current != this)
      return;
    // A listener has no gentler way to cancel a plan.
    if (stopsNow || (stopsAfterClass && isTop(node)))
      System.exit(1);
    if (turns != null)
      turns.started(node);
    channel.send(Message.of("started").with("uid", node.getUniqueId()));
    starts.put(node.getUniqueId(), System.nanoTime());
  }

  @Override
  public void executionSkipped(TestIdentifier node, String reason) {
    if (current != this)
      return;
    if (turns != null)
      turns.finished(node);
    channel.send(Message.of("skipped").with("uid", node.getUniqueId()));
  }

  @Override
  public void executionFinished(TestIdentifier node, TestExecutionResult result) {
    if (current != this)
      return;
    Long start = starts.remove(node.getUniqueId());
    Message finished = Message.of("finished")
                           .with("uid", node.getUniqueId())
                           .with("micros", start == null ? 0 : (System.nanoTime() - start) / 1000);
    // The runner has signalled this JVM, which must not take another test with it.
    long limit = channel.job.number("timeoutMs");
    if (node.isTest() && limit > 0 && finished.number("micros") / 1000 >= limit) {
      stopsNow = true;
      finished.with("leaves", true);
    }
    if (turns != null)
      turns.finished(node);
    if (channel.job.flag("covers") && isTop(node) && (turns == null || !turns.isWatching()))
      saveCoverage();
    if (result.getStatus() != TestExecutionResult.Status.FAILED) {
      boolean passed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
      channel.send(finished.with("outcome", passed ? "passed" : "skipped"));
      return;
    }
    Throwable thrown = result.getThrowable().orElse(new AssertionError());
    channel.send(finished.with("outcome", "failed").with("failure", describe(thrown)));
    if (!channel.mayGoOn())
      stopsAfterClass = true;
  }

  /** An engine, or a top-level class. */
  private boolean isTop(TestIdentifier node) {
    return plan.getRoots().contains(plan.getParent(node).orElse(node));
  }

  private void addTree(TestIdentifier node, List<Message> nodes) {
    nodes.add(describe(node));
    for (TestIdentifier child : plan.getChildren(node)) addTree(child, nodes);
  }

  private static Message describe(TestIdentifier node) {
    Message message = new Message()
                          .with("uid", node.getUniqueId())
                          .with("parent", node.getParentId().orElse(null))
                          .with("name", node.getLegacyReportingName())
                          .with("test", node.isTest());
    Object source = node.getSource().orElse(null);
    if (source instanceof ClassSource)
      message.with("class", ((ClassSource) source).getClassName());
    if (source instanceof MethodSource) {
      message.with("class", ((MethodSource) source).getClassName())
          .with("method", ((MethodSource) source).getMethodName());
    }
    return message;
  }

  private static Message describe(Throwable thrown) {
    Message failure = new Message().with("kind", thrown.getClass().getName());
    try {
      StringWriter trace = new StringWriter();
      thrown.printStackTrace(new PrintWriter(trace, true));
      List<Message> frames = new ArrayList<>();
      for (StackTraceElement frame : thrown.getStackTrace()) {
        frames.add(new Message()
                .with("class", frame.getClassName())
                .with("place", frame.getFileName() + ":" + frame.getLineNumber()));
      }
      return failure.with("message", "" + thrown)
          .with("trace", trace.toString())
          .with("frames", frames);
    } catch (RuntimeException | StackOverflowError error) {
      // JUnit swallows what a listener throws, so a broken getMessage() would lose the failure.
      return describe(new AssertionError(failure.text("kind") + ", which cannot be printed"));
    }
  }

  /** Has JaCoCo write what is covered so far, which a later crash would otherwise lose. */
  private void saveCoverage() {
    try {
      Object agent = Class.forName("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
      Class.forName("org.jacoco.agent.rt.IAgent")
          .getMethod("dump", boolean.class)
          .invoke(agent, false);
    } catch (ReflectiveOperationException notRunning) {
      // Offline instrumentation starts JaCoCo only with the first instrumented class.
    }
  }
}
