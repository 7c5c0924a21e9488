package assay.maven;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.maven.execution.MavenSession;

/** Tells the build's own parts of the tests' class path from the libraries. */
final class ClassPath {
  private final Surefire surefire;
  private final MavenSession session;
  private final Map<File, Map<String, byte[]>> jars = new HashMap<>();
  private List<File> own;

  ClassPath(Surefire surefire, MavenSession session) {
    this.surefire = surefire;
    this.session = session;
  }

  /** A line for each part, as the watcher reads them. The JVM knows each by its real path. */
  List<String> describe() throws IOException {
    List<String> lines = new ArrayList<>();
    for (String path : surefire.classPath()) {
      File part = new File(path);
      String kind = !part.isFile() ? "folder " : isBuilt(part) ? "own " : "library ";
      lines.add(kind + part.getCanonicalPath());
    }
    return lines;
  }

  /** The first file that the build has made for a class, or null. */
  synchronized byte[] find(String className) throws IOException {
    if (own == null) {
      own = new ArrayList<>();
      for (String path : surefire.classPath()) own.add(new File(path));
      own.removeIf(part -> part.isFile() && !isBuilt(part));
    }
    for (File part : own) {
      File file = new File(part, className + ".class");
      if (part.getName().endsWith(".jar") && part.isFile()) {
        if (!jars.containsKey(part))
          jars.put(part, entriesOf(part));
        if (jars.get(part).containsKey(className + ".class"))
          return jars.get(part).get(className + ".class");
      } else if (file.isFile()) {
        return Files.readAllBytes(file.toPath());
      }
    }
    return null;
  }

  static Map<String, byte[]> entriesOf(File jar) throws IOException {
    Map<String, byte[]> entries = new HashMap<>();
    byte[] buffer = new byte[8192];
    try (ZipFile zip = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = zip.getInputStream(entry)) {
          for (int size = in.read(buffer); size >= 0; size = in.read(buffer))
            bytes.write(buffer, 0, size);
        }
        entries.put(entry.getName(), bytes.toByteArray());
      }
    }
    return entries;
  }

  private boolean isBuilt(File jar) {
    return session.getProjects().stream().anyMatch(
        project -> jar.toPath().startsWith(project.getBuild().getDirectory()));
  }
}
