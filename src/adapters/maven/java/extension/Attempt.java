package assay.maven;

import assay.json.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One worker's run of one unit, which may span several JVMs. It sends the runner the results. */
final class Attempt {
  final Unit unit;
  /** The leaves that a new JVM must leave out. */
  final Set<String> settled = new HashSet<>();
  /** For a leaf that a crash cut short, how many of its cases have run. */
  final Map<String, Integer> casesRun = new HashMap<>();
  final Map<String, Node> cutShort = new HashMap<>();
  /** What Surefire has reported: see Recording. */
  final List<Message> parts = new ArrayList<>();
  /** The containers that have passed, which clears their failure in an earlier attempt. */
  final List<String> cleared = new ArrayList<>();
  /** How many of its classes, and of Surefire's reports on them, have yet to end in this JVM. */
  int open;
  /** What the watcher saw it cover: see Hits. */
  final List<String> hits = new ArrayList<>();
  long microsOutsideTests;
  boolean failed;
  boolean done;

  private final Worker worker;
  private final boolean replay;
  private final Map<String, List<String>> uidsById = new HashMap<>();
  private final Map<String, String> outcomes = new HashMap<>();
  /** Failures that Surefire's own reruns may yet clear. */
  private final Map<String, Message> held = new LinkedHashMap<>();

  Attempt(Worker worker, Unit unit, boolean replay) {
    this.worker = worker;
    this.unit = unit;
    this.replay = replay;
  }

  /** Counts the tests that share an id in the order in which they are first seen. */
  int occurrenceOf(Node node) {
    List<String> twins = uidsById.computeIfAbsent(node.id(), id -> new ArrayList<>());
    if (!twins.contains(node.uid))
      twins.add(node.uid);
    return twins.indexOf(node.uid) + 1;
  }

  void begin(Node node, long pid) {
    worker.link.send(about(node, "begin").with("pid", pid).with("reproduce", reproduce(node)));
  }

  /** A container is a result only if something befell it, now or before. */
  boolean owesResult(Node container) {
    return held.containsKey(container.uid)
        || (!outcomes.containsKey(container.uid) && unit.failedBefore.contains(keyOf(container)));
  }

  void report(Node node, Message fields) {
    Message result = about(node, "result");
    result.putAll(fields);
    String outcome = fields.text("outcome");
    if (outcome.equals("failed")) {
      failed = true;
      result.with("reproduce", reproduce(node))
          .with("final", worker.execution.settings.forbidsRetries);
    }
    Message earlier = held.get(node.uid);
    if (outcomes.containsKey(node.uid)) {
      worker.link.send(about(node, "pause"));
      if (outcome.equals("failed") && !outcomes.get(node.uid).equals("failed"))
        worker.error(node.id() + " ran again, and then failed", fields.text("output"));
    } else if (earlier != null && outcome.equals("passed")) {
      held.remove(node.uid);
      send(node.uid, result.with("reran", true));
    } else if (earlier != null) {
      earlier.with("reran", true);
      worker.link.send(about(node, "pause"));
    } else if (outcome.equals("failed") && worker.execution.settings.reruns) {
      held.put(node.uid, result);
      worker.link.send(about(node, "pause"));
    } else {
      send(node.uid, result);
    }
  }

  /** Notes a failure that the runner has already recorded, for a crash. */
  void charged(Node node) {
    failed = true;
    held.remove(node.uid);
    remember(node.uid, keyOf(node), "failed");
  }

  void releaseHeld() {
    held.forEach(this::send);
    held.clear();
  }

  /** Passes Surefire's report on, to be shown once it stands. */
  void store() {
    if (replay || parts.isEmpty())
      return;
    Message record = new Message()
                         .with("parts", new ArrayList<>(parts))
                         .with("cleared", cleared)
                         .with("stands", done && !failed && !worker.retry);
    worker.execution.reports.add(unit, record);
    parts.clear();
  }

  /** Passes on what it has covered in a JVM that has ended. */
  void storeHits(List<String> shared) throws IOException {
    hits.addAll(shared);
    worker.execution.coverage.collect(replay ? null : unit, hits);
    hits.clear();
  }

  void complete() {
    done = true;
    store();
    worker.finish(worker.message("done")
            .with("units", Collections.singleton(unit.number))
            .with("empty", outcomes.isEmpty())
            .with("ms", Math.max(microsOutsideTests, 0) / 1000));
  }

  private void send(String uid, Message result) {
    worker.link.send(result);
    remember(uid, result.text("test") + "\n" + result.get("occurrence"), result.text("outcome"));
  }

  private void remember(String uid, String key, String outcome) {
    outcomes.put(uid, outcome);
    if (replay || !outcome.equals("failed"))
      return;
    unit.failedBefore.add(key);
    worker.stopping |= worker.execution.listed.flag("failFast");
  }

  private String keyOf(Node node) {
    return node.id() + "\n" + occurrenceOf(node);
  }

  private String reproduce(Node node) {
    return worker.execution.reproduce.of(node.selector());
  }

  private Message about(Node node, String type) {
    return worker.message(type)
        .with("unit", unit.number)
        .with("test", node.id())
        .with("occurrence", occurrenceOf(node));
  }
}
