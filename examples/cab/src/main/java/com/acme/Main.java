package com.acme;

import com.acme.Mspack.mscab_decompressor;
import com.acme.Mspack.mscabd_cabinet;
import com.acme.Mspack.mscabd_file;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Extracts a Microsoft cabinet into a folder with libmspack. */
public class Main {
  public static void main(String[] args) throws IOException {
    Path cabinet = Path.of(args[0]).toAbsolutePath();
    Path folder = Files.createDirectories(Path.of(args[1])).toRealPath();
    // Whatever the cabinet holds, the C code can write only inside the one folder.
    GuestConfig config =
        GuestConfig.isolated().toBuilder()
            .mountReadOnly("/in", cabinet.getParent())
            .mount("/out", folder)
            .build();
    try (Mspack mspack = new Mspack(config);
        Scope scope = mspack.scope()) {
      // libmspack's interface is a struct of function pointers.
      mscab_decompressor cab = mspack.mspack_create_cab_decompressor(null);
      // It keeps the pointer to this name, which therefore lives in the scope.
      mscabd_cabinet opened = cab.open().call(cab, scope.string("/in/" + cabinet.getFileName()));
      check(cab.last_error().call(cab), cabinet.toString());
      for (mscabd_file file = opened.files(); file != null; file = file.next()) {
        String name = file.filename().string().replace('\\', '/');
        Path target = folder.resolve(name).normalize();
        if (!target.startsWith(folder) || target.equals(folder)) {
          throw new IOException("the cabinet names a file outside the folder: " + name);
        }
        Files.createDirectories(target.getParent());
        check(cab.extract().call(cab, file, "/out/" + name), name);
        System.out.println(name + " " + file.length());
      }
      cab.close().call(cab, opened);
      mspack.mspack_destroy_cab_decompressor(cab);
    }
  }

  private static void check(int error, String name) throws IOException {
    if (error != 0) {
      throw new IOException(name + ": libmspack error " + error);
    }
  }
}
