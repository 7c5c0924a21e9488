// What the other sources use of Maven and JUnit, so that they compile without either. The runner
// makes a file of each paragraph. Nothing here is ever loaded.

package org.apache.maven.plugin;
public interface Mojo {}

package org.apache.maven.plugin;
public abstract class MojoExecution {
  public abstract String getArtifactId();
  public abstract String getExecutionId();
  public abstract String getGoal();
}

package org.apache.maven.project;
public abstract class MavenProject {
  public abstract java.io.File getBasedir();
  public abstract java.util.List<String> getTestCompileSourceRoots();
}

package org.apache.maven.execution;
public abstract class MojoExecutionEvent {
  public abstract org.apache.maven.plugin.Mojo getMojo();
  public abstract org.apache.maven.plugin.MojoExecution getExecution();
  public abstract org.apache.maven.project.MavenProject getProject();
}

package org.apache.maven.execution;
public interface MojoExecutionListener {}

package org.junit.platform.engine;
public class UniqueId {}

package org.junit.platform.engine;
public interface TestSource {}

package org.junit.platform.engine;
public interface TestDescriptor {
  UniqueId getUniqueId();
  java.util.Optional<TestDescriptor> getParent();
  java.util.Set<TestDescriptor> getChildren();
  void removeChild(TestDescriptor child);
}

package org.junit.platform.engine;
public class FilterResult {
  public static native FilterResult includedIf(boolean included);
}

package org.junit.platform.engine;
public abstract class TestExecutionResult {
  public enum Status { SUCCESSFUL, ABORTED, FAILED }
  public abstract Status getStatus();
  public abstract java.util.Optional<Throwable> getThrowable();
}

package org.junit.platform.engine.support.descriptor;
public abstract class ClassSource {
  public abstract String getClassName();
}

package org.junit.platform.engine.support.descriptor;
public abstract class MethodSource {
  public abstract String getClassName();
  public abstract String getMethodName();
}

package org.junit.platform.launcher;
public abstract class TestIdentifier {
  public abstract String getUniqueId();
  public abstract String getLegacyReportingName();
  public abstract java.util.Optional<org.junit.platform.engine.TestSource> getSource();
  public abstract boolean isTest();
}

package org.junit.platform.launcher;
public abstract class TestPlan {
  public abstract java.util.Set<TestIdentifier> getRoots();
  public abstract java.util.Set<TestIdentifier> getChildren(TestIdentifier parent);
  public abstract java.util.Optional<TestIdentifier> getParent(TestIdentifier child);
}

package org.junit.platform.launcher;
public interface PostDiscoveryFilter {}

package org.junit.platform.launcher;
public interface TestExecutionListener {}
