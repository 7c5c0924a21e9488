package assay.maven;

import assay.json.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Shows Surefire's own reporters each class once, with the results that stand. So they print the
 * summary and write the files, and Surefire judges the whole as it would without Assay.
 */
final class Reports {
  private final Execution execution;
  private final Reporter reporter;
  private final Map<Unit, Merger> held = new LinkedHashMap<>();
  private final Set<Unit> shown = new HashSet<>();
  private final List<Merger> rest = new ArrayList<>();
  private String broken;
  private boolean timedOut;

  Reports(Execution execution) throws ReflectiveOperationException {
    this.execution = execution;
    reporter = new Reporter(execution.surefire);
  }

  /** Takes an attempt's record. The unit is null for what belongs to none. */
  synchronized void add(Unit unit, Message record) {
    if (execution.link.sharing() || execution.reuse != null)
      execution.store(unit, record);
    if (execution.link.sharing())
      return;
    hold(unit, record);
    if (record.flag("stands") && shown.add(unit))
      reporter.repeat(held.remove(unit).calls());
  }

  /** Shows the reused units, which are all that is held before any test has run. */
  synchronized void showHeld() {
    for (Unit unit : execution.units) {
      if (held.containsKey(unit) && shown.add(unit))
        reporter.repeat(held.remove(unit).calls());
    }
  }

  /**
   * Notes that a JVM failed as a whole: `key` is "broken", with Surefire's words, or "timedOut".
   */
  void breakOff(String key, Object value) {
    add(null, new Message().with(key, value));
  }

  /** Passes on output from outside any class. */
  synchronized void print(Message output) {
    reporter.repeat(Collections.singletonList(output));
  }

  synchronized void hold(Unit unit, Message record) {
    broken = broken == null ? record.text("broken") : broken;
    timedOut |= record.flag("timedOut");
    if (shown.contains(unit))
      return;
    Merger merger = unit == null ? new Merger() : held.computeIfAbsent(unit, key -> new Merger());
    merger.add(record);
    if (unit == null)
      rest.add(merger);
  }

  /** Throws what Surefire would, unless the run is partial or another runner finishes it. */
  synchronized void finish(Message closed) throws ReflectiveOperationException {
    boolean whole = closed.text("action").equals("finish");
    if (!whole && execution.link.sharing())
      return;
    Map<Long, List<Message>> failures =
        closed.objects("failures")
            .stream()
            .collect(Collectors.groupingBy(one -> one.number("unit")));
    for (Unit unit : execution.units) {
      Merger merger = held.remove(unit);
      if (merger != null) {
        merger.excuse(failures.getOrDefault((long) unit.number, new ArrayList<>()));
        reporter.repeat(merger.calls());
      }
    }
    for (Merger merger : rest) reporter.repeat(merger.calls());
    Object result = reporter.close();
    if (whole)
      execution.surefire.judge(result, broken == null ? null : forkException(), timedOut);
  }

  private Exception forkException() throws ReflectiveOperationException {
    return (Exception) execution.surefire
        .type("org.apache.maven.surefire.booter.SurefireBooterForkException")
        .getConstructor(String.class)
        .newInstance(broken);
  }
}
