package assay.watcher;

import assay.marks.Marks;
import java.net.URLConnection;

/** What the patched methods call. Each returns at once if it has nothing new to say. */
public final class Hooks {
  static final ClassLoader APPLICATION = ClassLoader.getSystemClassLoader();
  /** By site, the epoch in which it last ran. */
  static final int[] RAN_AT = new int[Types.MOST_SITES];
  /** Rises whenever every use must be reported again. */
  static int epoch = 1;

  public static void ran(int site) {
    if (RAN_AT[site] != epoch)
      Ledger.ran(site);
  }

  public static void initialising(int site) {
    Ledger.beginInitialiser(site);
  }

  public static void initialised(int site) {
    Ledger.endInitialiser(site);
  }

  public static void reflects(Object type) {
    if (((Class<?>) type).getName().startsWith("java."))
      return;
    seeks(((Class<?>) type).getName());
  }

  public static void seeks(Object name) {
    Type type = name == null ? null : Types.ofJavaName((String) name);
    if (type != null && type.touchedAt != epoch)
      Ledger.touched(type);
  }

  public static void seeks(Object module, Object name) {
    seeks(name);
  }

  /** The loader reads each class once for all tests, so the trace is told of uses in its place. */
  public static void loading(Object loader, Object name) {
    if (loader != APPLICATION)
      return;
    if (name != null) {
      Watch.classPath.lookingFor((String) name);
      Ledger.named(Types.ofJavaName((String) name));
    }
    Marks.send("mute");
  }

  public static void loaded(Object loader) {
    if (loader == APPLICATION)
      Marks.send("unmute");
  }

  /** The JDK keeps a jar open once a URL has led into it. */
  public static void connects(Object connection) {
    Ledger.read(Watch.classPath.jarOf(((URLConnection) connection).getURL()));
  }
}
