package assay.watcher;

import assay.classfile.ClassFile;
import assay.classfile.ClassFile.Member;
import assay.classfile.Instructions;
import java.lang.instrument.ClassFileTransformer;
import java.lang.reflect.Modifier;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes each method of the application's classes report that it runs. It comes after JaCoCo's
 * agent, so that sees the classes as they were compiled.
 */
final class Instrumenter implements ClassFileTransformer {
  private static final int ANNOTATION = 0x2000;
  private static final int ENUM = 0x4000;

  private final ClassPath classPath;

  Instrumenter(ClassPath classPath) {
    this.classPath = classPath;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null || loader == null)
      return null;
    try {
      if (loader != Hooks.APPLICATION) {
        // Whatever keeps that loader keeps the class, and its later uses go unseen.
        if (classPath.isBuilt(domain))
          Hooks.ran(Platform.EVERYTHING);
        return null;
      }
      List<String> files = classPath.loaded(name, domain);
      if (files.isEmpty() && Libraries.isUnwatched(name))
        return null;
      Type type = redefined == null ? null : Types.named(name);
      if (type != null) {
        Ledger.loseSightOf(type);
        return null;
      }
      type = new Type(name);
      type.files.addAll(files);
      return instrument(type, bytes);
    } catch (RuntimeException | Error fault) {
      Ledger.hasFailed = true;
      return null;
    }
  }

  private static byte[] instrument(Type type, byte[] bytes) {
    ClassFile file = new ClassFile(bytes);
    boolean isTool = !type.isOwn() && Libraries.isTool(type.name);
    if (!isTool)
      describe(file, type);
    Types.add(type);
    Ledger.loaded(type);
    try {
      return patch(file, type, isTool);
    } catch (IllegalArgumentException tooLarge) {
      Ledger.loseSightOf(type);
      return null;
    }
  }

  private static byte[] patch(ClassFile file, Type type, boolean isTool) {
    Patcher patcher = new Patcher(file);
    Map<Set<String>, Patcher.Call> calls = new HashMap<>();
    for (Member method : file.methods) {
      boolean initialises = method.name.equals("<clinit>");
      if (method.code() == null || (isTool && !initialises))
        continue;
      Instructions instructions = new Instructions(file, method.code());
      Set<String> owners = instructions.owners;
      owners.remove(type.name);
      if (type.mentions.contains("org/junit/jupiter/api/extension/ExtensionContext$Store"))
        owners.add(Platform.JUNIT_STORE);
      if (initialises && instructions.returnsAtEnd) {
        int site = Types.addSite(type, owners);
        patcher.patch(method, patcher.withNumber("initialising", site),
            patcher.withNumber("initialised", site));
        continue;
      }
      type.isOpaque |= initialises;
      if (!calls.containsKey(owners)) {
        int site = Types.addSite(type, owners.isEmpty() ? Collections.<String>emptySet() : owners);
        calls.put(owners, patcher.withNumber("ran", site));
      }
      patcher.patch(method, calls.get(owners), null);
    }
    return patcher.finish();
  }

  private static void describe(ClassFile file, Type type) {
    type.supertypes.addAll(file.supertypes());
    type.isAnnotation = (file.access() & ANNOTATION) != 0;
    for (Member field : file.fields) {
      if (Modifier.isStatic(field.access)) {
        boolean isValue =
            field.descriptor.length() == 1 || field.descriptor.equals("Ljava/lang/String;");
        boolean isState = Fingerprint.isState(field.name, field.access, isValue);
        type.hasStaticState |= isState;
        type.isChangeable |= isState && !Modifier.isFinal(field.access);
      } else {
        type.hasInstanceState |= (file.access() & ENUM) == 0;
      }
    }
    for (Member method : file.methods) {
      type.hasInitialiser |= method.name.equals("<clinit>");
      type.isOpaque |= Modifier.isNative(method.access);
    }
    for (int constant = 1; constant < file.constants.length; ++constant) {
      if (file.tag(constant) == ClassFile.CLASS) {
        type.mentions.add(file.className(constant));
      } else if (file.tag(constant) == ClassFile.UTF8 && type.isOwn()) {
        addDescribed(file.text(constant), type.mentions);
      }
    }
  }

  /** Adds the classes in a text that may be a descriptor or a signature. */
  private static void addDescribed(String text, Set<String> names) {
    if (text.indexOf(';') < 0)
      return;
    for (int start = text.indexOf('L'); start >= 0; start = text.indexOf('L', start + 1)) {
      int end = start;
      while (end < text.length() && text.charAt(end) != ';' && text.charAt(end) != '<') ++end;
      if (!text.startsWith("java/", start + 1))
        names.add(text.substring(start + 1, end));
    }
  }
}
