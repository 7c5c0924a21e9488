package assay.watcher;

import assay.classfile.ClassFile;
import assay.classfile.ClassFile.Member;
import assay.classfile.Instructions;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Modifier;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Patches the methods of the JDK through which a test can use a class, or leave state behind. */
final class Platform implements ClassFileTransformer {
  /** The site of all that reveals the number of a line. */
  static final int LINES = Types.addState("(lines)", false);
  /** The site of a change that any later test may see. */
  static final int EVERYTHING = Types.addState("(everything)", false);
  static final String JUNIT_STORE = "(store)";

  /** By class and method, the name of a hook or the number of a site. */
  private final Map<String, Map<String, Object>> hooks = new HashMap<>();
  private final Set<String> patched = ConcurrentHashMap.newKeySet();

  Platform() {
    Types.addState(JUNIT_STORE, true);
    add("java/lang/ClassLoader", "loading", "loadClass(Ljava/lang/String;)Ljava/lang/Class;");
    add("java/lang/Class", "reflects", "reflectionData", "annotationData", "getEnumConstantsShared",
        "getDeclaredClasses", "getGenericInfo", "getRecordComponents");
    add("java/lang/Class", "seeks", "forName");
    add("sun/net/www/protocol/jar/JarURLConnection", "connects", "connect");
    add("java/lang/StackTraceElement", LINES, "getLineNumber", "toString", "equals", "hashCode");
    add("java/lang/StackFrameInfo", LINES, "getLineNumber");
    add("java/lang/Throwable", LINES, "writeObject");
    addCache("java/util/ResourceBundle", "getBundleImpl");
    addCache("java/sql/DriverManager", "getConnection", "getDriver", "getDrivers", "drivers",
        "registerDriver", "deregisterDriver");
    addCache("javax/net/ssl/SSLContext", "getDefault", "setDefault");
    addCache("java/util/prefs/Preferences", "userRoot", "systemRoot");
    addCache("java/lang/management/ManagementFactory", "getPlatformMBeanServer");
    addCache("java/nio/file/FileSystems", "newFileSystem", "getFileSystem");
    add("java/util/TimeZone", EVERYTHING, "setDefault");
    add("java/security/Security", EVERYTHING, "insertProviderAt", "removeProvider", "setProperty");
    for (String name : Arrays.asList("Authenticator", "CookieHandler", "ProxySelector"))
      add("java/net/" + name, EVERYTHING, "setDefault");
  }

  /** Says whether this JDK has all of the methods that the watcher cannot do without. */
  boolean install(Instrumentation instrumentation) throws UnmodifiableClassException {
    instrumentation.addTransformer(this, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (hooks.containsKey(type.getName().replace('.', '/')))
        loaded.add(type);
    }
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    return patched.containsAll(Arrays.asList(
        "loadClass", "reflectionData", "annotationData", "getEnumConstantsShared", "forName"));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    Map<String, Object> methods = hooks.get(name);
    try {
      return methods == null ? null : patch(new ClassFile(bytes), methods);
    } catch (RuntimeException | Error fault) {
      Ledger.hasFailed = true;
      return null;
    }
  }

  private byte[] patch(ClassFile file, Map<String, Object> methods) {
    Patcher patcher = new Patcher(file);
    for (Member method : file.methods) {
      Object hook = methods.getOrDefault(method.name, methods.get(method.name + method.descriptor));
      if (hook == null || method.code() == null)
        continue;
      if (hook instanceof Integer) {
        patcher.patch(method, patcher.withNumber("ran", (Integer) hook), null);
      } else if (!hook.equals("loading")) {
        // One form of forName has a module before the name.
        boolean hasTwo =
            Modifier.isStatic(method.access) && method.descriptor.startsWith("(Ljava/lang/Module;");
        patcher.patch(method, patcher.withLocals((String) hook, hasTwo ? 2 : 1), null);
      } else if (new Instructions(file, method.code()).returnsAtEnd) {
        patcher.patch(method, patcher.withLocals("loading", 2), patcher.withLocals("loaded", 1));
      } else {
        continue;
      }
      patched.add(method.name);
    }
    return patcher.finish();
  }

  private void addCache(String type, String... methods) {
    add(type, Types.addState("(" + type + ")", true), methods);
  }

  private void add(String type, Object hook, String... methods) {
    if (!hooks.containsKey(type))
      hooks.put(type, new HashMap<String, Object>());
    for (String method : methods) hooks.get(type).put(method, hook);
  }
}
