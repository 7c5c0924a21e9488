package assay.watcher;

import assay.classfile.Aspect;
import assay.marks.Marks;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Works out all that some uses depend on. A class that was never loaded cannot have mattered, so
 * only the loaded ones are followed.
 *
 * <ul>
 *   <li>Code that ran touches its class, and the classes whose static fields it uses.
 *   <li>A touched class brings its supertypes, what its initialiser used, the unit that last
 *       changed its state, and the declarations of each class that it mentions.
 * </ul>
 */
final class Reach {
  /** These are sets of types. */
  final BitSet touched = new BitSet();
  private final BitSet ran = new BitSet();
  private final BitSet named = new BitSet();

  private final BitSet sites = new BitSet();
  private final Set<String> files = new LinkedHashSet<>();
  private final Set<Uses> writers = new LinkedHashSet<>();
  private final Deque<Type> waiting = new ArrayDeque<>();
  private final boolean inherits;

  /** If `inherits`, it follows state to the earlier units that have changed it. */
  Reach(boolean inherits) {
    this.inherits = inherits;
  }

  Reach add(Uses uses) {
    take(uses);
    return complete();
  }

  /** Adds an earlier unit, whatever is touched. */
  Reach inherit(Uses writer) {
    follow(writer);
    return complete();
  }

  /** Adds a test class as discovery sees it, with the nested classes of it and its supertypes. */
  Reach addDiscovered(Type root) {
    Set<Type> seen = new HashSet<>();
    Deque<Type> left = new ArrayDeque<>();
    for (left.add(root); !left.isEmpty();) {
      Type type = left.remove();
      if (!seen.add(type))
        continue;
      touch(type);
      for (String name : type.mentions) {
        boolean isPart = name.startsWith(type.name + "$") || type.supertypes.contains(name);
        if (isPart && Types.named(name) != null)
          left.add(Types.named(name));
      }
    }
    return complete();
  }

  boolean hasRun(int site) {
    return sites.get(site);
  }

  /** Marks it all, but for the marks in `sent`, and adds the others there. */
  void mark(Set<String> sent, Marks marks) {
    Set<String> all = new LinkedHashSet<>();
    Aspect ofCode = hasRun(Platform.LINES) ? Aspect.LINES : Aspect.CODE;
    for (int at = named.nextSetBit(0); at >= 0; at = named.nextSetBit(at + 1)) {
      Type type = Types.numbered(at);
      if (type.isOwn())
        all.add("symbol " + (ran.get(at) ? ofCode : Aspect.DECLARATIONS).symbol(type.name));
      if (touched.get(at) && type.isOwn() && (type.isChangeable || type.isOpaque))
        all.add("symbol " + Aspect.STATE.symbol(type.name));
      if (touched.get(at) && type.initialiser != null)
        all.add("recall " + at);
    }
    for (String file : files) all.add("read " + file);
    for (Uses writer : writers) all.add("recall " + writer.record);
    for (String mark : all) {
      if (sent.add(mark))
        marks.add(mark);
    }
  }

  private void take(Uses uses) {
    for (int at = uses.sites.nextSetBit(0); at >= 0; at = uses.sites.nextSetBit(at + 1)) {
      if (sites.get(at))
        continue;
      sites.set(at);
      Types.Site site = Types.site(at);
      ran.set(site.type.number);
      touch(site.type);
      touchAll(site.owners);
    }
    touchAll(uses.touched);
    for (int at = uses.named.nextSetBit(0); at >= 0; at = uses.named.nextSetBit(at + 1))
      name(Types.numbered(at));
    files.addAll(uses.files);
  }

  /** The runner adds the writer's inputs. What it touched may since have changed, or now change. */
  private void follow(Uses writer) {
    if (writer != null && writers.add(writer))
      touchAll(writer.reach.touched);
  }

  private Reach complete() {
    while (!waiting.isEmpty()) {
      Type type = waiting.remove();
      name(type);
      touchAll(type.supertypes);
      nameAll(type.mentions);
      if (type.initialiser != null)
        take(type.initialiser);
      if (inherits)
        follow(type.writer);
    }
    return this;
  }

  private void touch(Type type) {
    if (type != null && !touched.get(type.number)) {
      touched.set(type.number);
      waiting.add(type);
    }
  }

  private void touchAll(Collection<String> names) {
    for (String name : names) touch(Types.named(name));
  }

  private void touchAll(BitSet types) {
    for (int at = types.nextSetBit(0); at >= 0; at = types.nextSetBit(at + 1))
      touch(Types.numbered(at));
  }

  private void name(Type type) {
    if (type == null || named.get(type.number))
      return;
    named.set(type.number);
    nameAll(type.isAnnotation ? type.mentions : type.supertypes);
  }

  private void nameAll(Collection<String> names) {
    for (String name : names) name(Types.named(name));
  }
}
