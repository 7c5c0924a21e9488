package assay.maven;

import assay.classfile.Aspect;
import assay.classfile.ClassFile;
import assay.classfile.ClassFile.Attribute;
import assay.classfile.ClassFile.Member;
import assay.json.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/** Compares earlier class files and jars with the present ones, and says what that reaches. */
final class Changes {
  private final Execution execution;
  private final Message symbols = new Message();
  private final Message sources = new Message();

  /** `files` are those of one state in the reply to `compare`. */
  Changes(Execution execution, List<Message> files) {
    this.execution = execution;
    for (Message file : files) {
      File now = new File(file.text("path"));
      String reason;
      try {
        reason = compare(new File(file.text("old")), now);
      } catch (IOException | RuntimeException goneOrMalformed) {
        reason = changed(now);
      }
      sources.with(now.getPath(), reason);
    }
  }

  Message answer() {
    return new Message().with("symbols", symbols).with("sources", sources);
  }

  /** Returns why the change reaches every test of the JVMs that loaded the file, or null. */
  private String compare(File old, File now) throws IOException {
    if (now.getName().endsWith(".class")) {
      ClassFile before = new ClassFile(Files.readAllBytes(old.toPath()));
      if (now.exists())
        return compareClasses(before, new ClassFile(Files.readAllBytes(now.toPath())));
      reach(before, Aspect.DECLARATIONS, shown(before.name()) + " is gone");
      return null;
    }
    Map<String, byte[]> before = ClassPath.entriesOf(old);
    Map<String, byte[]> after = ClassPath.entriesOf(now);
    if (!before.keySet().equals(after.keySet()))
      return changed(now);
    for (String name : before.keySet()) {
      if (Arrays.equals(before.get(name), after.get(name)))
        continue;
      // The hyphen is in module-info, package-info and META-INF/versions.
      String reason = name.endsWith(".class") && !name.contains("-")
          ? compareClasses(new ClassFile(before.get(name)), new ClassFile(after.get(name)))
          : changed(now);
      if (reason != null)
        return reason;
    }
    return null;
  }

  private String compareClasses(ClassFile old, ClassFile now) throws IOException {
    String name = shown(old.name());
    if (Arrays.equals(withoutLines(old), withoutLines(now))) {
      reach(old, Aspect.LINES, "the lines of " + name + " moved");
      return null;
    }
    boolean declaresTheSame = new Declarations(old).text().equals(new Declarations(now).text());
    reach(old, declaresTheSame ? Aspect.CODE : Aspect.DECLARATIONS, name + " changed");
    Effects effects = new Effects(execution.classPath, old, now);
    for (String owner : effects.owners)
      symbols.with(
          Aspect.STATE.symbol(owner), name + " changed, and uses state in " + shown(owner));
    return effects.areGlobal ? name + " changed, and sets something for the whole JVM" : null;
  }

  /** Reaches an aspect of a class's file, and those that include it. */
  private void reach(ClassFile file, Aspect least, String reason) {
    for (Aspect aspect : EnumSet.range(least, Aspect.LINES))
      symbols.with(aspect.symbol(file.name()), reason);
  }

  private String changed(File file) {
    return execution.link.relative(file) + " changed";
  }

  private static String shown(String className) {
    return className.replace('/', '.');
  }

  /** It keeps where each line begins, since JaCoCo puts its probes there. */
  private static byte[] withoutLines(ClassFile file) {
    byte[] bytes = file.bytes.clone();
    for (Member method : file.methods) {
      if (method.code() == null)
        continue;
      for (Attribute table : file.attributesOf(method.code())) {
        for (int at = table.start + 4; at < table.end && table.name.equals("LineNumberTable");
            at += 4)
          Arrays.fill(bytes, at, at + 2, (byte) 0);
      }
    }
    return bytes;
  }
}
