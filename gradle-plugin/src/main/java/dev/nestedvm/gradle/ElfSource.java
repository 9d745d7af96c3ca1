package dev.nestedvm.gradle;

import dev.nestedvm.sidecar.Request;
import dev.nestedvm.sidecar.Translation;
import java.io.File;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;

/** ELF files to translate, and how. */
public abstract class ElfSource {
  /** The files. A file's name is an input because the default class name comes from it. */
  @InputFiles
  @PathSensitive(PathSensitivity.NAME_ONLY)
  public abstract ConfigurableFileCollection getFiles();

  /** The class to generate; {@code nestedvm.lib.Lib} for {@code lib.elf} unless set. */
  @Input
  @Optional
  public abstract Property<String> getClassName();

  /** Patterns that choose the C functions and globals which get a Java method. */
  @Input
  public abstract ListProperty<String> getExports();

  /** Whether to keep every saved register on the guest's stack, as garbage collectors need. */
  @Input
  @Optional
  public abstract Property<Boolean> getFaithfulFrames();

  /** Whether stack traces show C files and lines; true unless set. */
  @Input
  @Optional
  public abstract Property<Boolean> getLineNumbers();

  /** {@code "java"} for generated sources, which the build compiles; else {@code "bytecode"}. */
  @Input
  @Optional
  public abstract Property<String> getEmit();

  /**
   * The root under which shared libraries are found; an installed cross toolchain unless set. The
   * task's inputs are the files that are read from it.
   */
  @Internal
  public abstract DirectoryProperty getSysroot();

  /** Folders in which shared libraries are looked for first. */
  @Internal
  public abstract ConfigurableFileCollection getLibraryPath();

  /**
   * The libraries that the program opens with dlopen, by name or by path below a searched folder.
   */
  @Input
  public abstract ListProperty<String> getDlopen();

  /** The file that holds the debug information, if that is separate. */
  @InputFile
  @Optional
  @PathSensitive(PathSensitivity.NAME_ONLY)
  public abstract RegularFileProperty getDebugFile();

  boolean emitsJava() {
    return Translation.JAVA.equals(getEmit().getOrNull());
  }

  Request toRequest(File file) {
    return new Request(file)
        .option("class", getClassName().getOrNull())
        .option("emit", getEmit().getOrNull())
        .options("export", getExports().get())
        .flag("faithful-frames", getFaithfulFrames().getOrElse(false))
        .flag("no-line-numbers", !getLineNumbers().getOrElse(true))
        .search(
            getSysroot().getAsFile().getOrNull(),
            getLibraryPath(),
            getDlopen().get(),
            getDebugFile().getAsFile().getOrNull());
  }
}
