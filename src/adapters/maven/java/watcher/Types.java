package assay.watcher;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Numbers the types, and the places in them that report when they run. */
final class Types {
  static final int MOST_SITES = 1 << 18;

  /** The methods of a type that use the static fields of the same other classes. */
  static final class Site {
    Type type;
    Collection<String> owners;
  }

  private static final Map<String, Type> BY_NAME = new ConcurrentHashMap<>();
  private static final Map<String, Type> BY_JAVA_NAME = new ConcurrentHashMap<>();
  private static final List<Type> ALL = new ArrayList<>();
  private static final List<Site> SITES = new ArrayList<>();

  static synchronized void add(Type type) {
    type.number = ALL.size();
    ALL.add(type);
    BY_NAME.put(type.name, type);
    BY_JAVA_NAME.put(type.name.replace('/', '.'), type);
  }

  static synchronized int addSite(Type type, Collection<String> owners) {
    if (SITES.size() == MOST_SITES)
      throw new IllegalStateException("too many classes");
    Site site = new Site();
    site.type = type;
    site.owners = owners;
    SITES.add(site);
    return SITES.size() - 1;
  }

  /** Adds a state that no class of the application holds, and returns its site. */
  static int addState(String name, boolean isOpaque) {
    Type type = new Type(name);
    type.isOpaque = isOpaque;
    add(type);
    return addSite(type, Collections.<String>emptySet());
  }

  /** These two give null for a class that has not been loaded, or is not watched. */
  static Type named(String name) {
    return BY_NAME.get(name);
  }

  static Type ofJavaName(String name) {
    return BY_JAVA_NAME.get(name);
  }

  static synchronized Type numbered(int number) {
    return ALL.get(number);
  }

  static synchronized Site site(int number) {
    return SITES.get(number);
  }

  static synchronized List<Type> all() {
    return new ArrayList<>(ALL);
  }
}
