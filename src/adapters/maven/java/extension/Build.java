package assay.maven;

import assay.json.Message;
import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** What lasts across the starts of one Maven: which goals may run, and how it may end. */
@Named
@Singleton
public final class Build {
  private static final class Module {
    List<MojoExecution> plan = new ArrayList<>();
    int testGoalsLeft;
    /** The reply to its latest `close`. */
    Message closed;
    boolean integrationFailed;
    /** Failsafe's summary holds failures that are all quarantined. */
    boolean excused;
    /** A start that must stop, once the module has torn down what it set up for its tests. */
    Link stopping;
  }

  /** By folder, since Maven copies a project to run a forked lifecycle. */
  private final Map<File, Module> modules = new ConcurrentHashMap<>();
  private final Set<Throwable> explained = new HashSet<>();
  private MavenSession session;
  /** Opened before the first goal, because that depends on whether other runners take part. */
  private Link early;
  private boolean opened;
  private boolean sharing;
  private boolean alone;
  private SharedFolder sharedFolder;
  private boolean promised;
  private boolean passed = true;

  /** Runners know a start by its place in the command, so they cannot share modules under -T. */
  synchronized void begin(MavenSession begun) {
    session = begun;
    if (session.getRequest().getDegreeOfConcurrency() < 2)
      return;
    early = open();
    if (sharing) {
      session.getRequest().setDegreeOfConcurrency(1);
      session.getRequest().setBuilderId("singlethreaded");
    }
  }

  synchronized void plan(MavenProject project, List<MojoExecution> plan) {
    Module module = moduleOf(project);
    module.plan = plan;
    module.testGoalsLeft = (int) plan.stream().filter(Goals::runsTests).count();
    if (!opened && plan.stream().anyMatch(Build::leadsToTests))
      early = open();
  }

  /** Where a module only aggregates others, its `install` still comes before their tests. */
  private static boolean leadsToTests(MojoExecution goal) {
    return Goals.runsTests(goal) || Goals.phase(goal).equals("install");
  }

  List<MojoExecution> planOf(MavenProject project) {
    return moduleOf(project).plan;
  }

  /** Begins a start. Null if this Maven is to be left alone. */
  synchronized Link open() {
    if (early != null || alone) {
      Link link = early;
      early = null;
      return link;
    }
    Link link = new Link(buildFolders(), Reuse.caches(session));
    if (link.start.flag("alone")) {
      link.disconnect();
      alone = true;
    } else if (!opened && link.sharing()) {
      sharing = true;
      sharedFolder = new SharedFolder(link);
    }
    opened = true;
    return alone ? null : link;
  }

  /** Takes back a start that has listed nothing, for the next that is needed. */
  void keep(Link link) {
    synchronized (this) {
      if (early == null) {
        early = link;
        return;
      }
    }
    link.call(Message.of("close").with("more", true));
    link.end();
  }

  /** Closes a module's start, and returns the reply. */
  Message close(Link link, MavenProject project, boolean more) {
    Message closed = link.call(Message.of("close").with("more", more));
    synchronized (this) {
      moduleOf(project).closed = closed;
      promised = more;
      passed = closed.flag("passed");
    }
    return closed;
  }

  /** Says whether a later goal may run tests. If none does, `finish` keeps the promise. */
  synchronized boolean hasMoreTests() {
    for (MavenProject project : session.getProjects()) {
      Module module = modules.get(project.getBasedir());
      if (module == null ? !project.getPackaging().equals("pom") : module.testGoalsLeft > 0)
        return true;
    }
    return false;
  }

  void end(Link link, MavenProject project, MojoExecution goal) {
    Module module = moduleOf(project);
    module.integrationFailed |= Goals.isFailsafe(goal) && !module.closed.flag("startPassed");
    if (module.closed.text("action").equals("stop")
        && Goals.phase(goal).equals("integration-test")) {
      module.stopping = link;
    } else {
      link.end();
    }
  }

  void excuseSummary(MavenProject project) {
    moduleOf(project).excused = true;
  }

