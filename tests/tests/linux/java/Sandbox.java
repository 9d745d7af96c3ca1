import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import nestedvm.probe.Probe;

/** Mounts and network grants, tried on folders and loopback servers that this test makes. */
final class Sandbox {
  private final Path top;
  private final Path inside;
  private final Path outside;
  private final Path secret;

  private Sandbox(Path top) throws IOException {
    this.top = top;
    inside = Files.createDirectory(top.resolve("inside"));
    outside = Files.createDirectory(top.resolve("outside"));
    secret = Files.writeString(outside.resolve("secret"), "secret");
    Files.writeString(inside.resolve("file"), "public");
  }

  public static void main(String[] args) throws Exception {
    Sandbox test = new Sandbox(Path.of(args[0]).toRealPath());
    Object before = test.stateOutside();
    test.nothingByDefault();
    test.dotsAndLinks();
    test.readOnly();
    test.movedDirectories();
    test.racingInstances();
    test.unixSockets();
    test.fifos();
    test.otherFileSystems();
    network();
    Check.equal(before, test.stateOutside());
  }

  private Object stateOutside() throws IOException {
    try (Stream<Path> names = Files.list(outside)) {
      return List.of(
          names.toList(),
          Files.readString(secret),
          Files.readAttributes(secret, "unix:mode,uid,nlink,ctime,lastModifiedTime"));
    }
  }

  private static GuestConfig.Builder isolated() {
    return GuestConfig.isolated().toBuilder();
  }

  private GuestConfig.Builder mounted() {
    return isolated().mount("/data", inside);
  }

  private void nothingByDefault() throws Exception {
    for (String path :
        List.of(secret.toString(), "/", ".", "..", "/dev/null", "/proc/self/exe", "/dev/fd/0")) {
      Check.script(isolated(), "open " + path + " -> ENOENT", "size " + path + " -> ENOENT");
    }
    Check.script(
        isolated(),
        "write new x -> ENOENT",
        "mkdir /tmp -> ENOENT",
        "env PATH -> unset",
        "run /proc/self/exe -> ENOENT",
        // Process 1 is the guest's imaginary parent, and no id is the host's.
        "kill 1 0 -> ok",
        "kill 1 18 -> EPERM",
        "kill " + Math.max(3, ProcessHandle.current().pid()) + " 0 -> ESRCH");
    Check.script(
        isolated().mountDevices(),
        "list / -> dev proc",
        "write /dev/null x -> ok",
        "write /new x -> EROFS");
  }

  private void dotsAndLinks() throws Exception {
    Files.createSymbolicLink(inside.resolve("absolute"), outside);
    Files.createSymbolicLink(inside.resolve("relative"), Path.of("../outside"));
    Check.script(
        mounted(),
        "read /data/file -> public",
        "list /data/../.. -> data dev proc",
        "symlink " + outside + " /data/made -> ok",
        "symlink /data/file /data/inward -> ok",
        "read /data/inward -> public");
    for (String way :
        List.of(
            "/data/../outside",
            outside.toString(),
            "/data/absolute",
            "/data/relative",
            "/data/made",
            "/proc/self/cwd/../outside",
            "/proc/self/root" + outside)) {
      String file = way + "/secret";
      Check.script(
          mounted(),
          "read " + file + " -> ENOENT",
          "size " + file + " -> ENOENT",
          "list " + way + " -> ENOENT",
          "chdir " + way + " -> ENOENT",
          "write " + way + "/new x -> ENOENT",
          "mkdir " + way + "/new -> ENOENT",
          "truncate " + file + " -> ENOENT",
          "chmod " + file + " 777 -> ENOENT",
          "touch " + file + " -> ENOENT",
          "remove " + file + " -> ENOENT",
          "link " + file + " /data/hard -> ENOENT",
          "link /data/file " + way + "/hard -> ENOENT",
          "rename " + file + " /data/taken -> ENOENT",
          "rename /data/file " + way + "/given -> ENOENT");
    }
    Check.script(
        mounted(),
        "symlink " + outside + "/new /data/dangling -> ok",
        "write /data/dangling x -> ENOENT",
        "rename /data/file /file -> EXDEV",
        "rename /data /other -> EXDEV",
        "remove /data -> EBUSY",
        "chown /data/file -> EPERM",
        "chmod /data/file 6755 -> ok",
        "mode /data/file -> 755",
        "open /data -> ok",
        "read ../outside/secret -> ENOENT",
        "read /dev/fd/3/../outside/secret -> ENOENT");
  }

