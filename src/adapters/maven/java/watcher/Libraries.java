package assay.watcher;

/** What is known of common libraries, whose state would otherwise tie every test to every other. */
final class Libraries {
  private static final String[] UNWATCHED = {"assay/", "org/junit/", "junit/", "org/opentest4j/",
      "org/apiguardian/", "org/apache/maven/surefire/", "org/apache/maven/plugin/surefire/",
      "org/jacoco/agent/", "net/bytebuddy/", "org/objenesis/"};
  private static final String[] TOOLS = {
      "org/mockito/", "org/easymock/", "org/assertj/", "org/hamcrest/", "org/junitpioneer/"};
  private static final String[] LOGGING = {"org/slf4j/", "ch/qos/logback/", "org/apache/log4j/",
      "org/apache/logging/", "org/apache/commons/logging/", "org/jboss/logging/",
      "java/util/logging/"};

  /**
   * It runs the tests, or is a proxy that the JDK has made. What it keeps between tests follows
   * from the classes that they use.
   */
  static boolean isUnwatched(String name) {
    return isIn(UNWATCHED, name) || name.startsWith("$Proxy", name.lastIndexOf('/') + 1);
  }

  /** The same, but its static initialisers may read settings, which then count for every test. */
  static boolean isTool(String name) {
    return isIn(TOOLS, name);
  }

  /** It sets itself up once. Its later changes only add loggers. */
  static boolean isLogging(String name) {
    return isIn(LOGGING, name);
  }

  private static boolean isIn(String[] packages, String name) {
    for (String prefix : packages) {
      if (name.startsWith(prefix))
        return true;
    }
    return false;
  }
}
