package assay.maven;

import assay.classfile.ClassFile;
import assay.classfile.ClassFile.Member;
import assay.classfile.Instructions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Finds the state that the changed methods of a class could now leave behind for other tests. No
 * trace shows that, since it has not happened yet. It follows calls among the build's own classes,
 * to the methods that they name.
 */
final class Effects {
  private static final String SETTERS = "java/lang/System\\.(set|clearProperty|getProperties).*"
      + "|java/(util|net)/\\w+\\.setDefault.*";

  /** The classes whose static fields those methods use, or used. */
  final Set<String> owners = new HashSet<>();
  /** They change a setting of the whole JVM. */
  boolean areGlobal;

  private final ClassPath classPath;
  private final Map<String, ClassFile> files = new HashMap<>();
  private final Set<String> seen = new HashSet<>();
  /** Each is a class, a dot, and a method with its descriptor. */
  private final Deque<String> calls = new ArrayDeque<>();

  Effects(ClassPath classPath, ClassFile old, ClassFile now) throws IOException {
    this.classPath = classPath;
    addChanged(old, now);
    addChanged(now, old);
    while (!calls.isEmpty()) {
      String[] call = calls.remove().split("\\.", 2);
      follow(call[0], call[1]);
    }
  }

  private void addChanged(ClassFile file, ClassFile other) {
    for (Member method : file.methods) {
      if (method.code() == null)
        continue;
      Instructions own = new Instructions(file, method.code());
      Instructions others = find(other, method.name + method.descriptor);
      if (others == null || !others.text().equals(own.text()))
        add(file, own);
    }
  }

  private void add(ClassFile file, Instructions instructions) {
    owners.addAll(instructions.owners);
    for (int constant : instructions.calls())
      addCall(file.ownerOf(constant) + "." + file.memberOf(constant));
  }

  private void addCall(String call) {
    if (!seen.add(call))
      return;
    if (call.startsWith("java/")) {
      areGlobal |= call.matches(SETTERS);
    } else {
      calls.add(call);
    }
  }

  private void follow(String className, String method) throws IOException {
    if (!files.containsKey(className)) {
      byte[] bytes = classPath.find(className);
      files.put(className, bytes == null ? null : new ClassFile(bytes));
    }
    ClassFile file = files.get(className);
    Instructions instructions = file == null ? null : find(file, method);
    if (instructions != null) {
      add(file, instructions);
    } else if (file != null) {
      for (String above : file.supertypes()) addCall(above + "." + method);
    }
  }

  private static Instructions find(ClassFile file, String nameAndDescriptor) {
    for (Member method : file.methods) {
      if (method.code() != null && nameAndDescriptor.equals(method.name + method.descriptor))
        return new Instructions(file, method.code());
    }
    return null;
  }
}
