package assay;

import java.io.File;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;

/** Adjusts each goal after Maven has configured it, since a POM would override a -D option. */
public final class Extension implements MojoExecutionListener {
  /** They did their work for the listing, and would now rewrite what other shards are using. */
  private static final List<String> BUILDERS =
      Arrays.asList("maven-clean-plugin", "maven-resources-plugin", "maven-compiler-plugin");

  /** Under -T, modules take turns to test, so that a crash has one suspect. */
  private final ReentrantLock turn = new ReentrantLock();

  public Extension() {
    Link.send("loaded");
  }

  public void beforeMojoExecution(MojoExecutionEvent event) {
    Object mojo = event.getMojo();
    String plugin = event.getExecution().getArtifactId();
    if (plugin.equals("maven-install-plugin") || (!Link.LISTING && BUILDERS.contains(plugin))) {
      set(mojo, "skip", true);
      set(mojo, "skipMain", true);
    }
    if (!isTestPlugin(event))
      return;
    set(mojo, "summaryFile", new File(Link.FOLDER, name(event.getProject().getBasedir()) + ".xml"));
    set(mojo, "reportsDirectory", reports(event));
    set(mojo, "failIfNoTests", false);
    // A failed test must not keep later modules from running. No test runs for the listing.
    set(mojo, "testFailureIgnore", !Link.LISTING);
    if (runsTests(event)) {
      turn.lock();
      prepareTests(event);
    }
  }

  public void afterMojoExecutionSuccess(MojoExecutionEvent event) {
    if (!turn.isHeldByCurrentThread())
      return;
    String[] reports = reports(event).list((folder, name) -> name.startsWith("TEST-"));
    Link.send("executed", "ranTests", reports != null && reports.length > 0);
    turn.unlock();
  }

  public void afterExecutionFailure(MojoExecutionEvent event) {
    afterMojoExecutionSuccess(event);
    Link.send("broke", "goal",
        event.getExecution().getArtifactId() + ":" + event.getExecution().getGoal());
  }

  @SuppressWarnings("unchecked")
  private static void prepareTests(MojoExecutionEvent event) {
    Object mojo = event.getMojo();
    String scope = scope(event);
    boolean reruns = count(mojo, "rerunFailingTestsCount") > 0;
    boolean integration = event.getExecution().getGoal().equals("integration-test");
    Link.send("executing", "module", Link.relative(event.getProject().getBasedir()), "integration",
        integration, "reruns", reruns, "stopAfter", count(mojo, "skipAfterFailureCount"));
    boolean wanted = Link.WANTED.stream().anyMatch(unit -> unit.startsWith(scope + " "));
    if (!Link.LISTING && (!wanted || Link.UNFINISHED.exists()))
      set(mojo, "skip", true);

    set(mojo, "skipAfterFailureCount", 0);
    set(mojo, "disableXmlReport", false);
    set(mojo, "tempDir", "surefire-" + UUID.randomUUID());
    runOneAtATime(mojo);

    List<String> path = new ArrayList<>();
    Object usersPath = get(mojo, "additionalClasspathElements");
    if (usersPath != null)
      path.addAll(Arrays.asList((String[]) usersPath));
    path.addAll(Arrays.asList(System.getenv("ASSAY_MAVEN_TEST_PATH").split(":")));
    set(mojo, "additionalClasspathElements", path.toArray(new String[0]));

    Map<String, String> variables = new HashMap<>();
    Object usersVariables = get(mojo, "systemPropertyVariables");
    if (usersVariables != null)
      variables.putAll((Map<String, String>) usersVariables);
    variables.put("assay.scope", scope);
    variables.put(
        "assay.sources", String.join(":", event.getProject().getTestCompileSourceRoots()));
    variables.put("assay.stops", "" + (!reruns && new File(Link.FOLDER, "fail-fast").exists()));
    set(mojo, "systemPropertyVariables", variables);
  }

  /** Shards take the place of forks and threads. */
  private static void runOneAtATime(Object mojo) {
    if (!"0".equals(get(mojo, "forkCount")))
      set(mojo, "forkCount", "1");
    set(mojo, "parallel", null);
    Properties properties = new Properties();
    Object users = get(mojo, "properties");
    if (users != null)
      properties.putAll((Properties) users);
    properties.setProperty("configurationParameters",
        properties.getProperty("configurationParameters", "")
            + "\njunit.jupiter.execution.parallel.enabled=false");
    set(mojo, "properties", properties);
  }

  private static boolean isTestPlugin(MojoExecutionEvent event) {
    return event.getExecution().getArtifactId().matches("maven-(surefire|failsafe)-plugin");
  }

  private static boolean runsTests(MojoExecutionEvent event) {
    return event.getExecution().getGoal().matches("test|integration-test");
  }

  private static String scope(MojoExecutionEvent event) {
    return Link.word(String.join(":", Link.relative(event.getProject().getBasedir()),
        event.getExecution().getGoal(), event.getExecution().getExecutionId()));
  }

  private static File reports(MojoExecutionEvent event) {
    return new File(Link.FOLDER, name(scope(event)));
  }

  private static String name(Object key) {
    return UUID.nameUUIDFromBytes(Link.word(key).getBytes()).toString();
  }

  private static int count(Object mojo, String parameter) {
    Object value = get(mojo, parameter);
    return value == null ? 0 : (Integer) value;
  }

  /** Null where this goal, or this version of it, has no such parameter. */
  private static Field field(Object mojo, String parameter) {
    for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!field.getName().equals(parameter))
          continue;
        field.setAccessible(true);
        return field;
      }
    }
    return null;
  }

  private static Object get(Object mojo, String parameter) {
    try {
      Field field = field(mojo, parameter);
      return field == null ? null : field.get(mojo);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  private static void set(Object mojo, String parameter, Object value) {
    try {
      Field field = field(mojo, parameter);
      if (field != null)
        field.set(mojo, value);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }
}
