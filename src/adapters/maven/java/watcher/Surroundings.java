package assay.watcher;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The settings and the threads of the JVM at one time, which every later test may see. */
final class Surroundings {
  /** These keep nothing of the test that caused them to start. */
  private static final String[] IDLE_THREADS = {"ForkJoinPool.commonPool-", "process reaper",
      "Attach Listener", "Cleaner-", "CompletableFutureDelayScheduler", "junit-jupiter-timeout-",
      "surefire-", "Keep-Alive-", "VirtualThread-"};

  private final Map<Object, Object> properties = new HashMap<>(System.getProperties());
  private final List<Object> settings = Arrays.<Object>asList(Locale.getDefault(),
      Locale.getDefault(Locale.Category.FORMAT), Locale.getDefault(Locale.Category.DISPLAY),
      System.in, System.out, System.err, Thread.getDefaultUncaughtExceptionHandler(),
      Thread.currentThread().getContextClassLoader());
  private final Set<Thread> threads = new HashSet<>();

  Surroundings() {
    // The JDK sets it when it first needs it.
    properties.remove("user.timezone");
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) group = group.getParent();
    Thread[] all = new Thread[2 * group.activeCount() + 16];
    for (Thread thread : Arrays.copyOf(all, group.enumerate(all))) {
      if (!isIdle(thread.getName()))
        threads.add(thread);
    }
  }

  boolean differFrom(Surroundings earlier) {
    return !properties.equals(earlier.properties) || !settings.equals(earlier.settings)
        || !earlier.threads.containsAll(threads);
  }

  private static boolean isIdle(String name) {
    for (String prefix : IDLE_THREADS) {
      if (name.startsWith(prefix))
        return true;
    }
    return false;
  }
}
