package dev.nestedvm.maven;

import dev.nestedvm.sidecar.Folders;
import dev.nestedvm.sidecar.Translation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/** An execution's source root, which exists only if one of its ELF files is emitted as Java. */
final class GeneratedSources {
  private final MavenProject project;
  private final boolean tests;
  private final Path target;
  private final Path root;

  GeneratedSources(MavenProject project, boolean tests, String execution) {
    this.project = project;
    this.tests = tests;
    target = Path.of(project.getBuild().getDirectory());
    Path all = target.resolve(tests ? "generated-test-sources" : "generated-sources");
    root = all.resolve("nestedvm-" + execution);
  }

  /** Changes when a file is added or deleted. */
  String fingerprint() throws IOException {
    return "\0" + filesIn(root).stream().map(root::relativize).toList();
  }

  void add(Translation translation) throws IOException {
    if (translation.isJava()) {
      translation.unpackSources(root);
    }
  }

  /** Shows the sources to the compiler. */
  void register() {
    if (!Files.isDirectory(root)) {
      return;
    }
    if (tests) {
      project.addTestCompileSourceRoot(root.toString());
    } else {
      project.addCompileSourceRoot(root.toString());
    }
  }

  /**
   * Deletes the sources. The compiler plugin would then delete the classes that it made of them, so
   * its records lose those that the translator now writes itself.
   */
  void delete(List<String> classFiles) throws IOException {
    if (!Files.isDirectory(root)) {
      return;
    }
    Set<String> taken = new HashSet<>(classFiles);
    for (Path record : filesIn(target.resolve("maven-status/maven-compiler-plugin"))) {
      if (record.endsWith("createdFiles.lst")) {
        List<String> created = new ArrayList<>(Files.readAllLines(record));
        created.removeIf(name -> taken.contains(name.replace(File.separatorChar, '/')));
        Files.write(record, created);
      }
    }
    Files.delete(Folders.emptied(root));
  }

  /** The compiler writes into the same folder, so one class would silently replace the other. */
  void requireNoOtherSource(String className) throws MojoFailureException {
    for (String other :
        tests ? project.getTestCompileSourceRoots() : project.getCompileSourceRoots()) {
      Path source = Path.of(other, className.replace('.', '/') + ".java");
      if (Files.exists(source) && !source.startsWith(root)) {
        throw new MojoFailureException(
            source + " also defines " + className + "\n  choose another <className>");
      }
    }
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
