import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import dev.nestedvm.machine.Code;
import java.io.File;
import java.io.IOException;
import java.util.jar.JarFile;

/** Whichever translated program comes first on the class path. */
final class Guest {
  private Guest() {}

  static Code code() throws IOException, ReflectiveOperationException {
    String path = System.getProperty("java.class.path").split(File.pathSeparator)[0];
    try (JarFile jar = new JarFile(path)) {
      String main = jar.getManifest().getMainAttributes().getValue("Main-Class");
      return (Code)
          Class.forName(main.replaceFirst("(_Main)?$", "_Code")).getConstructor().newInstance();
    }
  }

  /** Runs it on the JVM's streams, and closes its output with a NUL. It must succeed. */
  static void run(GuestConfig.Builder config, String... arguments) throws Exception {
    try (GuestProgram program =
        GuestProgram.start(code(), config.inheritStreams().build(), arguments)) {
      if (program.waitFor() != 0) {
        throw new AssertionError("status " + program.exitValue());
      }
    }
    System.out.print('\0');
    System.out.flush();
  }
}
