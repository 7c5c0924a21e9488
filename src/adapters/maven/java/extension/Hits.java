package assay.maven;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Turns the probes that the watcher saw hit into JaCoCo's data. A text for a class has its probes
 * in Base64, its id, its count of probes and its name, with spaces between.
 *
 * <p>JaCoCo's id is a checksum of the class file, so it changes when lines move, and the probes do
 * not. Stored hits therefore leave the id of each of the build's own classes open.
 */
final class Hits {
  private static final String PRESENT_ID = "-";
  private static final byte[] HEADER = {0x01, (byte) 0xC0, (byte) 0xC0, 0x10, 0x07};
  private static final int CLASS_BLOCK = 0x11;
  private static final int JAVA_9 = 53;
  private static final long[] CRC_TABLE = new long[256];

  static {
    for (int index = 0; index < CRC_TABLE.length; ++index) {
      long value = index;
      for (int bit = 0; bit < 8; ++bit)
        value = value >>> 1 ^ ((value & 1) == 0 ? 0 : 0xD800000000000000L);
      CRC_TABLE[index] = value;
    }
  }

  private final ClassPath classPath;
  private final Map<String, Optional<String>> ids = new ConcurrentHashMap<>();

  Hits(ClassPath classPath) {
    this.classPath = classPath;
  }

  List<String> toStore(List<String> texts) {
    List<String> stored = new ArrayList<>();
    for (String text : texts) {
      String[] words = text.split(" ", 4);
      if (words[1].equals(idOf(words[3]).orElse(null)))
        words[1] = PRESENT_ID;
      stored.add(String.join(" ", words));
    }
    return stored;
  }

  byte[] toData(List<String> texts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.write(HEADER);
    for (String text : texts) {
      String[] words = text.split(" ", 4);
      String id = words[1].equals(PRESENT_ID) ? idOf(words[3]).orElse(null) : words[1];
      if (id == null)
        continue;
      out.write(CLASS_BLOCK);
      out.writeLong(Long.parseLong(id));
      out.writeUTF(words[3]);
      int count = Integer.parseInt(words[2]);
      int rest = count;
      for (; rest > 0x7F; rest >>>= 7) out.write(rest & 0x7F | 0x80);
      out.write(rest);
      out.write(Arrays.copyOf(Base64.getDecoder().decode(words[0]), (count + 7) / 8));
    }
    return bytes.toByteArray();
  }

  private Optional<String> idOf(String className) {
    return ids.computeIfAbsent(className, name -> {
      try {
        return Optional.ofNullable(classPath.find(name)).map(file -> "" + checksum(file));
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    });
  }

  /** JaCoCo takes a class for Java 9 as if it were for Java 8. */
  private static long checksum(byte[] file) {
    long sum = 0;
    for (int at = 0; at < file.length; ++at) {
      int value = at == 7 && file[6] == 0 && file[7] == JAVA_9 ? JAVA_9 - 1 : file[at];
      sum = sum >>> 8 ^ CRC_TABLE[((int) sum ^ value) & 0xFF];
    }
    return sum;
  }
}
