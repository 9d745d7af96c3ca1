package dev.nestedvm.machine;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;

/** Reads generated resources from a user's named module, which need not open their package. */
final class ModuleResources {
  private ModuleResources() {}

  /** Returns null if the module has no such resource. */
  static InputStream open(Module module, String path) {
    ResolvedModule resolved =
        module.getLayer().configuration().findModule(module.getName()).orElseThrow();
    try (ModuleReader reader = resolved.reference().open();
        InputStream resource = reader.open(path).orElse(null)) {
      return resource == null ? null : new ByteArrayInputStream(resource.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path + " from " + module, e);
    }
  }
}
