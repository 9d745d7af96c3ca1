package dev.nestedvm.maven;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;

/** Keeps the executions of one build from overwriting or deleting each other's files. */
final class Claims {
  private final Map<Object, Object> owners;
  private final Path classes;
  private final String execution;

  /** Keeps the claims in the plugin's context, which the executions of a project share. */
  Claims(Map<Object, Object> context, Path classes, MojoExecution execution) {
    // A goal named on the command line repeats the POM's execution, and is no rival to it.
    this.owners = execution.getSource() == MojoExecution.Source.CLI ? new HashMap<>() : context;
    this.classes = classes;
    this.execution = execution.getExecutionId();
  }

  void claim(List<String> files) throws MojoFailureException {
    for (String file : files) {
      if (isAnothers(file)) {
        throw new MojoFailureException(
            "the executions %s and %s both generate %s\n  give each source its own <className>"
                .formatted(owners.get(classes.resolve(file)), execution, file));
      }
      owners.put(classes.resolve(file), execution);
    }
  }

  boolean isAnothers(String file) {
    return !execution.equals(owners.getOrDefault(classes.resolve(file), execution));
  }
}
