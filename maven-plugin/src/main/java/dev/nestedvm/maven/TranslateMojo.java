package dev.nestedvm.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Translates MIPS ELF files into the project's main classes. */
@Mojo(
    name = "translate",
    defaultPhase = LifecyclePhase.GENERATE_SOURCES,
    requiresDependencyCollection = ResolutionScope.TEST,
    threadSafe = true)
public final class TranslateMojo extends AbstractTranslateMojo {
  /** Called by Maven. */
  public TranslateMojo() {
    super(false);
  }
}
