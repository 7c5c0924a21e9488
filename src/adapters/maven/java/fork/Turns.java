package assay.fork;

import assay.json.Message;
import assay.watcher.Watch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Tells the watcher whose turn it is, and the extension what each unit has covered. JUnit sets a
 * class up before it says that the class has started, so a turn begins when the last has ended.
 */
final class Turns {
  /** Null unless this JVM has the watcher. */
  static Turns current;

  private final Channel channel;
  private final Map<String, Integer> unitsByClass = new HashMap<>();
  private final Deque<TestIdentifier> coming = new ArrayDeque<>();
  private TestPlan plan;
  private boolean isDecided;
  private boolean isWatching;
  private Integer open;
  private Thread thread;

  Turns(Channel channel) {
    this.channel = channel;
    for (Message unit : channel.job.objects("watched")) {
      for (String name : unit.texts("classes")) unitsByClass.put(name, (int) unit.number("unit"));
    }
  }

  boolean isWatching() {
    return isWatching;
  }

  void plan(TestPlan started) {
    plan = started;
    thread = Thread.currentThread();
    boolean isKnown = true;
    for (TestIdentifier engine : plan.getRoots()) {
      for (TestIdentifier top : plan.getChildren(engine)) {
        isKnown &= engine.getUniqueId().matches("\\[engine:junit-(jupiter|vintage)]")
            && unitOf(top) != null;
      }
    }
    decide(isKnown);
    if (isWatching && !isKnown)
      abandon();
  }

  void started(TestIdentifier node) {
    if (isWatching && plan.getRoots().contains(node)) {
      coming.clear();
      coming.addAll(plan.getChildren(node));
      turnTo(coming.peek(), false);
    } else if (isTop(node) && !unitOf(node).equals(open)) {
      // The open unit has set this one up.
      turnTo(node, true);
    }
  }

  /** Is also called for a node that is skipped. */
  void finished(TestIdentifier node) {
    if (isTop(node)) {
      started(node);
      coming.remove(node);
      turnTo(coming.peek(), false);
    } else if (isWatching && plan.getRoots().contains(node)) {
      turnTo(null, false);
    }
  }

  /** Is called once Surefire's provider has returned. That runs no plan if it finds no tests. */
  void finish() {
    decide(true);
    turnTo(null, false);
    send(Message.of("covered"), Watch.finish());
  }

  private void decide(boolean isKnown) {
    if (isDecided)
      return;
    isDecided = true;
    isWatching = isKnown && unitsByClass.keySet().stream().allMatch(Watch::sees);
    guarded(() -> {
      if (isWatching) {
        for (Message unit : channel.job.objects("watched"))
          Watch.declare((int) unit.number("unit"), unit.texts("classes"));
      } else {
        Watch.goPlain();
        send(Message.of("covered").with("plain", true), Watch.finish());
      }
    });
  }

  private void turnTo(TestIdentifier top, boolean leaks) {
    if (!isWatching)
      return;
    if (thread != null && thread != Thread.currentThread()) {
      abandon();
      return;
    }
    guarded(() -> {
      if (open != null)
        send(Message.of("covered").with("unit", open), Watch.end(leaks));
      send(Message.of("covered"), Watch.share());
      open = top == null ? null : unitOf(top);
      if (open != null)
        Watch.begin(open);
    });
  }

  /** JUnit would swallow a fault, and the trace would lack what the watcher had yet to say. */
  private void guarded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error fault) {
      abandon();
    }
  }

  /** It is too late to go plain, so nothing of this JVM can be reused. */
  private void abandon() {
    isWatching = false;
    send(Message.of("covered").with("lost", true), Watch.finish());
  }

  private void send(Message message, List<String> hits) {
    if (!Watch.isWhole())
      message.with("lost", true);
    if (!hits.isEmpty() || message.flag("lost") || message.flag("plain"))
      channel.send(message.with("hits", hits));
  }

  private boolean isTop(TestIdentifier node) {
    return isWatching && plan.getRoots().contains(plan.getParent(node).orElse(null));
  }

  private Integer unitOf(TestIdentifier top) {
    Object source = top.getSource().orElse(null);
    String name = source instanceof ClassSource ? ((ClassSource) source).getClassName() : "";
    while (!unitsByClass.containsKey(name) && name.contains("$"))
      name = name.substring(0, name.lastIndexOf('$'));
    return unitsByClass.get(name);
  }
}
