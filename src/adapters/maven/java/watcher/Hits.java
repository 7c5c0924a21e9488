package assay.watcher;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which of JaCoCo's probes were hit. */
final class Hits {
  /** By a class's id, count of probes and name, with spaces between. */
  private final Map<String, BitSet> probes = new HashMap<>();

  void add(String key, BitSet hit) {
    if (!probes.containsKey(key))
      probes.put(key, new BitSet());
    probes.get(key).or(hit);
  }

  void add(Hits other) {
    for (Map.Entry<String, BitSet> entry : other.probes.entrySet())
      add(entry.getKey(), entry.getValue());
  }

  /** Adds those of the static initialisers that the uses would have run in a JVM of their own. */
  void addInitialisers(Uses uses) {
    Set<Type> seen = new HashSet<>();
    Deque<String> left = new ArrayDeque<>();
    for (addNeeded(uses, left); !left.isEmpty();) {
      Type type = Types.named(left.remove());
      if (type == null || !seen.add(type))
        continue;
      left.addAll(type.supertypes);
      if (type.initialiser != null) {
        add(type.initialiser.hits);
        addNeeded(type.initialiser, left);
      }
    }
  }

  /** Empties it, and returns a text for each class: its probes in Base64, a space, and its key. */
  List<String> take() {
    List<String> texts = new ArrayList<>();
    for (Map.Entry<String, BitSet> entry : probes.entrySet()) {
      String hit = Base64.getEncoder().encodeToString(entry.getValue().toByteArray());
      texts.add(hit + " " + entry.getKey());
    }
    probes.clear();
    return texts;
  }

  private static void addNeeded(Uses uses, Deque<String> names) {
    for (int at = uses.sites.nextSetBit(0); at >= 0; at = uses.sites.nextSetBit(at + 1)) {
      names.add(Types.site(at).type.name);
      names.addAll(Types.site(at).owners);
    }
  }
}
