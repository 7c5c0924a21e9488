package assay.watcher;

import assay.marks.Marks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Books each use to the open unit, or else to all units, and to each initialiser that runs. */
final class Ledger {
  /** Whoever holds it must load no class of the application, and run none. */
  static final Object LOCK = new Object();
  static final Uses SHARED = new Uses();

  /** Null without JaCoCo. */
  static Probes probes;
  /** A class could not be read, so nothing of this JVM may be reused. */
  static volatile boolean hasFailed;
  /** A class runs that cannot report, so any unit may have left state in it. */
  static volatile boolean isBlind;

  /** The unit's uses or the shared ones, and then those of the initialisers. */
  private static final List<Uses> OPEN = new ArrayList<>(Collections.singleton(SHARED));
  /** Outside the units, JUnit is looking for tests. What it only examines then is no input. */
  private static boolean isInUnit;

  /** Books what follows to `uses`. */
  static void turnTo(Uses uses) {
    synchronized (LOCK) {
      takeHits();
      OPEN.set(0, uses);
      isInUnit = uses != SHARED;
      ++Hooks.epoch;
    }
  }

  static void ran(int site) {
    synchronized (LOCK) {
      for (Uses uses : OPEN) uses.sites.set(site);
      // JUnit keeps what it makes outside the units, such as listeners, from one to the next.
      Type type = Types.site(site).type;
      type.isOpaque |= !isInUnit && OPEN.size() == 1 && type.hasInstanceState;
      // This comes last, since the stack may overflow at any call.
      Hooks.RAN_AT[site] = Hooks.epoch;
    }
  }

  static void touched(Type type) {
    if (Fingerprint.isBeingTaken())
      return;
    synchronized (LOCK) {
      for (Uses uses : examining()) uses.touched.set(type.number);
      type.touchedAt = Hooks.epoch;
    }
  }

  static void named(Type type) {
    if (type == null || Fingerprint.isBeingTaken())
      return;
    synchronized (LOCK) {
      for (Uses uses : examining()) uses.named.set(type.number);
    }
  }

  static void loaded(Type type) {
    named(type);
    Watch.markIfPlain(type);
  }

  static void read(String file) {
    if (file == null)
      return;
    synchronized (LOCK) {
      for (Uses uses : OPEN) uses.files.add(file);
    }
  }

  static void beginInitialiser(int site) {
    Type type = Types.site(site).type;
    synchronized (LOCK) {
      if (type.isOwn())
        takeHits();
      type.initialiser = new Uses();
      type.initialiser.takesHits = type.isOwn();
      OPEN.add(type.initialiser);
      ++Hooks.epoch;
      ran(site);
      if (!type.isOwn() && Libraries.isTool(type.name))
        SHARED.touched.set(type.number);
    }
    Marks.send("record " + type.number);
  }

  static void endInitialiser(int site) {
    Type type = Types.site(site).type;
    Marks.send("recorded " + type.number);
    synchronized (LOCK) {
      if (type.isOwn())
        takeHits();
      OPEN.remove(type.initialiser);
    }
    if (type.hasStaticState && !type.isOpaque)
      Fingerprint.renew(type);
    type.isInitialised = true;
  }

  /** Makes a class count for every unit, since it does not report. */
  static void loseSightOf(Type type) {
    isBlind = true;
    synchronized (LOCK) {
      SHARED.sites.set(Types.addSite(type, type.mentions));
    }
  }

  private static void takeHits() {
    if (probes == null)
      return;
    Hits hits = probes.take();
    for (Uses uses : OPEN) {
      if (uses.takesHits)
        uses.hits.add(hits);
    }
  }

  private static List<Uses> examining() {
    return OPEN.subList(isInUnit ? 0 : 1, OPEN.size());
  }
}