  private void readOnly() throws Exception {
    Check.script(
        mounted().mountReadOnly("/shown", outside).mountReadOnly("/one", secret),
        "read /shown/secret -> secret",
        "read /one -> secret",
        "read /one/../secret -> ENOTDIR",
        "write /shown/secret x -> EROFS",
        "write /shown/new x -> EROFS",
        "mkdir /shown/new -> EROFS",
        "symlink x /shown/new -> EROFS",
        "truncate /one -> EROFS",
        "chmod /one 777 -> EROFS",
        "touch /one -> EROFS",
        "remove /shown/secret -> EROFS",
        "link /shown/secret /data/hard -> EXDEV",
        "rename /shown/secret /data/taken -> EXDEV",
        "rename /data/file /shown/secret -> EXDEV",
        "symlink /shown/secret /data/across -> ok",
        "append /data/across x -> EROFS",
        "open /one -> ok",
        "chmod 777 -> EROFS",
        "map -> EACCES",
        "append /dev/fd/5 x -> EROFS",
        "link /dev/fd/5 /data/hard -> EXDEV");
  }

  /** A directory that is open, current or mounted is replaced by a link to the outside. */
  private void movedDirectories() throws Exception {
    Check.script(
        mounted(),
        "mkdir /data/a -> ok",
        "mkdir /data/a/b -> ok",
        "chdir /data/a/b -> ok",
        "rename /data/a/b /data/b -> ok",
        "read ../../outside/secret -> ENOENT",
        "open /data/b -> ok",
        "remove /data/b -> ok",
        "symlink " + outside + " /data/b -> ok",
        "read secret -> ENOENT",
        "chmod 777 -> ENOENT",
        "list . -> ENOENT");
    Path nested = Files.createDirectories(inside.resolve("parent/outside"));
    Check.script(
        mounted().mount("/nested", nested),
        "list /nested -> ",
        "rename /data/parent /data/former -> ok",
        "symlink " + top + " /data/parent -> ok",
        "read /nested/secret -> EACCES");
  }

  private void racingInstances() throws Exception {
    Files.writeString(Files.createDirectory(inside.resolve("real")).resolve("secret"), "harmless");
    ByteArrayOutputStream seen = new ByteArrayOutputStream();
    try (GuestProgram swapper =
            Probe.start(mounted().build(), "repeat-swap /data/real /data/absolute");
        GuestProgram reader =
            Probe.start(mounted().stdout(seen).build(), "repeat-read /data/real/secret")) {
      while (seen.size() < 100000 && reader.isAlive()) {
        Thread.sleep(10);
      }
      Check.equal(true, swapper.isAlive() && reader.isAlive());
    }
    Check.equal(List.of("", "harmless"), seen.toString().lines().distinct().sorted().toList());
  }

