package dev.nestedvm.gradle;

import dev.nestedvm.sidecar.Coordinates;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.gradle.api.Project;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.Directory;
import org.gradle.api.file.FileCollection;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.compile.JavaCompile;
import org.gradle.api.tasks.javadoc.Javadoc;
import org.gradle.jvm.tasks.Jar;

/**
 * Makes translated classes a part of one source set, as if it had compiled them. A dependency on
 * the translated jar would not do: file dependencies are not published.
 */
final class SourceSetWiring {
  private final Project project;
  private final SourceSet sourceSet;
  private final TaskProvider<TranslateElf> task;
  private final List<ElfSource> sources = new ArrayList<>();

  SourceSetWiring(Project project, SourceSet sourceSet) {
    this.project = project;
    this.sourceSet = sourceSet;
    task =
        project
            .getTasks()
            .register(
                sourceSet.getTaskName("translate", "Elf"), TranslateElf.class, this::configure);
  }

  private void configure(TranslateElf translate) {
    String name = sourceSet.getName();
    translate.setGroup("build");
    translate.setDescription("Translates the " + name + " ELF files into JVM classes.");
    translate.getSources().addAll(project.provider(() -> sources));
    translate
        .getOutputDirectory()
        .set(project.getLayout().getBuildDirectory().dir("nestedvm/" + name));
  }

  /** Adds a source. A source set that has none is left as it was. */
  ElfSource add(Object files) {
    if (sources.isEmpty()) {
      FileCollection classes = project.files(output(TranslateElf.CLASSES));
      ((ConfigurableFileCollection) sourceSet.getOutput().getClassesDirs()).from(classes);
      addDependencies(classes);
      patchModule(classes);
      addToSourcesJar();
      sourceSet.getJava().srcDir((Callable<?>) this::generatedSources);
    }
    ElfSource source = project.getObjects().newInstance(ElfSource.class);
    source.getFiles().from(files);
    // Not every file in these folders is an input, but tasks that fill them must run first.
    FileCollection folders =
        project.files(source.getLibraryPath(), source.getSysroot().map(List::of).orElse(List.of()));
    task.configure(translate -> translate.dependsOn(folders));
    sources.add(source);
    return source;
  }

  private Provider<Directory> output(String folder) {
    return task.flatMap(translate -> translate.getOutputDirectory().dir(folder));
  }

  /** Unless it is used, the folder would only make source checkers wait for the translation. */
  private List<Provider<Directory>> generatedSources() {
    boolean isUsed = sources.stream().anyMatch(ElfSource::emitsJava);
    return isUsed ? List.of(output(TranslateElf.JAVA)) : List.of();
  }

  private void addDependencies(FileCollection classes) {
    DependencyHandler dependencies = project.getDependencies();
    String runtime = NestedVmPlugin.notation(Coordinates.RUNTIME);
    dependencies.add(sourceSet.getCompileOnlyConfigurationName(), classes);
    dependencies.add(sourceSet.getImplementationConfigurationName(), runtime);
    if (SourceSet.isMain(sourceSet)) {
      // The generated class is public, and its signatures name the runtime's types.
      project
          .getPluginManager()
          .withPlugin(
              "java-library",
              plugin -> dependencies.add(sourceSet.getApiConfigurationName(), runtime));
    }
  }

  private void patchModule(FileCollection classes) {
    ModulePatch patch = new ModulePatch(sourceSet.getJava().getSourceDirectories(), classes);
    project
        .getTasks()
        .named(sourceSet.getCompileJavaTaskName(), JavaCompile.class)
        .configure(compile -> compile.getOptions().getCompilerArgumentProviders().add(patch));
    project
        .getTasks()
        .withType(Javadoc.class)
        .named(sourceSet.getJavadocTaskName()::equals)
        .configureEach(javadoc -> javadoc.doFirst(patch));
  }

  private void addToSourcesJar() {
    project
        .getTasks()
        .withType(Jar.class)
        .named(sourceSet.getSourcesJarTaskName()::equals)
        .configureEach(jar -> jar.from(output(TranslateElf.SOURCES)));
  }
}
