package assay.classfile;

import assay.classfile.ClassFile.Attribute;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Walks over the instructions of one method. */
public final class Instructions {
  private static final int LDC = 18;
  private static final int LDC2_W = 20;
  private static final int IINC = 132;
  private static final int TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171;
  private static final int IRETURN = 172;
  private static final int RETURN = 177;
  private static final int GETSTATIC = 178;
  private static final int PUTSTATIC = 179;
  private static final int INVOKEVIRTUAL = 182;
  private static final int INVOKEINTERFACE = 185;
  private static final int NEWARRAY = 188;
  private static final int ANEWARRAY = 189;
  private static final int CHECKCAST = 192;
  private static final int INSTANCEOF = 193;
  private static final int WIDE = 196;
  private static final int MULTIANEWARRAY = 197;
  /** By opcode, in rows of 50. Zero where it varies. */
  private static final String LENGTHS = "11111111111111112323322222111111111111111111111111"
      + "11112222211111111111111111111111111111111111111111"
      + "11111111111111111111111111111111311111111111111111"
      + "11133333333333333332001111113333333553231133110433"
      + "55";

  /** The classes whose static fields it reads or writes. */
  public final Set<String> owners = new HashSet<>();
  /** It has one return, which is its last instruction. */
  public final boolean returnsAtEnd;

  private final ClassFile file;
  private final int start;
  private final int end;

  public Instructions(ClassFile file, Attribute code) {
    this.file = file;
    start = code.start + 8;
    end = file.handlersOf(code);
    int firstReturn = end;
    for (int at = start; at < end; at += lengthAt(at)) {
      int opcode = file.u1(at);
      if (opcode == GETSTATIC || opcode == PUTSTATIC)
        owners.add(file.ownerOf(file.u2(at + 1)));
      if (opcode >= IRETURN && opcode <= RETURN)
        firstReturn = Math.min(firstReturn, at);
    }
    returnsAtEnd = firstReturn == end - 1;
  }

  /** The constants for the methods that it calls. */
  public List<Integer> calls() {
    List<Integer> calls = new ArrayList<>();
    for (int at = start; at < end; at += lengthAt(at)) {
      if (file.u1(at) >= INVOKEVIRTUAL && file.u1(at) <= INVOKEINTERFACE)
        calls.add(file.u2(at + 1));
    }
    return calls;
  }

  /** Writes them out, with each constant by its value. */
  public String text() {
    StringBuilder text = new StringBuilder();
    for (int at = start; at < end; at += lengthAt(at)) {
      int opcode = file.u1(at);
      boolean hasConstant = (opcode >= LDC && opcode <= LDC2_W) || opcode == CHECKCAST
          || (opcode >= GETSTATIC && opcode <= ANEWARRAY && opcode != NEWARRAY)
          || opcode == INSTANCEOF || opcode == MULTIANEWARRAY;
      if (hasConstant) {
        text.append(opcode).append(file.valueOf(opcode == LDC ? file.u1(at + 1) : file.u2(at + 1)));
      } else {
        text.append(file.bytesBetween(at, at + lengthAt(at)));
      }
    }
    return text.toString();
  }

  private int lengthAt(int at) {
    int opcode = file.u1(at);
    int aligned = at + 4 - (at - start) % 4;
    if (opcode == TABLESWITCH)
      return aligned + 16 + 4 * (file.u4(aligned + 8) - file.u4(aligned + 4)) - at;
    if (opcode == LOOKUPSWITCH)
      return aligned + 8 + 8 * file.u4(aligned + 4) - at;
    if (opcode == WIDE)
      return file.u1(at + 1) == IINC ? 6 : 4;
    return LENGTHS.charAt(opcode) - '0';
  }
}
