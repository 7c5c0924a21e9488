package assay.agent;

import assay.marks.Marks;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * Puts the extension on Maven's class path before Maven starts. A plain -Dmaven.ext.class.path
 * would replace the user's own, or be replaced by it.
 */
public final class Agent {
  private static final String LAYOUT = "classworlds.conf";
  private static final String EXTENSIONS = "maven.ext.class.path";

  /** Several variables name the agent, since a script may replace any one of them. */
  private static boolean loaded;

  public static void premain(String folder) throws IOException {
    if (loaded || System.getenv("ASSAY_ADAPTER_SOCKET") == null || isInsideMaven())
      return;
    loaded = true;
    // What Maven reads counts for tests only through the files and the settings that it gives them.
    if (System.getenv("ASSAY_ADAPTER_TRACE") != null)
      Marks.send("ignore");
    String extension = folder + "/extension.jar";
    String layout = System.getProperty(LAYOUT);
    if (layout == null) {
      // The wrapper's jar chooses the layout later.
      String users = System.getProperty(EXTENSIONS, "");
      System.setProperty(EXTENSIONS, users.isEmpty() ? extension : users + ":" + extension);
      return;
    }
    Path copy = Paths.get(folder, "m2-" + new File("/proc/self").getCanonicalFile().getName());
    String text = read(layout) + "\nload " + extension + "\n";
    Files.write(copy, text.getBytes(StandardCharsets.ISO_8859_1));
    System.setProperty(LAYOUT, copy.toString());
  }

  /** Says whether a goal started this Maven, as the Invoker does for builds that should fail. */
  private static boolean isInsideMaven() {
    try {
      for (String pid = parentOf("self"); !pid.equals("0"); pid = parentOf(pid)) {
        if (read("/proc/" + pid + "/comm").equals("assay-runner\n"))
          return false;
        if (read("/proc/" + pid + "/cmdline").contains("\0-Dmaven.multiModuleProjectDirectory="))
          return true;
      }
      return false;
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static String parentOf(String pid) throws IOException {
    String status = read("/proc/" + pid + "/stat");
    return status.substring(status.lastIndexOf(')')).split(" ")[2];
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.ISO_8859_1);
  }
}
