package dev.nestedvm.gradle;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.gradle.api.Action;
import org.gradle.api.Task;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.javadoc.Javadoc;
import org.gradle.external.javadoc.CoreJavadocOptions;
import org.gradle.process.CommandLineArgumentProvider;

/**
 * Tells javac and Javadoc that the translated classes belong to the module being compiled, if there
 * is one. It declares no inputs: the classes and module-info.java already are inputs of both.
 */
final class ModulePatch implements CommandLineArgumentProvider, Action<Task> {
  private static final Pattern COMMENT_OR_STRING =
      Pattern.compile("//[^\\n\\r]*|/\\*.*?\\*/|\"(?:[^\"\\\\]++|\\\\.)*+\"", Pattern.DOTALL);
  private static final Pattern DECLARATION = Pattern.compile("\\bmodule\\s+([^;{@]+)\\{");

  private final FileCollection sourceFolders;
  private final FileCollection classes;

  ModulePatch(FileCollection sourceFolders, FileCollection classes) {
    this.sourceFolders = sourceFolders;
    this.classes = classes;
  }

  @Override
  public Iterable<String> asArguments() {
    return patch().map(patch -> List.of("--patch-module", patch)).orElse(List.of());
  }

  /** Javadoc takes no argument providers, so it gets the option just before it runs. */
  @Override
  public void execute(Task javadoc) {
    CoreJavadocOptions options = (CoreJavadocOptions) ((Javadoc) javadoc).getOptions();
    patch().ifPresent(patch -> options.addStringOption("-patch-module", patch));
  }

  private Optional<String> patch() {
    for (File folder : sourceFolders) {
      File descriptor = new File(folder, "module-info.java");
      if (descriptor.isFile()) {
        return moduleName(descriptor).map(name -> name + "=" + classes.getAsPath());
      }
    }
    return Optional.empty();
  }

  private static Optional<String> moduleName(File descriptor) {
    try {
      String text = new String(Files.readAllBytes(descriptor.toPath()), StandardCharsets.UTF_8);
      Matcher declaration = DECLARATION.matcher(COMMENT_OR_STRING.matcher(text).replaceAll(" "));
      return declaration.results().findFirst().map(match -> match.group(1).replaceAll("\\s", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
