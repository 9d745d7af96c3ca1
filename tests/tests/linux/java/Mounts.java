import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.nestedvm.GuestConfig;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Has busybox run a script, the first argument, in each kind of file system that follows it. */
final class Mounts {
  private Mounts() {}

  public static void main(String[] args) throws Exception {
    for (String kind : List.of(args).subList(1, args.length)) {
      if (kind.equals("disk")) {
        run(args[0], Files.createDirectory(Path.of("disk")));
      } else {
        try (FileSystem files = open(kind)) {
          run(args[0], Files.createDirectory(files.getPath("/folder")));
        }
      }
    }
  }

  private static FileSystem open(String kind) throws IOException {
    return switch (kind) {
      case "zip" -> FileSystems.newFileSystem(Path.of("files.zip"), Map.of("create", "true"));
      case "memory" -> Jimfs.newFileSystem(Configuration.unix());
      case "memory-unix" ->
          Jimfs.newFileSystem(Configuration.unix().toBuilder().setAttributeViews("unix").build());
      default -> throw new IllegalArgumentException(kind);
    };
  }

  private static void run(String script, Path folder) throws Exception {
    GuestConfig.Builder config =
        GuestConfig.isolated().toBuilder().mount("/work", folder).workingDirectory("/work");
    Guest.run(config.program("/bin/sh", Guest.code()).programName("sh"), "-c", script);
  }
}
