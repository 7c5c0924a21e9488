package assay.maven;

import static assay.maven.Reflection.call;
import static assay.maven.Reflection.get;
import static assay.maven.Reflection.set;

import assay.json.Message;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** What the user has asked of one execution, and the changes that let Assay start its JVMs. */
final class Settings {
  private static final String JUNIT_SEED = "junit.jupiter.execution.order.random.seed";

  final boolean reruns;
  final boolean reusesForks;
  /** The repository has its own rule against flakes. */
  final boolean forbidsRetries;
  final String argLine;

  private final MojoExecutionEvent event;
  private final Object mojo;
  private final int forks;
  private final int stopAfter;
  private final Map<String, String> variables = new HashMap<>();
  private final List<String> excluded = new ArrayList<>();
  private final Properties junit = new Properties();

  Settings(MojoExecutionEvent event, List<MojoExecution> plan) throws IOException {
    this.event = event;
    mojo = event.getMojo();
    reruns = Reflection.count(mojo, "rerunFailingTestsCount") > 0;
    stopAfter = Reflection.count(mojo, "skipAfterFailureCount");
    forks = Reflection.has(mojo, "forkCount") ? call(mojo, "getEffectiveForkCount") : 1;
    reusesForks = forks == 0 || !Boolean.FALSE.equals(get(mojo, "reuseForks"));
    forbidsRetries = Reflection.has(mojo, "failOnFlakeCount")
        ? Reflection.count(mojo, "failOnFlakeCount") > 0
        : Reflection.has(mojo, "summaryFile") && plan.stream().anyMatch(this::limitsFlakes);
    argLine = forks == 0 ? mavensOwnOptions() : withLateProperties(get(mojo, "argLine"));
    if (forks > 0 && get(mojo, "environmentVariables") != null)
      variables.putAll(get(mojo, "environmentVariables"));
    if (forks > 0 && get(mojo, "excludedEnvironmentVariables") != null)
      excluded.addAll(
          Arrays.asList(Reflection.<String[]>get(mojo, "excludedEnvironmentVariables")));
    readJUnitsParameters();
  }

  /** Adds what bears on the number of workers and their order to a `list` message. */
  Message describe(Message list) {
    list.with("stopAfter", stopAfter > 0 ? stopAfter : null);
    if (forks > 1)
      return list.with("workers", forks);
    String order = imposedOrder();
    return list.with("ordered", order != null).with("serial", order != null ? order : serial());
  }

  private String imposedOrder() {
    String order = call(mojo, "getRunOrder");
    if (order != null && !order.equalsIgnoreCase("filesystem"))
      return "Surefire's runOrder is " + order;
    if (junit.containsKey("junit.jupiter.testclass.order.default"))
      return "JUnit has a class orderer";
    return call(mojo, "getTestNgArtifact") != null ? "TestNG orders tests across classes" : null;
  }

  private String serial() {
    if (configured(event.getExecution(), "forkCount") != null)
      return "Surefire's forkCount is " + forks;
    if (get(mojo, "debugForkedProcess") != null)
      return "a debugger is to attach to the tests";
    // JUnit's locks on shared resources hold only within one JVM.
    return runsOnThreads() ? "JUnit runs the tests on threads of its own" : null;
  }

  boolean runsOnThreads() {
    return Boolean.parseBoolean(junit.getProperty("junit.jupiter.execution.parallel.enabled"))
        || Boolean.parseBoolean(junit.getProperty("junit.vintage.execution.parallel.enabled"))
        || get(mojo, "parallel") != null;
  }

  /** Gives every JVM of the run the same random order, unless the user has chosen a seed. */
  void fixSeeds(long seed) {
    if (!Reflection.has(mojo, "runOrderRandomSeed"))
      return;
    if (call(mojo, "getRunOrderRandomSeed") == null
        && "random".equalsIgnoreCase(call(mojo, "getRunOrder")))
      call(mojo, "setRunOrderRandomSeed", seed);
    if (junit.containsKey(JUNIT_SEED))
      return;
    Long chosen = call(mojo, "getRunOrderRandomSeed");
    Properties properties = new Properties();
    if (get(mojo, "properties") != null)
      properties.putAll(Reflection.<Properties>get(mojo, "properties"));
    properties.setProperty("configurationParameters",
        JUNIT_SEED + "=" + (chosen == null ? seed : chosen) + "\n"
            + properties.getProperty("configurationParameters", ""));
    set(mojo, "properties", properties);
  }

