package assay.maven;

import assay.json.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.AbstractMojoExecutionException;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** One execution of Surefire's `test` or Failsafe's `integration-test`, as a start. */
final class Execution {
  /** A JVM's start, and the time in which it loads and compiles what another already has. */
  private static final int WORKER_START_MS = 3500;

  final MavenProject project;
  final Surefire surefire;
  final ClassPath classPath;
  Link link;
  Settings settings;
  Reproduce reproduce;
  List<Unit> units;
  /** The reply to `list`. */
  Message listed;
  Reports reports;
  Coverage coverage;
  /** Null unless the run reuses results. */
  Reuse reuse;

  private final Build build;
  private final MojoExecutionEvent event;
  private final MojoExecution goal;

  Execution(Build build, MojoExecutionEvent event) {
    this.build = build;
    this.event = event;
    project = event.getProject();
    goal = event.getExecution();
    surefire = new Surefire(event.getMojo());
    classPath = new ClassPath(surefire, event.getSession());
  }

  /** Where there is nothing to run, it leaves the goal to say so itself. */
  void run() throws MojoExecutionException {
    try {
      if (Reflection.<Boolean>call(surefire.mojo, "isSkipExecution"))
        return;
      List<String> classes = Undriven.canScan(goal) ? surefire.scan() : null;
      if (classes != null && classes.isEmpty() && !Undriven.hasSuiteFiles(surefire.mojo))
        return;
      link = build.open();
      if (link == null)
        return;
      runTests(classes);
      surefire.disarm();
    } catch (Exception | LinkageError fault) {
      if (fault instanceof AbstractMojoExecutionException) {
        abandon();
        throw Reflection.rethrow(fault);
      }
      link = link == null ? build.open() : link;
      if (link != null)
        link.fail(fault);
      throw new MojoExecutionException("Assay's extension failed", fault);
    }
  }

  /** Hands back a start in which Surefire has refused its parameters. */
  private void abandon() {
    if (link != null && listed == null)
      build.keep(link);
  }

  private void runTests(List<String> classes) throws Exception {
    settings = new Settings(event, build.planOf(project));
    reproduce = new Reproduce(link, Goals.isFailsafe(goal));
    reuse = link.reuses() ? new Reuse(this, event) : null;
    settings.fixSeeds(link.start.number("seed"));
    String obstacle = surefire.chooseProvider(goal.getVersion(), project);
    if (obstacle != null) {
      new Undriven(this, obstacle).run(classes);
      return;
    }
    if (!surefire.prepare()) {
      abandon();
      return;
    }
    coverage = new Coverage(this);
    reports = new Reports(this);
    Message list = Message.of("list").with("reuse", reuse == null ? null : reuse.describe(name()));
    list(classes, settings.describe(list), false);
    Link.readNatives(listed, this::receive);
    reports.showHeld();
    runLanes();
    surefire.removeTemporaryFiles();

    Message closed = close();
    try (SharedFolder.Turn turn = build.takeTurnToReport(project, goal)) {
      if (closed.text("action").equals("finish"))
        Link.readNatives(closed, this::receive);
      reports.finish(closed);
    } finally {
      end();
    }
    failIfOverruled();
  }

  /** `together` keeps all of the classes in one batch. */
  void list(List<String> classes, Message list, boolean together) {
    units = Unit.of(classes);
    List<Message> entries = new ArrayList<>();
    String name = name();
    for (Unit unit : units) {
      entries.add(unit.listed(link, project, reproduce)
              .with("bonds", together ? Collections.singleton(name) : null));
    }
    listed = link.call(list.with("units", entries)
            .with("name", name)
            .with("reproduce", reproduce.command)
            .with("takes", "batch")
            .with("workerStartMs", WORKER_START_MS));
  }

  private String name() {
    return String.join(
        ":", link.relative(project.getBasedir()), goal.getGoal(), goal.getExecutionId());
  }

  /** Asks for a new worker. Null if there is no more work. */
  Message take() {
    Message taken = link.call(Message.of("take").with("list", listed.number("list")));
    return taken.objects("tasks").isEmpty() ? null : taken;
  }

  /**
   * Stores data for whichever runner finishes this start, and for runs that reuse it. Without a
   * unit it is the listing's.
   */
  void store(Unit unit, Message data) {
    link.send(nativeOf(data).with("unit", unit == null ? null : unit.number));
  }

  /** Stores data of the listing that no later run needs. */
  void share(Message data) {
    Message message = nativeOf(data);
    message.put("for", null);
    link.send(message);
  }

  private Message nativeOf(Message data) {
    return Message.of("native")
        .with("list", listed.number("list"))
        .with("data", reuse == null ? data : Reuse.portable(link, data));
  }

  Message close() {
    return build.close(link, project, build.hasMoreTests());
  }

  void end() {
    build.end(link, project, goal);
  }

  void failIfOverruled() throws MojoExecutionException {
    build.failIfOverruled(project, goal, surefire.mojo);
  }

  void excuseSummary() {
    build.excuseSummary(project);
  }

  private void receive(Message stored) {
    Message data = Reuse.local(link, stored.object("data"));
    if (data.containsKey("coverage") || data.containsKey("hits")) {
      coverage.receive(data);
    } else if (data.containsKey("file")) {
      Products.receive(this, data);
    } else {
      reports.hold(
          stored.get("unit") == null ? null : units.get((int) stored.number("unit")), data);
    }
  }

  private void runLanes() throws InterruptedException {
    List<Thread> lanes = new ArrayList<>();
    while (lanes.size() < listed.number("workers")) {
      Thread lane = new Thread(this::runLane, "assay-lane-" + lanes.size());
      lane.start();
      lanes.add(lane);
    }
    for (Thread lane : lanes) lane.join();
  }

  private void runLane() {
    try {
      for (Message taken = take(); taken != null; taken = take()) new Worker(this, taken).run();
    } catch (IOException | ReflectiveOperationException | InterruptedException | RuntimeException
        | Error fault) {
      link.fail(fault);
    } catch (Exception refusal) {
      // Surefire's own, such as for a library that it cannot resolve.
      link.send(Message.of("refuse").with("message", refusal.getMessage()));
    }
  }
}
