package dev.nestedvm.maven;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.model.Build;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.project.MavenProjectHelper;

/**
 * Adds Java source that describes the generated classes to the project's sources jar, or attaches
 * one if the project has none. Declare it after maven-source-plugin.
 */
@Mojo(name = "attach-sources", defaultPhase = LifecyclePhase.PACKAGE, threadSafe = true)
public final class AttachSourcesMojo extends AbstractNestedVmMojo {
  private static final String CLASSIFIER = "sources";

  /** Fixed, to keep the jar reproducible. */
  private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(1980, 2, 1, 0, 0);

  @Inject private MavenProjectHelper projectHelper;

  @Override
  void run() throws IOException {
    File jar =
        project().getAttachedArtifacts().stream()
            .filter(artifact -> CLASSIFIER.equals(artifact.getClassifier()))
            .map(Artifact::getFile)
            .findFirst()
            .orElse(null);
    Map<String, byte[]> entries = jar == null ? new LinkedHashMap<>() : read(jar);
    addGenerated(entries);
    if (entries.isEmpty()) {
      return;
    }
    if (jar == null) {
      Build build = project().getBuild();
      jar = new File(build.getDirectory(), build.getFinalName() + "-" + CLASSIFIER + ".jar");
      projectHelper.attachArtifact(project(), "java-source", CLASSIFIER, jar);
    }
    write(entries, jar);
  }

  private void addGenerated(Map<String, byte[]> entries) throws IOException {
    Path executions = Files.createDirectories(workFolder(false));
    try (Stream<Path> tree = Files.walk(executions)) {
      for (Path file : tree.filter(path -> path.toString().endsWith(".java")).sorted().toList()) {
        Path execution = executions.resolve(executions.relativize(file).getName(0));
        String name = execution.resolve(SOURCES).relativize(file).toString();
        entries.put(name.replace(File.separatorChar, '/'), Files.readAllBytes(file));
      }
    }
  }

  private static Map<String, byte[]> read(File jar) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (ZipFile zip = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        try (InputStream content = zip.getInputStream(entry)) {
          entries.put(entry.getName(), content.readAllBytes());
        }
      }
    }
    return entries;
  }

  private static void write(Map<String, byte[]> entries, File jar) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar.toPath()))) {
      for (Map.Entry<String, byte[]> file : entries.entrySet()) {
        ZipEntry entry = new ZipEntry(file.getKey());
        entry.setTimeLocal(ENTRY_TIME);
        zip.putNextEntry(entry);
        zip.write(file.getValue());
      }
    }
  }
}
