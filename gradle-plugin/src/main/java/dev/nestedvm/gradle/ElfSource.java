package dev.nestedvm.gradle;

import dev.nestedvm.sidecar.Request;
import dev.nestedvm.sidecar.Translation;
import java.io.File;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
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

  boolean emitsJava() {
    return Translation.JAVA.equals(getEmit().getOrNull());
  }

  Request toRequest(File file) {
    return new Request(file)
        .option("class", getClassName().getOrNull())
        .option("emit", getEmit().getOrNull())
        .options("export", getExports().get())
        .flag("faithful-frames", getFaithfulFrames().getOrElse(false))
        .flag("no-line-numbers", !getLineNumbers().getOrElse(true));
  }
}