  /** Is asked before each goal. Null if the goal is to run. */
  String reasonToLeaveOut(MavenProject project, MojoExecution goal) {
    Module module = moduleOf(project);
    synchronized (this) {
      module.testGoalsLeft -= Goals.runsTests(goal) ? 1 : 0;
    }
    if (module.stopping != null)
      return Goals.tearsDown(goal) ? null : "the command stops after these tests";
    if (Goals.publishes(goal) && module.closed == null)
      askForModuleWithoutTests(project);
    if (module.closed == null)
      return null;
    if (module.closed.text("action").equals("skip")
        && (Goals.isGate(goal) || Goals.publishes(goal)))
      return "only a part of the tests ran";
    if (Goals.publishes(goal) && sharing && !module.closed.flag("first"))
      return "another shard publishes this module";
    if (Goals.judgesTests(goal) && module.excused && !module.integrationFailed)
      return "the tests that failed are quarantined";
    return null;
  }

  /** Only the reply to a `close` says whether this runner may publish. */
  private void askForModuleWithoutTests(MavenProject project) {
    Link link = opened ? open() : null;
    if (link != null) {
      close(link, project, true);
      link.end();
    }
  }

  /** Lets the runners in one folder run a goal one after another. They run tests side by side. */
  SharedFolder.Turn takeTurn(MavenProject project, MojoExecution goal) {
    return Goals.runsTests(goal) ? new SharedFolder.Turn() : takeTurnToReport(project, goal);
  }

  SharedFolder.Turn takeTurnToReport(MavenProject project, MojoExecution goal) {
    return sharedFolder == null ? new SharedFolder.Turn() : sharedFolder.take(project, goal);
  }

  /** A failure that the tests' own results account for is no suite error. */
  synchronized void testGoalFailed(MavenProject project, Throwable failure) {
    Message closed = moduleOf(project).closed;
    if (closed != null && !closed.flag("passed"))
      explained.add(failure);
  }

  /** Fails a goal that saw only passes where Assay did not, as under `failOnFlaky`. */
  void failIfOverruled(MavenProject project, MojoExecution goal, Object mojo)
      throws MojoExecutionException {
    Module module = moduleOf(project);
    boolean failed = Goals.isFailsafe(goal)
        ? Goals.judgesTests(goal) && module.integrationFailed
        : module.closed.text("action").equals("finish") && !module.closed.flag("startPassed");
    if (failed && !Reflection.<Boolean>get(mojo, "testFailureIgnore"))
      throw new MojoExecutionException("Assay's verdict on these tests is not a pass");
  }

  void leave(MavenProject project) {
    Module module = moduleOf(project);
    synchronized (this) {
      module.testGoalsLeft = 0;
    }
    if (module.stopping != null)
      module.stopping.end();
  }

  /** Reports the goals that failed, and keeps Maven from exiting with 0 after a failure. */
  void finish(MavenSession ended) throws MavenExecutionException {
    if (!opened || alone)
      return;
    List<Throwable> errors = new ArrayList<>(ended.getResult().getExceptions());
    errors.removeIf(error -> explained.contains(error.getCause()));
    if (early != null || promised || !errors.isEmpty()) {
      Link link = open();
      for (Throwable error : errors) {
        String text = String.valueOf(error.getMessage()).replaceAll("\033\\[[0-9;]*m", "");
        link.send(Message.of("error").with("message", text.split("\n")[0]).with("output", text));
      }
      passed = link.call(Message.of("close")).flag("passed");
      link.end();
    }
    if (passed)
      return;
    // Undoes --fail-never, now that every goal has run.
    ended.getRequest().setReactorFailureBehavior(MavenExecutionRequest.REACTOR_FAIL_AT_END);
    if (!ended.getResult().hasExceptions())
      throw new MavenExecutionException("Assay's run has not passed", (Throwable) null);
  }

  private Module moduleOf(MavenProject project) {
    File folder = project.getBasedir() == null ? new File("") : project.getBasedir();
    return modules.computeIfAbsent(folder, key -> new Module());
  }

  private Set<String> buildFolders() {
    Set<String> globs = new TreeSet<>();
    globs.add(SharedFolder.PATH + "/**");
    for (MavenProject project : session.getProjects())
      globs.add("**/" + new File(project.getBuild().getDirectory()).getName() + "/**");
    return globs;
  }
}
