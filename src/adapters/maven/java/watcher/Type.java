package assay.watcher;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A class that the application's class loader has loaded, or a state that no such class holds. */
final class Type {
  /** With slashes. */
  final String name;
  int number;
  /** Where the build has put it. Empty for a library's class. */
  final List<String> files = new ArrayList<>();
  final List<String> supertypes = new ArrayList<>();
  /** Every class that its file names. */
  final Set<String> mentions = new HashSet<>();
  boolean isAnnotation;
  boolean hasInstanceState;
  boolean hasStaticState;
  boolean hasInitialiser;

  /** What its static initialiser has used, once that has begun. */
  Uses initialiser;
  boolean isInitialised;
  /** Its state cannot be examined, so each unit that touches it counts as changing that. */
  boolean isOpaque;
  /** A test could change its state, whether or not one has. */
  boolean isChangeable;
  /** Of its static fields, when they were last examined. */
  long fingerprint;
  /** The last unit that changed its state. */
  Uses writer;
  /** The epoch in which reflection last touched it. */
  int touchedAt;

  Type(String name) {
    this.name = name;
  }

  boolean isOwn() {
    return !files.isEmpty();
  }
}
