package assay.watcher;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes the hits out of JaCoCo's agent, so that each belongs to what caused it. The agent's own
 * reset would lose the hits that other threads make meanwhile.
 */
final class Probes {
  private final Object store;
  private final Map<?, ?> entries;
  private final Field id;
  private final Field name;
  private final Field probes;
  private final Map<Object, Object> known = new IdentityHashMap<>();
  private final List<boolean[]> arrays = new ArrayList<>();
  private final List<String> keys = new ArrayList<>();

  Probes() throws ReflectiveOperationException {
    ClassLoader loader = ClassLoader.getSystemClassLoader();
    Object agent = loader.loadClass("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
    Object data = field(agent.getClass(), "data").get(agent);
    store = field(data.getClass(), "store").get(data);
    entries = (Map<?, ?>) field(store.getClass(), "entries").get(store);
    Class<?> entry = loader.loadClass(store.getClass().getName().replace("DataStore", "Data"));
    id = field(entry, "id");
    name = field(entry, "name");
    probes = field(entry, "probes");
  }

  /** Those of JUnit and the like stay, for the file that the agent writes at the end. */
  Hits take() {
    findNewClasses();
    Hits hits = new Hits();
    for (int index = 0; index < arrays.size(); ++index) {
      BitSet hit = take(arrays.get(index));
      if (hit != null)
        hits.add(keys.get(index), hit);
    }
    return hits;
  }

  private static BitSet take(boolean[] array) {
    BitSet hit = null;
    for (int probe = 0; probe < array.length; ++probe) {
      if (array[probe]) {
        array[probe] = false;
        hit = hit == null ? new BitSet() : hit;
        hit.set(probe);
      }
    }
    return hit;
  }

  private void findNewClasses() {
    Object[] all;
    synchronized (store) {
      all = entries.size() == known.size() ? new Object[0] : entries.values().toArray();
    }
    try {
      for (Object entry : all) {
        if (known.put(entry, entry) != null)
          continue;
        String className = (String) name.get(entry);
        Type type = Types.named(className);
        if ((type == null || !type.isOwn())
            && (Libraries.isUnwatched(className) || Libraries.isTool(className)))
          continue;
        boolean[] array = (boolean[]) probes.get(entry);
        arrays.add(array);
        keys.add(id.get(entry) + " " + array.length + " " + className);
      }
    } catch (IllegalAccessException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
