package assay.watcher;

import assay.classfile.ClassFile;
import assay.classfile.ClassFile.Attribute;
import assay.classfile.ClassFile.Member;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies a class file with calls of Hooks at the start of some methods, and at the end of a few. It
 * adds no member, and the instructions between stay as they are.
 */
final class Patcher {
  /** The length of what goes before a method. A multiple of four keeps switches aligned. */
  private static final int SHIFT = 8;
  private static final int LDC_W = 19;
  private static final int ALOAD_0 = 42;
  private static final int INVOKESTATIC = 184;
  private static final int ATHROW = 191;
  private static final int OBJECT = 7;
  private static final int UNINITIALIZED = 8;
  private static final int SAME_LOCALS_1_STACK_ITEM = 247;
  private static final int SAME_FRAME = 251;
  private static final int FULL_FRAME = 255;

  private static final class Bytes extends ByteArrayOutputStream {
    Bytes u1(int value) {
      write(value);
      return this;
    }

    Bytes u2(int value) {
      return u1(value >> 8).u1(value);
    }

    Bytes u4(int value) {
      return u2(value >> 16).u2(value);
    }

    Bytes add(byte[] from, int start, int end) {
      write(from, start, end - start);
      return this;
    }

    Bytes add(Bytes other) {
      return add(other.buf, 0, other.count);
    }
  }

  /** The instructions of one call. */
  static final class Call {
    private final Bytes code = new Bytes();
  }

  private final ClassFile file;
  private final Bytes constants = new Bytes();
  private final Map<String, Integer> known = new HashMap<>();
  private final Bytes body = new Bytes();
  private int constantCount;
  private int copied;

  Patcher(ClassFile file) {
    this.file = file;
    constantCount = file.constants.length;
    copied = file.header;
  }

  /** Calls a hook that takes a number. */
  Call withNumber(String hook, int number) {
    Call call = new Call();
    constants.u1(ClassFile.INTEGER).u4(number);
    call.code.u1(LDC_W).u2(constantCount++).u1(INVOKESTATIC).u2(method(hook, "(I)V"));
    return call;
  }

  /** Calls a hook that takes the method's first local variables, which are objects. */
  Call withLocals(String hook, int count) {
    Call call = new Call();
    StringBuilder descriptor = new StringBuilder("(");
    for (int local = 0; local < count; ++local) {
      call.code.u1(ALOAD_0 + local);
      descriptor.append("Ljava/lang/Object;");
    }
    call.code.u1(INVOKESTATIC).u2(method(hook, descriptor + ")V"));
    return call;
  }

  /**
   * Patches a method, after those that precede it. `last` may be null. Otherwise the method must
   * return only at its end, and makes that call also when it throws.
   */
  void patch(Member method, Call first, Call last) {
    Attribute code = method.code();
    int handlers = file.handlersOf(code);
    Bytes instructions = new Bytes().add(first.code);
    while (instructions.size() < SHIFT) instructions.u1(0);
    instructions.add(file.bytes, code.start + 8, last == null ? handlers : handlers - 1);
    int end = instructions.size();
    int rescue = 0;
    if (last != null) {
      // A jump to the return now leads to an instruction that does nothing, and then to the call.
      rescue = instructions.u1(0).add(last.code).u1(file.u1(handlers - 1)).size();
      instructions.add(last.code).u1(ATHROW);
    }
    if (instructions.size() > 0xFFFF)
      throw new IllegalArgumentException("the method is too long");

    Bytes made = new Bytes().u2(Math.max(file.u2(code.start), 3)).u2(file.u2(code.start + 2));
    made.u4(instructions.size()).add(instructions).u2(file.u2(handlers) + (last == null ? 0 : 1));
    for (int at = handlers + 2; at < handlers + 2 + 8 * file.u2(handlers); at += 8) {
      made.u2(file.u2(at) + SHIFT).u2(file.u2(at + 2) + SHIFT).u2(file.u2(at + 4) + SHIFT);
      made.u2(file.u2(at + 6));
    }
    if (last != null)
      made.u2(SHIFT).u2(end + 1).u2(rescue).u2(0);
    addTables(method, rescue, made);
    body.add(file.bytes, copied, code.start - 4).u4(made.size()).add(made);
    copied = code.end;
  }

