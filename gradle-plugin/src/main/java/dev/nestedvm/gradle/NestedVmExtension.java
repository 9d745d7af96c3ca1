package dev.nestedvm.gradle;

import javax.inject.Inject;
import org.gradle.api.Action;
import org.gradle.api.file.RegularFileProperty;

/** The {@code nestedvm} block of a build script. */
public abstract class NestedVmExtension {
  private final SourceSetWiring main;
  private final SourceSetWiring test;

  /** Called by Gradle. */
  @Inject
  public NestedVmExtension(SourceSetWiring main, SourceSetWiring test) {
    this.main = main;
    this.test = test;
  }

  /**
   * The executable to run in place of the published one. The default is the Gradle property {@code
   * nestedvm.sidecar}.
   */
  public abstract RegularFileProperty getSidecar();

  /**
   * Translates an ELF file into the main classes.
   *
   * @param files anything that {@code Project.files} takes, such as a path or a task
   */
  public void source(Object files) {
    main.add(files);
  }

  /** Like {@link #source(Object)}, with options. */
  public void source(Object files, Action<? super ElfSource> options) {
    options.execute(main.add(files));
  }

  /** Like {@link #source(Object)}, for the test classes. */
  public void testSource(Object files) {
    test.add(files);
  }

  /** Like {@link #testSource(Object)}, with options. */
  public void testSource(Object files, Action<? super ElfSource> options) {
    options.execute(test.add(files));
  }
}
