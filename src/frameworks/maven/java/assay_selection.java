package assay;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.launcher.PostDiscoveryFilter;

/** Narrows what Surefire's own includes, -Dtest and tags select to the units that are wanted. */
public final class Selection implements PostDiscoveryFilter {
  private static final List<TestDescriptor> ENGINES = new ArrayList<>();
  private static final Set<String> IN_ANY_SCOPE =
      Link.WANTED.stream().map(unit -> unit.split(" ")[1]).collect(Collectors.toSet());

  public FilterResult apply(Object found) {
    TestDescriptor test = (TestDescriptor) found;
    // A test may start a launcher of its own.
    if (Listener.isRunning())
      return FilterResult.includedIf(true);
    if (!Link.LISTING)
      return FilterResult.includedIf(isWanted(test) && !Link.UNFINISHED.exists());
    if (!test.getParent().isPresent())
      ENGINES.add(test);
    return FilterResult.includedIf(true);
  }

  private static boolean isWanted(TestDescriptor test) {
    String id = Link.word(test.getUniqueId());
    // Without reuseForks, Surefire first looks for classes in Maven's JVM, which has no scope.
    String scope = System.getProperty("assay.scope");
    return (scope == null ? IN_ANY_SCOPE.contains(id) : Link.WANTED.contains(scope + " " + id))
        || test.getParent().map(Selection::isWanted).orElse(false);
  }

  /** Leaves the engines nothing to run. This filter comes before the user's, so it cannot list. */
  static void dropEverything() {
    for (TestDescriptor engine : ENGINES) {
      new ArrayList<>(engine.getChildren()).forEach(engine::removeChild);
    }
    ENGINES.clear();
  }
}