  /** Null if nothing was patched. */
  byte[] finish() {
    if (copied == file.header)
      return null;
    if (constantCount > 0xFFFF)
      throw new IllegalArgumentException("the class has too many constants");
    Bytes all = new Bytes().add(file.bytes, 0, 8).u2(constantCount);
    all.add(file.bytes, 10, file.header).add(constants).add(body);
    return all.add(file.bytes, copied, file.bytes.length).toByteArray();
  }

  /** Adds the attributes of a method's code that the JVM reads. `rescue` is a new handler, or 0. */
  private void addTables(Member method, int rescue, Bytes made) {
    List<Bytes> tables = new ArrayList<>();
    Attribute frames = null;
    for (Attribute table : file.attributesOf(method.code())) {
      boolean hasLines = table.name.equals("LineNumberTable");
      if (table.name.equals("StackMapTable"))
        frames = table;
      if (!hasLines && !table.name.startsWith("LocalVariable"))
        continue;
      Bytes moved = new Bytes().add(file.bytes, table.start - 6, table.start + 2);
      int size = hasLines ? 4 : 10;
      for (int at = table.start + 2; at < table.end; at += size) {
        boolean isFirst = file.u2(at) == 0;
        moved.u2(isFirst ? 0 : file.u2(at) + SHIFT);
        moved.u2(file.u2(at + 2) + (isFirst && !hasLines ? SHIFT : 0));
        moved.add(file.bytes, at + 4, at + size);
      }
      tables.add(moved);
    }
    if (frames != null || rescue > 0) {
      Bytes moved = moveFrames(method, frames, rescue);
      tables.add(new Bytes().u2(text("StackMapTable")).u4(moved.size()).add(moved));
    }
    made.u2(tables.size());
    for (Bytes table : tables) made.add(table);
  }

  /** Writes each frame in its long form, which has room for any distance. */
  private Bytes moveFrames(Member method, Attribute frames, int rescue) {
    int count = frames == null ? 0 : file.u2(frames.start);
    Bytes moved = new Bytes().u2(count + (rescue > 0 ? 1 : 0));
    int place = -1;
    for (int index = 0, at = count == 0 ? 0 : frames.start + 2; index < count; ++index) {
      int kind = file.u1(at);
      boolean isShort = kind < 128;
      int distance = (isShort ? kind % 64 : file.u2(at + 1)) + (index == 0 ? SHIFT : 0);
      at += isShort ? 1 : 3;
      kind = !isShort ? kind : kind < 64 ? SAME_FRAME : SAME_LOCALS_1_STACK_ITEM;
      moved.u1(kind).u2(distance);
      place += distance + 1;
      if (kind != FULL_FRAME) {
        at = moveTypes(at, kind == SAME_LOCALS_1_STACK_ITEM ? 1 : kind - SAME_FRAME, moved);
        continue;
      }
      at = moveTypes(at + 2, file.u2(at), moved.u2(file.u2(at)));
      at = moveTypes(at + 2, file.u2(at), moved.u2(file.u2(at)));
    }
    if (rescue == 0)
      return moved;
    moved.u1(FULL_FRAME).u2(rescue - place - 1);
    if (Modifier.isStatic(method.access)) {
      moved.u2(0);
    } else {
      moved.u2(1).u1(OBJECT).u2(file.u2(file.header + 2));
    }
    return moved.u2(1).u1(OBJECT).u2(type("java/lang/Throwable"));
  }

  private int moveTypes(int start, int count, Bytes moved) {
    int at = start;
    for (int left = count; left > 0; --left) {
      int tag = file.u1(at++);
      moved.u1(tag);
      if (tag == OBJECT || tag == UNINITIALIZED) {
        moved.u2(file.u2(at) + (tag == UNINITIALIZED ? SHIFT : 0));
        at += 2;
      }
    }
    return at;
  }

  private int text(String value) {
    if (!known.containsKey(value)) {
      byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
      constants.u1(ClassFile.UTF8).u2(bytes.length).add(bytes, 0, bytes.length);
      known.put(value, constantCount++);
    }
    return known.get(value);
  }

  private int type(String name) {
    int text = text(name);
    constants.u1(ClassFile.CLASS).u2(text);
    return constantCount++;
  }

  private int method(String hook, String descriptor) {
    String key = hook + descriptor;
    if (!known.containsKey(key)) {
      int owner = type("assay/watcher/Hooks");
      int name = text(hook);
      int signature = text(descriptor);
      constants.u1(ClassFile.NAME_AND_TYPE).u2(name).u2(signature);
      constants.u1(ClassFile.METHOD).u2(owner).u2(constantCount++);
      known.put(key, constantCount++);
    }
    return known.get(key);
  }
}
