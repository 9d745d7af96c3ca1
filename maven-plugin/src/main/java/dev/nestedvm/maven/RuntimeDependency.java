package dev.nestedvm.maven;

import dev.nestedvm.sidecar.Coordinates;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/**
 * Checks that the project depends on the runtime. The plugin cannot add it: other projects read
 * dependencies from the installed POM.
 */
final class RuntimeDependency {
  private RuntimeDependency() {}

  static void require(MavenProject project, String version, boolean testsOnly)
      throws MojoFailureException {
    String problem = "the project does not depend on it";
    for (Artifact artifact : project.getArtifacts()) {
      if (!artifact.getGroupId().equals(Coordinates.GROUP)
          || !artifact.getArtifactId().equals(Coordinates.RUNTIME)) {
        continue;
      }
      String scope = artifact.getScope();
      if (!artifact.getBaseVersion().equals(version)) {
        problem = "the project has version " + artifact.getBaseVersion();
      } else if (!testsOnly
          && (scope.equals(Artifact.SCOPE_TEST) || scope.equals(Artifact.SCOPE_RUNTIME))) {
        problem = "the project has it in scope " + scope + ", which the compiler does not see";
      } else {
        return;
      }
    }
    throw new MojoFailureException(
        """
        translated code needs NestedVM's runtime %s, and %s. Put this in <dependencies>:
        <dependency>
          <groupId>%s</groupId>
          <artifactId>%s</artifactId>
          <version>%1$s</version>%s
        </dependency>
        """
            .formatted(
                version,
                problem,
                Coordinates.GROUP,
                Coordinates.RUNTIME,
                testsOnly ? "\n  <scope>test</scope>" : ""));
  }
}
