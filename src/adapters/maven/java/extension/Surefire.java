package assay.maven;

import static assay.maven.Reflection.call;
import static assay.maven.Reflection.get;
import static assay.maven.Reflection.set;

import java.io.File;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.DefaultArtifact;
import org.apache.maven.artifact.handler.DefaultArtifactHandler;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.plugin.Mojo;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.MavenProject;

/** Takes the steps of a configured goal of Surefire or Failsafe one at a time. */
final class Surefire {
  private static final String API = "org.apache.maven.surefire.api.";
  private static final String PLATFORM_PROVIDER =
      "org.apache.maven.surefire.junitplatform.JUnitPlatformProvider";

  final Mojo mojo;
  private Object scan;
  private Object platform;
  private Object classPath;
  private Object provider;
  private Set<Artifact> providerJars;
  private Object forkProvider;
  private Object module;
  private Object order;
  private Object forkConfiguration;

  Surefire(Mojo mojo) {
    this.mojo = mojo;
  }

  /** The classes that the includes, excludes and -Dtest select. */
  List<String> scan() {
    // Surefire 2.12, which is Maven 3.8's default, cannot scan dependencies.
    boolean scansJars = Reflection.has(mojo, "dependenciesToScan");
    scan = call(mojo, scansJars ? "scanForTestClasses" : "scanDirectories");
    List<String> classes = get(scan, "classes");
    return classes != null ? classes : get(scan, "files");
  }

  /**
   * Checks the parameters and finds the provider. Returns what keeps Assay from driving it, or
   * null.
   */
  String chooseProvider(String version, MavenProject project) {
    if (isOlder(version, "3.0.0"))
      return "Surefire " + version;
    set(mojo, "cli", call(mojo, "commandLineOptions"));
    call(mojo, "setupStuff");
    call(mojo, "verifyParameters");
    classPath = call(mojo, "generateTestClasspath");
    List<?> providers = call(mojo, "createProviders", classPath);
    if (providers.size() != 1
        || !call(providers.get(0), "getProviderName").equals(PLATFORM_PROVIDER))
      return "a provider other than the JUnit Platform";
    provider = providers.get(0);
    call(provider, "addProviderProperties");
    Set<Artifact> jars = new LinkedHashSet<>(call(provider, "getProviderClasspath"));
    List<Artifact> all = new ArrayList<>(jars);
    all.addAll(project.getArtifacts());
    for (Artifact jar : all) {
      if (jar.getArtifactId().equals("junit-platform-launcher") && isOlder(jar.getVersion(), "1.7"))
        return "the JUnit Platform " + jar.getVersion();
    }
    providerJars = new LinkedHashSet<>(jars);
    jars.add(forkJar());
    Class<?> type = type("org.apache.maven.surefire.providerapi.ProviderInfo");
    forkProvider = Reflection.proxy(type, (proxy, method, arguments) -> {
      if (method.getName().equals("getProviderName"))
        return "assay.fork.Provider";
      if (method.getName().equals("getProviderClasspath"))
        return jars;
      return Reflection.invoke(method, provider, arguments);
    });
    return null;
  }

  /** Gathers what each JVM needs. False if the same configuration has run before. */
  boolean prepare() throws ReflectiveOperationException {
    platform = call(get(mojo, "PLATFORM"), "withJdkExecAttributesForTests", jdk());
    if (Reflection.<Boolean>call(mojo, "hasExecutedBefore"))
      return false;
    Object attributes = call(platform, "getJdkExecAttributesForTests");
    module = findModule(call(attributes, "getJdkHome"));
    order = type(API + "testset.RunOrderParameters")
                .getConstructor(String.class, File.class, Long.class)
                .newInstance(call(mojo, "getRunOrder"), call(mojo, "getStatisticsFile", checksum()),
                    call(mojo, "getRunOrderRandomSeed"));
    return true;
  }

  /** The tests' class path, and then the provider's. */
  List<String> classPath() {
    List<String> paths = new ArrayList<>(call(call(classPath, "toClasspath"), "getClassPath"));
    for (Artifact jar : providerJars) paths.add(jar.getFile().getPath());
    return paths;
  }

  /** The program that runs the tests. */
  String jvm() {
    return "" + call(call(platform, "getJdkExecAttributesForTests"), "getJvmExecutable");
  }

  private Object jdk() {
    return call(mojo, "getEffectiveJvm");
  }

  /** The JDK's folder may be null, so it cannot be matched by type. */
  private Object findModule(File jdk) throws ReflectiveOperationException {
    Class<?> owner = type("org.apache.maven.plugin.surefire.AbstractSurefireMojo");
    return Reflection.invoke(
        owner.getDeclaredMethod("findModuleDescriptor", File.class), mojo, jdk);
  }

