package dev.nestedvm.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Translates MIPS ELF files into the project's test classes. */
@Mojo(
    name = "test-translate",
    defaultPhase = LifecyclePhase.GENERATE_TEST_SOURCES,
    requiresDependencyCollection = ResolutionScope.TEST,
    threadSafe = true)
public final class TestTranslateMojo extends AbstractTranslateMojo {
  /** Skips the goal, along with the compilation of tests. */
  @Parameter(property = "maven.test.skip", defaultValue = "false")
  private boolean skipTestCompilation;

  /** Called by Maven. */
  public TestTranslateMojo() {
    super(true);
  }

  @Override
  boolean isSkipped() {
    return skipTestCompilation || super.isSkipped();
  }
}
