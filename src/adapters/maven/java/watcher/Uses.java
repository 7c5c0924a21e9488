package assay.watcher;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;

/** What was seen during a unit, during a static initialiser, or outside the units. */
final class Uses {
  /** The sites that ran. */
  final BitSet sites = new BitSet();
  /** The types that reflection has examined, or has found by name. */
  final BitSet touched = new BitSet();
  /** The types that the class loader was asked for. */
  final BitSet named = new BitSet();
  /** The files that a cache may have stood in for. */
  final Set<String> files = new HashSet<>();
  final Hits hits = new Hits();
  /** It would take too long to sort out the hits of each initialiser in a library. */
  boolean takesHits = true;
  /** For a unit, the number under which the trace keeps its inputs. */
  int record;
  /** For a unit that has ended, all that it depends on. */
  Reach reach;
}
