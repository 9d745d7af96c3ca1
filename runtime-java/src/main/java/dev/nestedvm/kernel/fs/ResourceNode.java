package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ENOENT;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;

/** A class-path resource or a folder of them. */
public final class ResourceNode extends VirtualNode {
  private final ClassLoader loader;

  /** A folder's ends with a slash, unless it is empty. */
  private final String resource;

  private byte[] bytes;

  private ResourceNode(String path, int type, ClassLoader loader, String resource) {
    super(path, type);
    this.loader = loader;
    this.resource = resource;
  }

  /** The root of a mount. */
  public static Node root(String path, ClassLoader loader, String folder) {
    String prefix = (folder + "/").replaceAll("/+", "/");
    return new ResourceNode(path, Stat.DIRECTORY, loader, prefix.replaceFirst("^/", ""));
  }

  @Override
  Node child(String name, boolean last) throws IOException {
    String inner = resource + Call.decode(name);
    String innerPath = join(path, name);
    if (name.contains("\\")) {
      // It would be a separator to a class loader on Windows.
      return super.child(name, last);
    }
    URL url = loader.getResource(inner);
    if (url != null && !isFolder(url)) {
      return new ResourceNode(innerPath, Stat.REGULAR, loader, inner);
    }
    // A jar need not have entries for its folders.
    return url == null && last
        ? super.child(name, last)
        : new ResourceNode(innerPath, Stat.DIRECTORY, loader, inner + "/");
  }

  private static boolean isFolder(URL url) throws IOException {
    if (url.getProtocol().equals("file")) {
      return Files.isDirectory(file(url));
    }
    return url.openConnection() instanceof JarURLConnection jar && jar.getJarEntry().isDirectory();
  }

  private static Path file(URL url) throws IOException {
    try {
      return Path.of(url.toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  @Override
  List<String> list() throws IOException {
    Set<String> names = new TreeSet<>();
    for (URL url : Collections.list(loader.getResources(resource))) {
      if (url.getProtocol().equals("file")) {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(file(url))) {
          entries.forEach(entry -> names.add(Call.encode(entry.getFileName().toString())));
        }
      } else if (url.openConnection() instanceof JarURLConnection jar) {
        String prefix = Objects.requireNonNullElse(jar.getEntryName(), "");
        for (JarEntry entry : Collections.list(jar.getJarFile().entries())) {
          if (entry.getName().startsWith(prefix) && !entry.getName().equals(prefix)) {
            names.add(Call.encode(entry.getName().substring(prefix.length()).split("/", -1)[0]));
          }
        }
      }
    }
    return new ArrayList<>(names);
  }

  @Override
  byte[] bytes() throws IOException {
    if (bytes == null) {
      try (InputStream in = loader.getResourceAsStream(resource)) {
        Errno.require(in != null, ENOENT);
        bytes = in.readAllBytes();
      }
    }
    return bytes;
  }
}
