package assay.starter;

import assay.watcher.Watch;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

/**
 * Starts the watcher in a JVM that runs tests. That lies on the boot class path, where a manifest
 * would hide the project's own, so the agent has a jar of its own.
 */
public final class Starter {
  public static void premain(String plan, Instrumentation instrumentation) throws IOException {
    Watch.start(plan, instrumentation);
  }
}