  /** Makes the mojo start one JVM, with these options, and leave stopping early to the runner. */
  void applyToOneJvm(String options) {
    set(mojo, "effectiveForkCount", 1);
    set(mojo, "reuseForks", true);
    set(mojo, "skipAfterFailureCount", 0);
    set(mojo, "argLine", options);
  }

  /** Gives the tests the user's own environment, and then their shard's variables. */
  void applyEnvironment(Message restoring, Message shards) {
    Map<String, String> added = new HashMap<>();
    List<String> removed = new ArrayList<>(excluded);
    Message changes = restoring.copy();
    changes.putAll(shards);
    for (String name : changes.keySet()) {
      if (changes.text(name) != null && !excluded.contains(name)) {
        added.put(name, changes.text(name));
      } else if (Reflection.has(mojo, "excludedEnvironmentVariables")) {
        removed.add(name);
      } else {
        added.put(name, "");
      }
    }
    added.putAll(variables);
    set(mojo, "environmentVariables", added);
    set(mojo, "excludedEnvironmentVariables", removed.toArray(new String[0]));
  }

  /** Failsafe's limit is a parameter of its later goal. */
  private boolean limitsFlakes(MojoExecution goal) {
    Object limit = Goals.judgesTests(goal) ? configured(goal, "failOnFlakeCount") : null;
    return limit != null && limit.toString().trim().matches("0*[1-9]\\d*");
  }

  /** A parameter's value from the POM or a property. Null where it has only its default. */
  private Object configured(MojoExecution goal, String parameter) {
    Xpp3Dom value =
        goal.getConfiguration() == null ? null : goal.getConfiguration().getChild(parameter);
    try {
      return value == null ? null
                           : new PluginParameterExpressionEvaluator(event.getSession(), goal)
                                 .evaluate(value.getValue());
    } catch (ExpressionEvaluationException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Replaces each @{name}, as Surefire would, so that JaCoCo's agent can be seen. */
  private String withLateProperties(String line) {
    String replaced = line == null ? "" : line;
    Properties properties = event.getProject().getModel().getProperties();
    for (String name : properties.stringPropertyNames())
      replaced = replaced.replace("@{" + name + "}", properties.getProperty(name));
    return replaced;
  }

  /** Under forkCount=0 the tests would have Maven's JVM, which could not survive their crash. */
  private static String mavensOwnOptions() {
    StringBuilder line = new StringBuilder();
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      char quote = option.contains("\"") ? '\'' : '"';
      if (!option.matches("-javaagent:.*/maven/agent.jar=.*|-agentlib:jdwp.*"))
        line.append(quote).append(option).append(quote).append(' ');
    }
    return line.toString();
  }

  /** Gathers JUnit's configuration from each place that the tests' JVM would take it from. */
  private void readJUnitsParameters() throws IOException {
    String[] folders = {event.getProject().getBuild().getOutputDirectory(),
        String.valueOf(Reflection.<File>get(mojo, "testClassesDirectory"))};
    for (String folder : folders) load(new File(folder, "junit-platform.properties"));
    load(get(mojo, "systemPropertiesFile"));
    for (Matcher option = Pattern.compile("-D([^=\\s]+)=([^\\s\"']*)").matcher(argLine);
        option.find();)
      junit.put(option.group(1), option.group(2));
    for (Map<?, ?> source : Arrays.<Map<?, ?>>asList(get(mojo, "systemProperties"),
             get(mojo, "systemPropertyVariables"), event.getSession().getUserProperties())) {
      if (source != null)
        source.forEach((name, value) -> junit.put(name, String.valueOf(value)));
    }
    Properties properties = get(mojo, "properties");
    if (properties != null)
      junit.load(new StringReader(properties.getProperty("configurationParameters", "")));
  }

  private void load(File file) throws IOException {
    if (file == null || !file.isFile())
      return;
    try (InputStream in = Files.newInputStream(file.toPath())) {
      junit.load(in);
    }
  }
}
