package dev.nestedvm.maven;

import dev.nestedvm.sidecar.Folders;
import dev.nestedvm.sidecar.Request;
import dev.nestedvm.sidecar.Sidecar;
import dev.nestedvm.sidecar.SidecarException;
import dev.nestedvm.sidecar.Translation;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.model.Build;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;

/**
 * Translates ELF files into the project's own class folder, which is what compilers, tests,
 * packagers and other modules of a reactor all read.
 */
abstract class AbstractTranslateMojo extends AbstractNestedVmMojo {
  private final boolean tests;

  /**
   * The ELF files. Each source has a file, and may have a className, exports, faithfulFrames,
   * lineNumbers, emit, sysroot, libraryPath, dlopen and debugFile.
   */
  @Parameter private List<Source> sources = List.of();

  /** The nestedvm executable to run in place of the published one. */
  @Parameter(property = "nestedvm.sidecar")
  private File sidecar;

  @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
  private MojoExecution execution;

  @Parameter(defaultValue = "${repositorySystemSession}", readonly = true, required = true)
  private RepositorySystemSession repositorySession;

  @Inject private RepositorySystem repositorySystem;

  AbstractTranslateMojo(boolean tests) {
    this.tests = tests;
  }

  @Override
  final void run()
      throws IOException, InterruptedException, MojoFailureException, SidecarException {
    Build build = project().getBuild();
    Path classes = Path.of(tests ? build.getTestOutputDirectory() : build.getOutputDirectory());
    Path folder = workFolder(tests).resolve(folderName(execution.getExecutionId()));
    @SuppressWarnings("unchecked") // Maven's API has a raw Map.
    Claims claims = new Claims(getPluginContext(), classes, execution);
    BuildRecord last = new BuildRecord(folder.resolve("record"), classes);
    GeneratedSources generated =
        new GeneratedSources(project(), tests, folder.getFileName().toString());
    if (sources.isEmpty()) {
      getLog().warn("No <sources> to translate");
      last.deleteOutputs(claims);
      Folders.emptied(folder);
      generated.delete(List.of());
      return;
    }

    RuntimeDependency.require(project(), execution.getVersion(), tests);
    List<Request> requests = new ArrayList<>();
    for (Source source : sources) {
      requests.add(source.toRequest());
    }
    String fingerprint = BuildRecord.fingerprint(execution.getVersion(), sidecar, requests);
    if (requests.stream().anyMatch(Request::mayReadOtherFiles)) {
      fingerprint += sidecar(folder).digests(requests);
    }
    if (last.isUpToDate(fingerprint + generated.fingerprint())) {
      generated.register();
      claims.claim(last.outputs());
      getLog().info("Nothing to translate: the classes are up to date");
      return;
    }

    List<Translation> translations =
        sidecar(folder)
            .translate(requests, folder.resolve("jars"), execution.getVersion(), getLog()::warn);
    List<String> outputs = new ArrayList<>();
    for (Translation translation : translations) {
      generated.requireNoOtherSource(translation.entryClass());
      outputs.addAll(translation.files());
    }
    claims.claim(outputs);
    last.deleteOutputs(claims);
    last.begin(outputs);
    generated.delete(outputs);
    Path apiSources = Folders.emptied(folder.resolve(SOURCES));
    for (Translation translation : translations) {
      translation.unpackClasses(classes);
      translation.unpackSources(apiSources);
      generated.add(translation);
      getLog().info("Generated " + translation.entryClass());
    }
    last.finish(fingerprint + generated.fingerprint(), outputs);
    generated.register();
  }

  /** An execution's id is free text, and a folder's name is not. */
  private static String folderName(String id) {
    return URLEncoder.encode(id, StandardCharsets.UTF_8).replace(".", "%2E").replace("*", "%2A");
  }

  private Sidecar sidecar(Path scratch) throws IOException, MojoFailureException, SidecarException {
    if (sidecar != null) {
      return Sidecar.fromOverride(sidecar.toPath(), scratch);
    }
    String version = execution.getVersion();
    Path artifact =
        SidecarResolver.resolve(repositorySystem, repositorySession, project(), version);
    return Sidecar.fromArtifact(artifact, scratch);
  }
}
