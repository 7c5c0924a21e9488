package assay;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** A test, or a parameterised test or a factory, whose cases are known only once it runs. */
final class Unit {
  final TestIdentifier node;
  final String key;
  final String className;
  boolean ended;

  private Unit(TestPlan plan, TestIdentifier node) {
    this.node = node;
    this.key = System.getProperty("assay.scope") + " " + Link.word(node.getUniqueId());
    this.className = className(plan, node);
  }

  /** Before any has run, while the plan holds no cases. */
  static List<Unit> below(TestPlan plan, TestIdentifier container) {
    List<Unit> units = new ArrayList<>();
    for (TestIdentifier child : plan.getChildren(container)) {
      if (child.isTest() || plan.getChildren(child).isEmpty()) {
        units.add(new Unit(plan, child));
      } else {
        units.addAll(below(plan, child));
      }
    }
    return units;
  }

  private static String className(TestPlan plan, TestIdentifier node) {
    Object source = node.getSource().orElse(null);
    if (source instanceof MethodSource)
      return ((MethodSource) source).getClassName();
    if (source instanceof ClassSource)
      return ((ClassSource) source).getClassName();
    return plan.getParent(node)
        .map(parent -> className(plan, parent))
        .orElse(node.getLegacyReportingName());
  }

  /** Of the unit or one of its cases, as in Surefire's reports. */
  String nameOf(TestIdentifier test) {
    String name = test.getLegacyReportingName().replaceFirst("\\(\\)$", "");
    return name.equals(className) ? name : className + "." + name;
  }

  void list() {
    Object source = node.getSource().orElse(null);
    String method =
        source instanceof MethodSource ? "#" + ((MethodSource) source).getMethodName() : "";
    Link.send(
        "unit", "unit", key, "id", nameOf(node), "file", file(), "selector", className + method);
  }

  String outerClass() {
    return className.replaceFirst("\\$.*", "");
  }

  /** A class with no source of its name is still a file of its own. */
  private String file() {
    for (String root : System.getProperty("assay.sources", "").split(":")) {
      for (String ending : new String[] {".java", ".kt", ".groovy", ".scala"}) {
        File file = new File(root, outerClass().replace('.', '/') + ending);
        if (file.isFile())
          return Link.relative(file);
      }
    }
    return outerClass();
  }
}
