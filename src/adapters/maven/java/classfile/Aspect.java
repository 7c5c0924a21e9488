package assay.classfile;

/** What a test can depend on in one of the build's own classes. */
public enum Aspect {
  /** All that reflection shows, which leaves out the bodies of methods. */
  DECLARATIONS,
  /** All of its file but the numbers of the lines. */
  CODE,
  /** All of its file. */
  LINES,
  /** What its static fields hold, where other tests could change that. */
  STATE;

  /**
   * Names it in the trace. That is in ASCII, since the JVM's encoding of paths may have no more.
   */
  public String symbol(String className) {
    StringBuilder text = new StringBuilder(name()).append(' ');
    for (char letter : className.toCharArray())
      text.append(letter > ' ' && letter <= '~' ? letter : '?');
    return text.toString();
  }
}
