package dev.nestedvm.maven;

import dev.nestedvm.sidecar.Request;
import java.io.File;
import java.util.List;
import org.apache.maven.plugin.MojoFailureException;

/** A {@code <source>} element: an ELF file and its options. Maven sets the fields. */
public final class Source {
  private File file;
  private String className;
  private String emit;
  private List<String> exports = List.of();
  private boolean faithfulFrames;
  private boolean lineNumbers = true;
  private File sysroot;
  private File[] libraryPath = {};
  private List<String> dlopen = List.of();
  private File debugFile;

  /** Called by Maven for the short form, {@code <source>lib.elf</source>}. */
  public void set(File elf) {
    file = elf;
  }

  Request toRequest() throws MojoFailureException {
    if (file == null) {
      throw new MojoFailureException("a <source> has no <file>, such as <file>lib.elf</file>");
    }
    return new Request(file)
        .option("class", className)
        .option("emit", emit)
        .options("export", exports)
        .flag("faithful-frames", faithfulFrames)
        .flag("no-line-numbers", !lineNumbers)
        .search(sysroot, List.of(libraryPath), dlopen, debugFile);
  }
}
