package dev.nestedvm.gradle;

import dev.nestedvm.sidecar.Coordinates;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.Directory;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;

/** Adds the {@code nestedvm} block and the tasks that translate its ELF files. */
public final class NestedVmPlugin implements Plugin<Project> {
  private static final String VERSION =
      NestedVmPlugin.class.getPackage().getImplementationVersion();

  @Override
  public void apply(Project project) {
    project.getPluginManager().apply(JavaPlugin.class);
    SourceSetContainer sourceSets = project.getExtensions().getByType(SourceSetContainer.class);
    NestedVmExtension extension =
        project
            .getExtensions()
            .create(
                "nestedvm",
                NestedVmExtension.class,
                new SourceSetWiring(project, sourceSets.getByName(SourceSet.MAIN_SOURCE_SET_NAME)),
                new SourceSetWiring(project, sourceSets.getByName(SourceSet.TEST_SOURCE_SET_NAME)));
    Directory root = project.getIsolated().getRootProject().getProjectDirectory();
    extension
        .getSidecar()
        .convention(root.file(project.getProviders().gradleProperty("nestedvm.sidecar")));

    Provider<Configuration> sidecar = registerSidecar(project, extension);
    project
        .getTasks()
        .withType(TranslateElf.class)
        .configureEach(
            task -> {
              task.getVersion().convention(VERSION);
              task.getSidecar().convention(extension.getSidecar());
              task.getSidecarArtifact().from(sidecar);
            });
  }

  static String notation(String artifact) {
    return Coordinates.GROUP + ":" + artifact + ":" + VERSION;
  }

  /** An ordinary configuration, so that mirrors, offline mode and verification apply to it. */
  private static Provider<Configuration> registerSidecar(
      Project project, NestedVmExtension extension) {
    return project
        .getConfigurations()
        .register(
            "nestedvmSidecar",
            configuration -> {
              configuration.setDescription("The nestedvm executable for this machine.");
              configuration.setCanBeConsumed(false);
              configuration.setTransitive(false);
              configuration.defaultDependencies(
                  dependencies -> {
                    if (!extension.getSidecar().isPresent()) {
                      Coordinates.hostClassifier()
                          .map(NestedVmPlugin::sidecarNotation)
                          .map(project.getDependencies()::create)
                          .ifPresent(dependencies::add);
                    }
                  });
            });
  }

  private static String sidecarNotation(String classifier) {
    return notation(Coordinates.SIDECAR) + ":" + classifier + "@" + Coordinates.SIDECAR_EXTENSION;
  }
}
