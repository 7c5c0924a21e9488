package assay.watcher;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.lang.ref.Reference;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Sums up all that the static fields of a class lead to, so that a change shows. It reads fields,
 * and runs none of the application's code.
 */
final class Fingerprint {
  private static final int MOST_STEPS = 50_000;
  /** Objects of these classes never change, though some keep caches. */
  private static final String[] CONSTANT = {"java.lang.Class", "java.lang.Module",
      "java.lang.Package", "java.lang.invoke.", "java.math.", "java.time.", "java.util.Locale",
      "java.util.regex.Pattern", "java.net.URI", "sun.nio.cs.", "sun.nio.fs.",
      "sun.reflect.generics."};
  /** In the JDK's classes, these only remember what follows from other fields. */
  private static final List<String> CACHES =
      Arrays.asList("keySet", "values", "entrySet", "hash", "toStringCache");
  private static final Pattern UNCHANGEABLE = Pattern.compile(
      "java\\.io\\.File|java\\.net\\.URL|.*[.$]\\w*(Unmodifiable|Immutable|Empty)[\\w$]*");
  private static final Field[] NO_FIELDS = {};
  private static final Map<Class<?>, Field[]> FIELDS = new ConcurrentHashMap<>();
  private static final Map<Type, Field[]> STATIC_FIELDS = new ConcurrentHashMap<>();
  private static final Set<String> OPENED = ConcurrentHashMap.newKeySet();
  private static final Set<Thread> TAKING = ConcurrentHashMap.newKeySet();

  static Instrumentation instrumentation;

  private final Map<Object, Integer> seen = new IdentityHashMap<>();
  private final Deque<Object> waiting = new ArrayDeque<>();
  private final boolean ofLogging;
  private long sum;
  private int steps;

  private Fingerprint(Type type) {
    ofLogging = Libraries.isLogging(type.name);
  }

  /** Says whether a static field can lead to a change. `isValue` is for primitives and strings. */
  static boolean isState(String name, int access, boolean isValue) {
    return !(isValue && Modifier.isFinal(access)) && !name.startsWith("$jacoco")
        && !name.startsWith("$SwitchMap$") && !name.equals("$VALUES");
  }

  /** Says whether this thread is at it, so that its reflection is no test's. */
  static boolean isBeingTaken() {
    return !TAKING.isEmpty() && TAKING.contains(Thread.currentThread());
  }

  /** Takes a type's fingerprint, and says whether that has changed or cannot be taken. */
  static boolean renew(Type type) {
    long before = type.fingerprint;
    TAKING.add(Thread.currentThread());
    try {
      Field[] fields = staticFieldsOf(type);
      type.fingerprint = new Fingerprint(type).take(fields);
      for (Field field : type.isOwn() && !type.isChangeable ? fields : NO_FIELDS)
        type.isChangeable |= isChangeable(field.get(null), 3);
    } catch (ReflectiveOperationException | RuntimeException | Error unreadable) {
      type.isOpaque = true;
    } finally {
      TAKING.remove(Thread.currentThread());
    }
    return type.isOpaque || type.fingerprint != before;
  }

  /** Says whether an object invites changes. Arrays are mostly constants, and are left out. */
  private static boolean isChangeable(Object value, int depth) throws ReflectiveOperationException {
    if (value == null || value instanceof String || value instanceof Thread
        || value instanceof ClassLoader || value instanceof AccessibleObject
        || UNCHANGEABLE.matcher(value.getClass().getName()).matches()
        || Libraries.isLogging(value.getClass().getName().replace('.', '/')))
      return false;
    if (value instanceof ThreadLocal)
      return true;
    for (Field field : fieldsOf(value.getClass())) {
      if (!Modifier.isFinal(field.getModifiers())
          || (depth > 0 && isChangeable(field.get(value), depth - 1)))
        return true;
    }
    return false;
  }

  /** Zero while every field has its default value. */
  private long take(Field[] fields) throws ReflectiveOperationException {
    addFields(null, fields);
    while (!waiting.isEmpty()) addContents(waiting.remove());
    return sum;
  }

  private void addFields(Object owner, Field[] fields) throws IllegalAccessException {
    for (Field field : fields) add(field.get(owner));
  }

  private void mix(long value) {
    if (++steps > MOST_STEPS)
      throw new IllegalStateException("too much state");
    long mixed = value * (0x9E3779B97F4A7C15L + 2L * steps);
    sum += (mixed ^ mixed >>> 29) * 0xBF58476D1CE4E5B9L;
  }

  private void add(Object value) {
    if (value == null) {
      mix(0);
    } else if (value instanceof Boolean) {
      mix((Boolean) value ? 1 : 0);
    } else if (value instanceof Long) {
      mix((Long) value);
    } else if (value instanceof Double) {
      mix(Double.doubleToLongBits((Double) value));
    } else if (value instanceof Integer || value instanceof Character || value instanceof Byte
        || value instanceof Short || value instanceof Float) {
      mix(value.hashCode());
    } else if (seen.containsKey(value)) {
      mix(seen.get(value));
    } else {
      // A new object in a field is a change, even if it equals the last.
      int identity = System.identityHashCode(value) + 1;
      mix(identity);
      if (value instanceof String)
        return;
      seen.put(value, identity);
      waiting.add(value);
    }
  }

