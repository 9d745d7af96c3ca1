package dev.nestedvm.sidecar;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What the sidecar made of one ELF file. */
public final class Translation {
  /** The value of the {@code emit} option that asks for Java source in place of class files. */
  public static final String JAVA = "java";

  private final Path jar;
  private final JsonElement sourcesJar;
  private final JsonObject manifest;

  /** Reads the manifest that an {@code artifact} message points to. */
  Translation(JsonObject message) throws IOException {
    jar = Path.of(message.get("jar").getAsString());
    sourcesJar = message.get("sourcesJar");
    Path manifestFile = Path.of(message.get("manifest").getAsString());
    manifest = JsonParser.parseString(Files.readString(manifestFile)).getAsJsonObject();
  }

  /** Returns the name of the class that users call. */
  public String entryClass() {
    return manifest.get("entryClass").getAsString();
  }

  String runtimeVersion() {
    return manifest.getAsJsonObject("runtime").get("version").getAsString();
  }

  /** Returns whether the classes come as source, for the build to compile. */
  public boolean isJava() {
    return new JsonPrimitive(JAVA).equals(manifest.getAsJsonObject("options").get("emit"));
  }

  /** Returns the generated class files and resources, as paths below a class folder. */
  public List<String> files() {
    List<String> files = new ArrayList<>();
    for (JsonElement name : isJava() ? new JsonArray() : manifest.getAsJsonArray("classes")) {
      files.add(name.getAsString().replace('.', '/') + ".class");
    }
    for (JsonElement name : manifest.getAsJsonArray("resources")) {
      files.add(name.getAsString());
    }
    return files;
  }

  /** Writes {@link #files} into a class folder. */
  public void unpackClasses(Path folder) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (String name : files()) {
        extract(zip, zip.getEntry(name), folder);
      }
    }
  }

  /** Writes the Java source of the classes, or else that of the typed API, into a folder. */
  public void unpackSources(Path folder) throws IOException {
    if (sourcesJar.isJsonNull()) {
      return;
    }
    try (ZipFile zip = new ZipFile(sourcesJar.getAsString())) {
      for (ZipEntry entry : zip.stream().filter(e -> e.getName().endsWith(".java")).toList()) {
        extract(zip, entry, folder);
      }
    }
  }

  private static void extract(ZipFile zip, ZipEntry entry, Path folder) throws IOException {
    Path target = folder.resolve(entry.getName());
    Files.createDirectories(target.getParent());
    try (InputStream content = zip.getInputStream(entry)) {
      Files.copy(content, target, StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
