package dev.nestedvm.maven;

import dev.nestedvm.sidecar.SidecarException;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/** What every goal has in common: skipping, the work folder and the reporting of failures. */
abstract class AbstractNestedVmMojo extends AbstractMojo {
  /** The folder, in that of an execution, for the typed API's Java source. */
  static final String SOURCES = "sources";

  /** Skips the goal. */
  @Parameter(property = "nestedvm.skip", defaultValue = "false")
  private boolean skip;

  @Parameter(defaultValue = "${project}", readonly = true, required = true)
  private MavenProject project;

  abstract void run()
      throws IOException, InterruptedException, MojoFailureException, SidecarException;

  boolean isSkipped() {
    // A parent declares the execution for its modules, and has no classes itself.
    return skip || project.getPackaging().equals("pom");
  }

  final MavenProject project() {
    return project;
  }

  /** Returns the folder that holds one folder for each execution of a translating goal. */
  final Path workFolder(boolean tests) {
    return Path.of(project.getBuild().getDirectory(), "nestedvm", tests ? "test" : "main");
  }

  @Override
  public final void execute() throws MojoExecutionException, MojoFailureException {
    if (isSkipped()) {
      getLog().info("Skipped");
      return;
    }
    try {
      run();
    } catch (SidecarException e) {
      throw new MojoFailureException(e.getMessage());
    } catch (IOException e) {
      throw new MojoExecutionException(e.toString(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MojoExecutionException("interrupted", e);
    }
  }
}
