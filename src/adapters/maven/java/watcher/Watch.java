package assay.watcher;

import assay.marks.Marks;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells the trace what each unit in this JVM depends on. Where it cannot tell units apart, it goes
 * plain: each class and jar then counts for every unit, by its content.
 */
public final class Watch {
  static ClassPath classPath;

  private static final Set<String> SHARED_MARKS = new HashSet<>();
  private static int list;
  /** The numbers up to its first value are for static initialisers. */
  private static int lastRecord = 1 << 30;
  private static boolean isStarted;
  private static volatile boolean isPlain;
  private static Uses unit;
  private static Surroundings before;
  /** The last unit that left a change which any later one may see. */
  private static Uses lastToLeak;

  /**
   * Is called twice: before the user's agents, which load classes, and after them. The plan's first
   * line is the listing's number, and its second says whether JaCoCo runs. ClassPath reads the
   * rest.
   */
  public static void premain(String plan, Instrumentation instrumentation) throws IOException {
    // A test may start another JVM with the options of this one. That finds no plan.
    File file = new File(plan);
    if (!file.exists())
      return;
    List<String> lines = Files.readAllLines(file.toPath());
    if (classPath == null) {
      classPath = new ClassPath(lines.subList(2, lines.size()));
      classPath.open();
      return;
    }
    Files.delete(file.toPath());
    list = Integer.parseInt(lines.get(0));
    try {
      Fingerprint.instrumentation = instrumentation;
      Ledger.probes = Boolean.parseBoolean(lines.get(1)) ? new Probes() : null;
      Platform platform = new Platform();
      rehearse();
      instrumentation.addTransformer(new Instrumenter(classPath));
      isStarted = platform.install(instrumentation);
    } catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException
        | LinkageError unknownVersion) {
      isStarted = false;
    }
    if (!isStarted)
      goPlain();
  }

  /** Says whether the application's class loader has loaded a class under this watch. */
  public static boolean sees(String className) {
    return isStarted && !isPlain && Types.ofJavaName(className) != null;
  }

  /** Makes a unit depend on what discovery has read of its classes, even if they have no tests. */
  public static void declare(int number, List<String> classes) {
    Marks marks = new Marks();
    marks.add("unit " + list + " " + number);
    synchronized (Ledger.LOCK) {
      Reach reach = new Reach(false);
      for (String name : classes) reach.addDiscovered(Types.ofJavaName(name));
      reach.mark(new HashSet<String>(), marks);
    }
    marks.add("shared");
    marks.flush();
  }

  public static void begin(int number) {
    before = new Surroundings();
    unit = new Uses();
    unit.record = ++lastRecord;
    Ledger.turnTo(unit);
    Marks.send("unit " + list + " " + number + "\nrecord " + unit.record);
  }

  /** Ends the open unit, and returns its JaCoCo hits. If it `leaks`, all later ones inherit it. */
  public static List<String> end(boolean leaks) {
    Ledger.turnTo(Ledger.SHARED);
    synchronized (Ledger.LOCK) {
      unit.reach = new Reach(true).add(unit).inherit(lastToLeak);
    }
    if (leaks || Ledger.isBlind || unit.sites.get(Platform.EVERYTHING)
        || new Surroundings().differFrom(before))
      lastToLeak = unit;
    BitSet touched = unit.reach.touched;
    for (int at = touched.nextSetBit(0); at >= 0; at = touched.nextSetBit(at + 1)) {
      if (hasChanged(Types.numbered(at)))
        Types.numbered(at).writer = unit;
    }
    Marks marks = new Marks();
    synchronized (Ledger.LOCK) {
      unit.reach.mark(new HashSet<String>(), marks);
      unit.hits.addInitialisers(unit);
    }
    marks.add("recorded " + unit.record);
    marks.add("shared");
    marks.flush();
    return unit.hits.take();
  }

  /** Marks what counts for every unit, and returns its new JaCoCo hits. No unit may be open. */
  public static List<String> share() {
    Marks marks = new Marks();
    classPath.markNews(marks);
    Ledger.turnTo(Ledger.SHARED);
    List<String> hits;
    synchronized (Ledger.LOCK) {
      new Reach(false).add(Ledger.SHARED).mark(SHARED_MARKS, marks);
      hits = Ledger.SHARED.hits.take();
    }
    marks.flush();
    return hits;
  }

  /** Says whether every class was watched, and every mark has reached the trace. */
  public static boolean isWhole() {
    return !Marks.areLost() && !Ledger.hasFailed;
  }

  /** Gives up telling units apart, before the first. */
  public static void goPlain() {
    isPlain = true;
    Marks marks = new Marks();
    for (String jar : classPath.ownJars()) marks.add("read " + jar);
    for (Type type : Types.all()) markPlainly(type, marks);
    classPath.markNews(marks);
    marks.flush();
  }

  /**
   * Makes each class that loads from now on count for every unit, and leaves later hits to JaCoCo.
   * Returns those that are still here.
   */
  public static List<String> finish() {
    isPlain = true;
    synchronized (Ledger.LOCK) {
      Ledger.probes = null;
      if (unit != null)
        Ledger.SHARED.hits.add(unit.hits);
      return Ledger.SHARED.hits.take();
    }
  }

  /** `type` has just been loaded, or is null. */
  static void markIfPlain(Type type) {
    if (!isPlain)
      return;
    Marks marks = new Marks();
    if (type != null)
      markPlainly(type, marks);
    classPath.markNews(marks);
    marks.flush();
  }

  private static void markPlainly(Type type, Marks marks) {
    for (String file : type.files) marks.add("read " + file);
  }

  private static boolean hasChanged(Type type) {
    if (type.writer != null && !type.isOwn() && Libraries.isLogging(type.name))
      return false;
    if (type.isOpaque)
      return true;
    if (!type.hasStaticState)
      return false;
    if (type.hasInitialiser)
      return type.isInitialised ? Fingerprint.renew(type) : type.initialiser != null;
    // To read a field would run the initialiser that a supertype still has to run.
    return awaitsInitialiser(type) || Fingerprint.renew(type);
  }

  private static boolean awaitsInitialiser(Type type) {
    for (String name : type.supertypes) {
      Type above = Types.named(name);
      if (above != null
          && ((above.hasInitialiser && !above.isInitialised) || awaitsInitialiser(above)))
        return true;
    }
    return false;
  }

  /** Loads the classes that the hooks need, since those run while classes are being loaded. */
  private static void rehearse() {
    Hooks.loading(Hooks.APPLICATION, "assay.Absent");
    Hooks.loaded(Hooks.APPLICATION);
    Hooks.reflects(Watch.class);
    Fingerprint.isBeingTaken();
  }
}