  private String checksum() {
    return call(mojo, "getConfigChecksum");
  }

  /** Makes the factory of the user's reporters. */
  Object newReporterFactory() throws ReflectiveOperationException {
    Object settings =
        call(mojo, "getStartupReportConfiguration", checksum(), true, provider, order);
    return type("org.apache.maven.plugin.surefire.report.DefaultReporterFactory")
        .getConstructor(settings.getClass(), loggerType(), Integer.class)
        .newInstance(settings, call(mojo, "getConsoleLogger"), 1);
  }

  /** One JVM that Surefire is ready to start. */
  static final class Starter {
    private Object starter;
    private Object properties;
    private Object scan;

    /** Returns Surefire's RunResult, and throws if the JVM does not end in good order. */
    Object run() {
      return call(starter, "run", properties, scan);
    }

    /** Starts the count of `forkedProcessTimeoutInSeconds`, as a first class's report would. */
    void startClock() {
      for (Object client : Reflection.<Collection<?>>get(starter, "currentForkClients"))
        call(client, "setCurrentStartTime");
    }
  }

  /** The caller holds this object's lock while the mojo has the settings of one JVM. */
  Starter newStarter(List<String> classes, String job) throws ReflectiveOperationException {
    Starter made = new Starter();
    made.scan = scan.getClass().getConstructor(List.class).newInstance(classes);
    made.properties = call(mojo, "setupProperties");
    forkConfiguration = call(mojo, "createForkConfiguration", platform, module);
    made.starter = call(mojo, "createForkStarter", forkProvider, forkConfiguration,
        call(mojo, "getClassLoaderConfiguration"), order, withoutSummary(), scan, classPath,
        platform, module);
    Map<String, String> properties =
        call(get(made.starter, "providerConfiguration"), "getProviderProperties");
    properties.put("assay.job", job);
    return made;
  }

  /** The log, less the heading and the summary that the calling thread prints for each JVM. */
  private Object withoutSummary() {
    Object logger = call(mojo, "getConsoleLogger");
    Thread caller = Thread.currentThread();
    return Reflection.proxy(loggerType(), (proxy, method, arguments) -> {
      if (method.getName().equals("info") && Thread.currentThread() == caller)
        return null;
      return Reflection.invoke(method, logger, arguments);
    });
  }

  void removeTemporaryFiles() {
    if (forkConfiguration != null)
      call(mojo, "cleanupForkConfiguration", forkConfiguration);
  }

  /** Lets Surefire fail the build, or Failsafe write its summary. `broken` may be null. */
  void judge(Object result, Exception broken, boolean timedOut)
      throws ReflectiveOperationException {
    if (broken != null)
      result = call(result, "failure", result, broken);
    if (timedOut)
      result = call(result, "timeout", result);
    Reflection.invoke(
        mojo.getClass().getDeclaredMethod("handleSummary", result.getClass(), Exception.class),
        mojo, result, broken);
  }

  /** Makes Maven's own call of the goal, which follows, do nothing and print nothing. */
  void disarm() throws ReflectiveOperationException {
    set(mojo, "skip", true);
    mojo.setLog((Log) silent(Log.class));
    if (Reflection.has(mojo, "consoleLogger")) {
      Constructor<?> logger = call(mojo, "getConsoleLogger").getClass().getConstructors()[0];
      set(mojo, "consoleLogger", logger.newInstance(silent(logger.getParameterTypes()[0])));
    }
  }

  Class<?> type(String name) {
    try {
      return mojo.getClass().getClassLoader().loadClass(name);
    } catch (ClassNotFoundException error) {
      throw new IllegalStateException(error);
    }
  }

  private Class<?> loggerType() {
    return type("org.apache.maven.plugin.surefire.log.api.ConsoleLogger");
  }

  private static Object silent(Class<?> logger) {
    return Reflection.proxy(
        logger, (proxy, method, arguments) -> method.getReturnType() == void.class ? null : false);
  }

  private static boolean isOlder(String version, String least) {
    return new ComparableVersion(version).compareTo(new ComparableVersion(least)) < 0;
  }

  private static Artifact forkJar() {
    Artifact jar = new DefaultArtifact(
        "assay", "assay-fork", "1", "test", "jar", null, new DefaultArtifactHandler("jar"));
    jar.setFile(ownFile("fork.jar"));
    return jar;
  }

  /** A file of the adapter. */
  static File ownFile(String name) {
    String own = Surefire.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return new File(new File(own).getParentFile(), name);
  }
}
