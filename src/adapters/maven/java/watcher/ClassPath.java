package assay.watcher;

import assay.marks.Marks;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Knows where classes come from, and tells the trace of what the muted class loader has read. */
final class ClassPath {
  /** The folders of classes, and the jars that the build itself has made. */
  private final List<String> folders = new ArrayList<>();
  private final List<String> ownJars = new ArrayList<>();
  private final Set<String> libraries = ConcurrentHashMap.newKeySet();
  /** By URL, the path of each place from which a class came. Empty if it is no file. */
  private final Map<String, String> places = new ConcurrentHashMap<>();
  private final Set<String> sought = ConcurrentHashMap.newKeySet();
  private final Queue<String> newlySought = new ConcurrentLinkedQueue<>();
  private final Queue<String> newMarks = new ConcurrentLinkedQueue<>();

  /** Each line is "folder", "own" or "library", a space and a path. */
  ClassPath(List<String> lines) {
    for (String line : lines) {
      String path = line.substring(line.indexOf(' ') + 1);
      if (line.startsWith("folder ")) {
        folders.add(path);
        newMarks.add("probe " + path);
      } else if (line.startsWith("own ")) {
        ownJars.add(path);
        newMarks.add("source " + path);
      } else if (line.startsWith("library ")) {
        addLibrary(path);
      }
    }
  }

  /** Has the loader open every jar now, or the first search for a resource would read them all. */
  void open() throws IOException {
    Marks.send("mute");
    try {
      Collections.list(Hooks.APPLICATION.getResources("assay/absent"));
      if (System.getProperty("jdk.module.path") != null)
        overlookModules();
    } finally {
      Marks.send("unmute");
    }
  }

  void lookingFor(String javaName) {
    if (javaName.startsWith("java.") || !sought.add(javaName))
      return;
    newlySought.add(javaName.replace('.', '/'));
    Watch.markIfPlain(null);
  }

  /** Notes that a class has been loaded, and returns the build's own files that may hold it. */
  List<String> loaded(String name, ProtectionDomain domain) {
    String place = placeOf(domain);
    if (ownJars.contains(place))
      return Collections.singletonList(place);
    List<String> files = new ArrayList<>();
    if (place.isEmpty() || libraries.contains(place))
      return files;
    Marks.send("mute");
    try {
      List<String> candidates = new ArrayList<>(folders);
      if (!new File(place).isDirectory()) {
        addLibrary(place);
        return files;
      }
      if (!candidates.contains(place))
        candidates.add(place);
      for (String folder : candidates) {
        if (new File(folder, name + ".class").isFile())
          files.add(folder + "/" + name + ".class");
      }
      // A change to any class of this JVM is compared, since it could leave state for the others.
      for (String file : files) newMarks.add("source " + file);
      return files;
    } finally {
      Marks.send("unmute");
    }
  }

  /** Says whether a class came from what the build has made. */
  boolean isBuilt(ProtectionDomain domain) {
    String place = placeOf(domain);
    return folders.contains(place) || ownJars.contains(place);
  }

  /** The jar that a URL leads into. Null if that already counts for all units. */
  String jarOf(URL inside) {
    String text = inside.getPath();
    try {
      String path = pathOf(new URL(text.substring(0, Math.max(text.indexOf("!/"), 0))));
      return path.isEmpty() || libraries.contains(path) ? null : path;
    } catch (IOException malformed) {
      return null;
    }
  }

  List<String> ownJars() {
    return ownJars;
  }

  /** Marks the jars, and each place where a new file would be loaded for a name that was sought. */
  void markNews(Marks marks) {
    for (String mark = newMarks.poll(); mark != null; mark = newMarks.poll()) marks.add(mark);
    for (String name = newlySought.poll(); name != null; name = newlySought.poll()) {
      Type type = Types.named(name);
      for (String folder : folders) {
        String file = folder + "/" + name + ".class";
        if ((type == null || !type.files.contains(file)) && file.indexOf('\n') < 0)
          marks.add("probe " + file);
      }
    }
  }

  /** To find a module's packages, the JVM has listed its folders and examined each file. */
  private void overlookModules() {
    Marks marks = new Marks();
    Queue<File> left = new ArrayDeque<>();
    for (String folder : folders) left.add(new File(folder));
    while (!left.isEmpty()) {
      File file = left.remove();
      File[] entries = file.getName().endsWith(".class") ? null : file.listFiles();
      if (entries != null) {
        left.addAll(Arrays.asList(entries));
      } else if (file.isFile() && file.getPath().indexOf('\n') < 0) {
        marks.add("overlook " + file);
      }
    }
    marks.flush();
  }

  private void addLibrary(String path) {
    if (libraries.add(path))
      newMarks.add("read " + path);
  }

  private String placeOf(ProtectionDomain domain) {
    URL url = domain == null || domain.getCodeSource() == null
        ? null
        : domain.getCodeSource().getLocation();
    if (url == null)
      return "";
    String text = url.toString();
    if (!places.containsKey(text))
      places.put(text, pathOf(url));
    return places.get(text);
  }

  private static String pathOf(URL url) {
    if (!url.getProtocol().equals("file"))
      return "";
    try {
      return new File(url.toURI().normalize()).getPath();
    } catch (URISyntaxException | IllegalArgumentException unescaped) {
      return new File(url.getPath()).getAbsolutePath();
    }
  }
}
