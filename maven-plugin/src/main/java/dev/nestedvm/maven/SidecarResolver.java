package dev.nestedvm.maven;

import dev.nestedvm.sidecar.Coordinates;
import dev.nestedvm.sidecar.SidecarException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** Gets this machine's sidecar as Maven gets any artifact, so mirrors and offline mode apply. */
final class SidecarResolver {
  private SidecarResolver() {}

  static Path resolve(
      RepositorySystem system,
      RepositorySystemSession session,
      MavenProject project,
      String version)
      throws MojoFailureException, SidecarException {
    Artifact artifact =
        new DefaultArtifact(
            Coordinates.GROUP,
            Coordinates.SIDECAR,
            Coordinates.requireHostClassifier(),
            Coordinates.SIDECAR_EXTENSION,
            version);
    List<RemoteRepository> repositories = new ArrayList<>(project.getRemotePluginRepositories());
    repositories.addAll(project.getRemoteProjectRepositories());
    ArtifactRequest request = new ArtifactRequest(artifact, repositories, null);
    try {
      return system.resolveArtifact(session, request).getArtifact().getFile().toPath();
    } catch (ArtifactResolutionException e) {
      throw new MojoFailureException(
          e.getMessage() + "\n  to use an executable of your own, set -Dnestedvm.sidecar=PATH");
    }
  }
}
