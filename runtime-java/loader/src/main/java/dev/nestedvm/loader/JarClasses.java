package dev.nestedvm.loader;

import dev.nestedvm.Elf;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The classes of one jar, held in memory so that there is nothing to close or to evict. */
final class JarClasses extends ClassLoader {
  final String entryClass;

  private final Map<String, byte[]> entries = new ConcurrentHashMap<>();

  JarClasses(String entryClass, InputStream jar) throws IOException {
    super(Elf.class.getClassLoader());
    this.entryClass = entryClass;
    try (ZipInputStream zip = new ZipInputStream(jar)) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        // The cache's jars are not compressed, and so state each size beforehand.
        byte[] content = new byte[(int) entry.getSize()];
        zip.readNBytes(content, 0, content.length);
        entries.put(entry.getName(), content);
      }
    }
  }

  /** The jar comes first, since the application may have generated classes of the same names. */
  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    String path = name.replace('.', '/') + ".class";
    byte[] bytes = entries.get(path);
    if (bytes == null) {
      return super.loadClass(name, resolve);
    }
    Class<?> defined = defineClass(name, bytes, 0, bytes.length);
    entries.remove(path);
    return defined;
  }

  @Override
  public InputStream getResourceAsStream(String name) {
    byte[] bytes = entries.get(name);
    return bytes == null ? null : new ByteArrayInputStream(bytes);
  }
}
