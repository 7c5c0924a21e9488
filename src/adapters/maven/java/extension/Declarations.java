package assay.maven;

import assay.classfile.ClassFile;
import assay.classfile.ClassFile.Attribute;
import assay.classfile.ClassFile.Member;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes out a class without the bodies of its methods. Constants appear by their values, since a
 * change to a body gives them other numbers.
 */
final class Declarations {
  private static final int PRIVATE_AND_SYNTHETIC = 0x1002;

  private final ClassFile file;
  private final StringBuilder text = new StringBuilder();
  private int at;

  Declarations(ClassFile file) {
    this.file = file;
    at = file.header;
    add(file.u4(4));
    add(next());
    addConstants(2);
    addConstants(next());
    for (Member field : file.fields) addMember(field);
    for (Member method : file.methods) {
      // The body of a lambda is part of the method that holds it.
      if ((method.access & PRIVATE_AND_SYNTHETIC) != PRIVATE_AND_SYNTHETIC)
        addMember(method);
    }
    file.attributes.forEach(this::addAttribute);
  }

  String text() {
    return text.toString();
  }

  private void addMember(Member member) {
    add(member.access + " " + member.name + " " + member.descriptor);
    member.attributes.forEach(this::addAttribute);
  }

  private void addAttribute(Attribute attribute) {
    if (attribute.name.matches("Code|BootstrapMethods|SourceDebugExtension"))
      return;
    at = attribute.start;
    if (attribute.name.equals("InnerClasses")) {
      for (int left = next(); left > 0; --left) addInnerClass();
      return;
    }
    add(attribute.name);
    if (attribute.name.matches("ConstantValue|Signature|SourceFile|NestHost|EnclosingMethod")) {
      addConstants((attribute.end - at) / 2);
    } else if (attribute.name.matches("Exceptions|NestMembers|PermittedSubclasses")) {
      addConstants(next());
    } else if (attribute.name.matches("Runtime(V|Inv)isibleAnnotations")) {
      addAnnotations();
    } else if (attribute.name.matches("Runtime(V|Inv)isibleParameterAnnotations")) {
      for (int left = file.u1(at++); left > 0; --left) addAnnotations();
    } else if (attribute.name.equals("AnnotationDefault")) {
      addValue();
    } else if (attribute.name.equals("MethodParameters")) {
      for (int left = file.u1(at++); left > 0; --left) {
        addConstants(1);
        add(next());
      }
    } else if (attribute.name.equals("Record")) {
      for (int left = next(); left > 0; --left) addComponent();
    } else if (attribute.end > at) {
      // It may refer to any constant.
      add(file.bytesBetween(at, attribute.end));
      add(file.bytesBetween(0, file.header));
    }
  }

  /** The table also has each nested class that a body only uses. */
  private void addInnerClass() {
    int self = file.u2(file.header + 2);
    if (file.u2(at) != self && file.u2(at + 2) != self) {
      at += 8;
      return;
    }
    addConstants(3);
    add(next());
  }

  private void addComponent() {
    addConstants(2);
    List<Attribute> attributes = new ArrayList<>();
    int end = file.readAttributes(at, attributes);
    attributes.forEach(this::addAttribute);
    at = end;
  }

  private void addAnnotations() {
    int count = next();
    add(count);
    for (int left = count; left > 0; --left) addAnnotation();
  }

  private void addAnnotation() {
    addConstants(1);
    int count = next();
    add(count);
    for (int left = count; left > 0; --left) {
      addConstants(1);
      addValue();
    }
  }

  private void addValue() {
    char kind = (char) file.u1(at++);
    add(kind);
    if (kind == '@') {
      addAnnotation();
    } else if (kind == '[') {
      int count = next();
      add(count);
      for (int left = count; left > 0; --left) addValue();
    } else {
      addConstants(kind == 'e' ? 2 : 1);
    }
  }

  private void addConstants(int count) {
    add(count);
    for (int left = count; left > 0; --left) add(file.valueOf(next()));
  }

  private int next() {
    at += 2;
    return file.u2(at - 2);
  }

  private void add(Object value) {
    text.append(value).append('\n');
  }
}