  private void addContents(Object value) throws ReflectiveOperationException {
    if (value instanceof Object[]) {
      for (Object element : (Object[]) value) add(element);
    } else if (value.getClass().isArray()) {
      steps += Array.getLength(value) / 64;
      mix(Arrays.deepHashCode(new Object[] {value}));
    } else if (value instanceof ClassLoader) {
      if (value != Hooks.APPLICATION && value != Hooks.APPLICATION.getParent())
        throw new IllegalStateException("another loader's classes are not watched");
    } else if (value instanceof ClassValue) {
      throw new IllegalStateException("its values are in other classes");
    } else if (!isLeftOut(value)) {
      if (value instanceof Reference)
        add(referentOf(value));
      if (value instanceof ThreadLocal)
        add(entryOf(value));
      addFields(value, fieldsOf(value.getClass()));
    }
  }

  private boolean isLeftOut(Object value) {
    return value instanceof Thread || value instanceof ThreadGroup
        || value instanceof AccessibleObject
        || value.getClass() == File.class || value instanceof URL || value == System.out
        || value == System.err
        || (!ofLogging && Libraries.isLogging(value.getClass().getName().replace('.', '/')));
  }

  /** A subclass may have its own get(), which must not run. */
  private static Object referentOf(Object reference) throws ReflectiveOperationException {
    return opened(Reference.class.getDeclaredField("referent")).get(reference);
  }

  /** This thread's entry for a ThreadLocal, or null. Its get() would make one. */
  private static Object entryOf(Object local) throws ReflectiveOperationException {
    Method getMap = opened(ThreadLocal.class.getDeclaredMethod("getMap", Thread.class));
    Object map = getMap.invoke(local, Thread.currentThread());
    return map == null ? null
                       : opened(map.getClass().getDeclaredMethod("getEntry", ThreadLocal.class))
                             .invoke(map, local);
  }

  private static Field[] staticFieldsOf(Type type) throws ReflectiveOperationException {
    if (STATIC_FIELDS.containsKey(type))
      return STATIC_FIELDS.get(type);
    List<Field> fields = new ArrayList<>();
    Class<?> owner = Class.forName(type.name.replace('/', '.'), false, Hooks.APPLICATION);
    for (Field field : owner.getDeclaredFields()) {
      boolean isValue = field.getType().isPrimitive() || field.getType() == String.class;
      if (Modifier.isStatic(field.getModifiers())
          && isState(field.getName(), field.getModifiers(), isValue))
        fields.add(opened(field));
    }
    STATIC_FIELDS.put(type, fields.toArray(NO_FIELDS));
    return STATIC_FIELDS.get(type);
  }

  private static Field[] fieldsOf(Class<?> type) throws ReflectiveOperationException {
    if (type == null || type == Reference.class)
      return NO_FIELDS;
    if (FIELDS.containsKey(type))
      return FIELDS.get(type);
    List<Field> fields = new ArrayList<>(Arrays.asList(fieldsOf(type.getSuperclass())));
    for (Field field : isConstant(type) ? NO_FIELDS : type.getDeclaredFields()) {
      boolean isCache = type.getName().startsWith("java.") && CACHES.contains(field.getName());
      if (!Modifier.isStatic(field.getModifiers()) && !isCache)
        fields.add(opened(field));
    }
    FIELDS.put(type, fields.toArray(NO_FIELDS));
    return FIELDS.get(type);
  }

  private static boolean isConstant(Class<?> type) {
    for (String prefix : CONSTANT) {
      if (type.getName().startsWith(prefix))
        return true;
    }
    return false;
  }

  /** From Java 9 on, it opens the member's package to the boot class path, which no test is on. */
  private static <T extends AccessibleObject & Member> T opened(T member)
      throws ReflectiveOperationException {
    Class<?> owner = member.getDeclaringClass();
    String name = owner.getName().substring(0, Math.max(owner.getName().lastIndexOf('.'), 0));
    for (Method redefine :
        OPENED.contains(name) ? new Method[0] : Instrumentation.class.getMethods()) {
      if (!redefine.getName().equals("redefineModule"))
        continue;
      Method getModule = Class.class.getMethod("getModule");
      Map<String, Set<Object>> opens = Collections.singletonMap(
          name, Collections.singleton(getModule.invoke(Fingerprint.class)));
      redefine.invoke(instrumentation, getModule.invoke(owner), Collections.emptySet(),
          Collections.emptyMap(), opens, Collections.emptySet(), Collections.emptyMap());
    }
    OPENED.add(name);
    member.setAccessible(true);
    return member;
  }
}
