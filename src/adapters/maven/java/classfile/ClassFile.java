package assay.classfile;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Finds the parts of a class file. Malformed bytes cause a RuntimeException. */
public final class ClassFile {
  public static final int UTF8 = 1;
  public static final int INTEGER = 3;
  public static final int CLASS = 7;
  public static final int METHOD = 10;
  public static final int NAME_AND_TYPE = 12;

  private static final int STRING = 8;
  private static final int INVOKE_DYNAMIC = 18;
  /** By tag, how many bytes follow it in a constant. A text has more. */
  private static final int[] CONSTANT_SIZES = {
      0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

  /** Its `start` and `end` enclose what follows its name and length. */
  public static final class Attribute {
    public String name;
    public int start;
    public int end;
  }

  /** A field or a method. */
  public static final class Member {
    public int access;
    public String name;
    public String descriptor;
    public final List<Attribute> attributes = new ArrayList<>();

    /** Null for a field, and for a method that has no body. */
    public Attribute code() {
      for (Attribute attribute : attributes) {
        if (attribute.name.equals("Code"))
          return attribute;
      }
      return null;
    }
  }

  public final byte[] bytes;
  /** Where each constant's tag is. Zero for an unused number. */
  public final int[] constants;
  /** Where the constants end, and the access flags follow. */
  public final int header;
  public final List<Member> fields = new ArrayList<>();
  public final List<Member> methods = new ArrayList<>();
  public final List<Attribute> attributes = new ArrayList<>();

  private final String[] texts;

  public ClassFile(byte[] bytes) {
    this.bytes = bytes;
    constants = new int[u2(8)];
    texts = new String[constants.length];
    int at = 10;
    for (int index = 1; index < constants.length; ++index) {
      constants[index] = at;
      int size = CONSTANT_SIZES[bytes[at]];
      if (size == 0)
        throw new IllegalArgumentException("an unknown kind of constant");
      index += size / 8;
      at += 1 + size + (bytes[at] == UTF8 ? u2(at + 1) : 0);
    }
    header = at;
    at += 8 + 2 * u2(at + 6);
    readAttributes(readMembers(readMembers(at, fields), methods), attributes);
  }

  public int u1(int at) {
    return bytes[at] & 0xFF;
  }

  public int u2(int at) {
    return (bytes[at] & 0xFF) << 8 | bytes[at + 1] & 0xFF;
  }

  public int u4(int at) {
    return u2(at) << 16 | u2(at + 2);
  }

  public int tag(int constant) {
    return constants[constant] == 0 ? 0 : bytes[constants[constant]];
  }

  /** A text that stands for a constant, whatever its number is. */
  public String valueOf(int constant) {
    int tag = tag(constant);
    int start = constants[constant] + 1;
    if (tag == 0 || tag == UTF8)
      return tag == 0 ? "" : bytesBetween(start, start + 2 + u2(start));
    if (tag == CLASS || tag == STRING)
      return tag + valueOf(u2(start));
    if (tag > STRING && tag <= NAME_AND_TYPE)
      return valueOf(u2(start)) + valueOf(u2(start + 2));
    if (tag == INVOKE_DYNAMIC)
      return valueOf(u2(start + 2));
    return bytesBetween(start - 1, start + CONSTANT_SIZES[tag]);
  }

  public String bytesBetween(int start, int end) {
    return new String(bytes, start, end - start, StandardCharsets.ISO_8859_1);
  }

  public String text(int constant) {
    int at = constants[constant];
    if (texts[constant] == null)
      texts[constant] = new String(bytes, at + 3, u2(at + 1), StandardCharsets.UTF_8);
    return texts[constant];
  }

  /** The name in a constant for a class, with slashes. */
  public String className(int constant) {
    return text(u2(constants[constant] + 1));
  }

  /** The class in a constant for a field or a method. */
  public String ownerOf(int constant) {
    return className(u2(constants[constant] + 1));
  }

  /** The name and the descriptor in such a constant. */
  public String memberOf(int constant) {
    int at = constants[u2(constants[constant] + 3)];
    return text(u2(at + 1)) + text(u2(at + 3));
  }

  public String name() {
    return className(u2(header + 2));
  }

  public int access() {
    return u2(header);
  }

  /** Its superclass, and then its interfaces. */
  public List<String> supertypes() {
    List<String> names = new ArrayList<>();
    if (u2(header + 4) != 0)
      names.add(className(u2(header + 4)));
    for (int index = 0; index < u2(header + 6); ++index)
      names.add(className(u2(header + 8 + 2 * index)));
    return names;
  }

  /** Where a method's table of exception handlers is. */
  public int handlersOf(Attribute code) {
    return code.start + 8 + u4(code.start + 4);
  }

  public List<Attribute> attributesOf(Attribute code) {
    List<Attribute> inner = new ArrayList<>();
    readAttributes(handlersOf(code) + 2 + 8 * u2(handlersOf(code)), inner);
    return inner;
  }

  /** Reads a count and that many attributes, and returns where they end. */
  public int readAttributes(int start, List<Attribute> into) {
    int at = start + 2;
    for (int left = u2(start); left > 0; --left) {
      Attribute attribute = new Attribute();
      attribute.name = text(u2(at));
      attribute.start = at + 6;
      attribute.end = attribute.start + u4(at + 2);
      into.add(attribute);
      at = attribute.end;
    }
    return at;
  }

  private int readMembers(int start, List<Member> into) {
    int at = start + 2;
    for (int left = u2(start); left > 0; --left) {
      Member member = new Member();
      member.access = u2(at);
      member.name = text(u2(at + 2));
      member.descriptor = text(u2(at + 4));
      into.add(member);
      at = readAttributes(at + 6, member.attributes);
    }
    return at;
  }
}
