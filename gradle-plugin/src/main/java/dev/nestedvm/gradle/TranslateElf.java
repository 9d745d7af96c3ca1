package dev.nestedvm.gradle;

import dev.nestedvm.sidecar.Coordinates;
import dev.nestedvm.sidecar.Folders;
import dev.nestedvm.sidecar.Request;
import dev.nestedvm.sidecar.Sidecar;
import dev.nestedvm.sidecar.SidecarException;
import dev.nestedvm.sidecar.Translation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;

/** Translates ELF files into JVM classes. */
@CacheableTask
public abstract class TranslateElf extends DefaultTask {
  static final String CLASSES = "classes";
  static final String SOURCES = "sources";
  static final String JAVA = "java";
  private static final String JARS = "jars";

  /** What to translate. */
  @Nested
  public abstract ListProperty<ElfSource> getSources();

  /** The version of the sidecar and the runtime. */
  @Input
  public abstract Property<String> getVersion();

  /**
   * The digests of the shared libraries and debug files that the sources lead to. Only the sidecar
   * can find those, so Gradle must ask it just before the task would run.
   */
  @Input
  public List<String> getLibraryDigests() throws IOException, InterruptedException {
    List<Request> requests = requests();
    try {
      return requests.stream().anyMatch(Request::mayReadOtherFiles)
          ? sidecar().digests(requests)
          : List.of();
    } catch (SidecarException e) {
      // The task then runs, and reports it.
      return List.of(e.getMessage());
    }
  }

  /** The published sidecar. Its version stands for it, so that platforms share cache entries. */
  @Internal
  public abstract ConfigurableFileCollection getSidecarArtifact();

  /** The executable to run in place of the published one. */
  @InputFile
  @Optional
  @PathSensitive(PathSensitivity.NONE)
  public abstract RegularFileProperty getSidecar();

  /** Receives the folders {@code classes}, {@code sources}, {@code java} and {@code jars}. */
  @OutputDirectory
  public abstract DirectoryProperty getOutputDirectory();

  /** Runs the sidecar and unpacks what it makes. */
  @TaskAction
  public void translate() throws IOException, InterruptedException {
    Path output = getOutputDirectory().get().getAsFile().toPath();
    Path classes = Folders.emptied(output.resolve(CLASSES));
    Path sources = Folders.emptied(output.resolve(SOURCES));
    Path java = Folders.emptied(output.resolve(JAVA));
    if (getSources().get().stream().anyMatch(source -> source.getFiles().isEmpty())) {
      throw new GradleException(
          "a source in the nestedvm block names no file\n"
              + "  a task that is a source must declare the ELF file as its output");
    }
    List<Request> requests = requests();
    if (requests.isEmpty()) {
      return;
    }
    try {
      for (Translation translation :
          sidecar()
              .translate(requests, output.resolve(JARS), getVersion().get(), getLogger()::warn)) {
        translation.unpackClasses(classes);
        translation.unpackSources(translation.isJava() ? java : sources);
        getLogger().info("Generated {}", translation.entryClass());
      }
    } catch (SidecarException e) {
      throw new GradleException(e.getMessage());
    }
  }

  private List<Request> requests() {
    List<Request> requests = new ArrayList<>();
    for (ElfSource source : getSources().get()) {
      for (File file : source.getFiles()) {
        requests.add(source.toRequest(file));
      }
    }
    return requests;
  }

  private Sidecar sidecar() throws IOException, SidecarException {
    Path scratch = getTemporaryDir().toPath();
    if (getSidecar().isPresent()) {
      return Sidecar.fromOverride(getSidecar().get().getAsFile().toPath(), scratch);
    }
    Coordinates.requireHostClassifier();
    return Sidecar.fromArtifact(getSidecarArtifact().getSingleFile().toPath(), scratch);
  }
}