  private void unixSockets() throws Exception {
    Path folder = Files.createDirectory(top.resolve("sockets"));
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      server.bind(UnixDomainSocketAddress.of(folder.resolve("own")));
      Check.script(mounted(), "unix " + folder.resolve("own") + " -> ENOENT");
      Check.script(
          isolated().mountReadOnly("/run", folder),
          "unix /run/own -> EROFS",
          "read /run/own -> EACCES");
      Check.script(isolated().mount("/run", folder), "unix /run/own -> ok");
    }
  }

  private void fifos() throws Exception {
    Path own = inside.resolve("host-fifo");
    Check.equal(0, new ProcessBuilder("mkfifo", own.toString()).start().waitFor());
    Check.script(mounted(), "open /data/host-fifo w -> EACCES", "mkfifo /data/fifo -> ok");
    Check.fails(IOException.class, () -> Files.writeString(inside.resolve("fifo"), "lost"));
    Check.script(isolated().mountReadOnly("/data", inside), "open /data/fifo w -> EROFS");
    try (GuestProgram holder = Check.waiting(mounted(), "open /data/fifo w")) {
      Check.script(mounted(), "write /data/fifo across -> ok");
      Check.script(mounted(), "read /data/fifo -> across");
      Check.equal(true, holder.isAlive());
    }
  }

  private void otherFileSystems() throws Exception {
    Path archive = top.resolve("archive.zip");
    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
      Files.writeString(zip.getPath("/hidden"), "secret");
      Path folder = Files.createDirectory(zip.getPath("/folder"));
      Check.script(
          isolated().mount("/zip", folder),
          "mkdir /zip/inner -> ok",
          "write /zip/inner/draft one -> ok",
          "append /zip/inner/draft two -> ok",
          "rename /zip/inner/draft /zip/inner/text -> ok",
          "read /zip/inner/text -> onetwo",
          "list /zip/inner -> text",
          "remove /zip/inner -> ENOTEMPTY",
          "read /zip/../hidden -> ENOENT",
          "read /zip/..\\hidden -> EACCES");
    }
    for (Path root : List.of(archive, top)) {
      if (root == top) {
        Files.writeString(
            Files.createDirectories(top.resolve("folder/inner")).resolve("text"), "onetwo");
      }
      try (URLClassLoader loader = new URLClassLoader(new URL[] {root.toUri().toURL()}, null)) {
        Check.script(
            isolated().mountResources("/res", loader, "folder"),
            "read /res/inner/text -> onetwo",
            "size /res/inner/text -> 6",
            "list /res -> inner",
            "read /res/inner -> EISDIR",
            "read /res/../hidden -> ENOENT",
            "write /res/inner/text x -> EROFS");
      }
    }
  }

  private static void network() throws Exception {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    try (ServerSocket granted = new ServerSocket(0, 5, loopback);
        ServerSocket other = new ServerSocket(0, 5, loopback);
        DatagramSocket datagrams = new DatagramSocket(0, loopback)) {
      String open = " 127.0.0.1 " + granted.getLocalPort();
      String shut = " 127.0.0.1 " + other.getLocalPort();
      String udp = " 127.0.0.1 " + datagrams.getLocalPort();
      Check.script(isolated(), "connect" + open + " -> EACCES", "send" + udp + " -> EACCES");
      Check.script(
          isolated().allowNetwork("localhost", granted.getLocalPort()),
          "connect" + shut + " -> EACCES",
          "listen 127.0.0.1 0 -> EACCES",
          "resolve ungranted.invalid 1 -> unknown",
          "connect localhost " + granted.getLocalPort() + " -> ok");
      try (Socket accepted = granted.accept()) {
        Check.equal("stream", new String(accepted.getInputStream().readAllBytes()));
      }
      Check.script(
          isolated().allowNetwork("127.0.0.1"),
          "send" + udp + " -> ok",
          "listen 127.0.0.1 0 -> ok");
      DatagramPacket packet = new DatagramPacket(new byte[100], 100);
      datagrams.receive(packet);
      Check.equal(8, packet.getLength());
    }
    // The name is in the hosts file that the test gives this JVM.
    Check.script(
        isolated().allowNetwork("granted.test", 1),
        "resolve granted.test 1 -> 127.0.0.1",
        "resolve other.test 1 -> unknown");
    Check.script(isolated().allowAnyNetwork(), "resolve other.test 1 -> 127.0.0.1");
  }
}
