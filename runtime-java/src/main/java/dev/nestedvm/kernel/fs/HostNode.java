package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EIO;
import static dev.nestedvm.kernel.Errno.ENXIO;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.Errno.EROFS;
import static dev.nestedvm.kernel.Errno.EXDEV;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_TRUNC;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.HostUser;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.ClosedFileSystemException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A name in a {@link HostMount}. The host never follows a link at it; {@link Lookup} does. */
public final class HostNode extends Node {
  private static final String UNIX_ATTRIBUTES =
      "unix:mode,ino,dev,nlink,uid,gid,size,ctime,lastModifiedTime,lastAccessTime";
  private static final String KEYED_ATTRIBUTES = UNIX_ATTRIBUTES + ",fileKey";
  private static final LinkOption[] NOFOLLOW = {LinkOption.NOFOLLOW_LINKS};
  private static final AccessMode[] RIGHTS = {
    AccessMode.EXECUTE, AccessMode.WRITE, AccessMode.READ
  };
  private static final int SET_ID = 06000;
  private static final int SET_GROUP_ID = 02000;

  public final Path host;
  final HostMount mount;

  /** Whether to fetch all the metadata when asked for the type, to save asking the host twice. */
  boolean wantsStat;

  private int type = -1;
  private Object fileKey;
  private BasicFileAttributes basic;
  private Stat stat;
  private String target;

  HostNode(String path, HostMount mount, Path host) {
    super(path);
    this.mount = mount;
    this.host = host;
  }

  /** The same name, with nothing remembered about it. */
  HostNode again() {
    return new HostNode(path, mount, host);
  }

  @Override
  Node enter(Task task) throws IOException {
    HostNode root = again();
    mount.checkRoot(root);
    return root;
  }

  @Override
  public int type() throws IOException {
    if (type < 0) {
      try {
        type = wantsStat && mount.unix ? stat().type() : basicType();
      } catch (NoSuchFileException e) {
        type = MISSING;
      } catch (ClosedFileSystemException e) {
        throw new Errno(EIO);
      }
    }
    return type;
  }

  private int basicType() throws IOException {
    basic = Files.readAttributes(host, BasicFileAttributes.class, NOFOLLOW);
    fileKey = basic.fileKey();
    if (basic.isOther()) {
      // On Windows this may be a junction, which the host would follow.
      return mount.unix
          ? stat().type()
          : basic.isDirectory() && !mount.confined ? Stat.DIRECTORY : Stat.CHARACTER_DEVICE;
    }
    return basic.isSymbolicLink()
        ? linkType()
        : basic.isDirectory() ? Stat.DIRECTORY : Stat.REGULAR;
  }

  private int linkType() throws IOException {
    try {
      return Fifos.isMeantBy(target()) ? Stat.FIFO : Stat.LINK;
    } catch (AccessDeniedException | NotLinkException e) {
      // It may not be read, or has just been replaced. Whoever follows it will find out.
      return Stat.LINK;
    }
  }

  /** Whether this is one of the {@link Fifos} that are links to the host. */
  boolean isGuestFifo() throws IOException {
    return type() == Stat.FIFO && target != null;
  }

  /** What the host identifies the file by; null if it has no such thing. */
  Object fileKey() throws IOException {
    if (type() != MISSING && basic == null && fileKey == null) {
      basicType();
    }
    return fileKey;
  }

  /** What identifies the file to every instance in the JVM. */
  public Object key() throws IOException {
    return fileKey() != null ? fileKey : host;
  }

  @Override
  public Stat stat() throws IOException {
    if (stat == null) {
      stat =
          mount.unix
              ? unixStat(Files.readAttributes(host, UNIX_ATTRIBUTES, NOFOLLOW))
              : portableStat();
      if (target != null && Fifos.isMeantBy(target)) {
        stat.mode = Fifos.mode(target);
        stat.size = 0;
      }
    }
    return stat;
  }

  /** Fetches the metadata and the key at once, so that they are of the same file. */
  void fetchWithKey() throws IOException {
    if (mount.unix) {
      Map<String, Object> all = Files.readAttributes(host, KEYED_ATTRIBUTES, NOFOLLOW);
      stat = unixStat(all);
      fileKey = all.get("fileKey");
      type = stat.type();
    }
  }

  private Stat unixStat(Map<String, Object> all) throws IOException {
    Stat found = new Stat((int) number(all, "mode"), number(all, "ino"));
    if (found.type() == MISSING) {
      found.mode |= basicType();
    } else if (found.type() == Stat.LINK) {
      found.mode = found.mode & ~Stat.TYPE | linkType();
    }
    found.device = number(all, "dev");
    found.links = (int) number(all, "nlink");
    found.user = (int) number(all, "uid");
    found.group = (int) number(all, "gid");
    found.size = number(all, "size");
    found.accessed = nanos(all.get("lastAccessTime"));
    found.modified = nanos(all.get("lastModifiedTime"));
    found.changed = nanos(all.get("ctime"));
    if (found.type() == Stat.CHARACTER_DEVICE || found.type() == Stat.BLOCK_DEVICE) {
      found.specialDevice = ((Number) Files.getAttribute(host, "unix:rdev")).longValue();
    }

    return found;
  }

  private Stat portableStat() throws IOException {
    existing();
    String identity = fileKey != null ? fileKey.toString() : host.toUri().toString();
    Stat found = new Stat(type | (Files.isWritable(host) ? 0755 : 0555), Stat.inodeOf(identity));
    found.user = HostUser.UID;
    found.group = HostUser.GID;
    found.size = mount.zip ? ZipContents.sizeOf(host, basic.size()) : basic.size();
    found.modified = nanos(basic.lastModifiedTime());
    found.accessed =
        basic.lastAccessTime() == null ? found.modified : nanos(basic.lastAccessTime());
    found.changed = found.modified;
    return found;
  }

  private static long number(Map<String, Object> attributes, String name) {
    return ((Number) attributes.get(name)).longValue();
  }

  private static long nanos(Object time) {
    return ((FileTime) time).to(TimeUnit.NANOSECONDS);
  }

  @Override
  HostNode child(String name, boolean last) {
    return new HostNode(join(path, name), mount, mount.child(host, name));
  }

  @Override
  List<String> list() throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(host)) {
      for (Path entry : entries) {
        names.add(mount.format(entry.getFileName()));
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return names;
  }

  @Override
  String target() throws IOException {
    if (target == null) {
      target = mount.format(Files.readSymbolicLink(host));
    }
    return target;
  }

  @Override
  public void checkAccess(int rights) throws IOException {
    Errno.require((rights & 2) == 0 || mount.writable, EROFS);
    if (isGuestFifo()) {
      Errno.require((rights & ~(stat().mode >> 6)) == 0, EACCES);
      return;
    }
    // Where there are no modes, everything is executable; a link's own mode allows anything.
    for (int bit = mount.unix ? 0 : 1; bit < RIGHTS.length && type() != Stat.LINK; bit++) {
      if ((rights >> bit & 1) != 0) {
        host.getFileSystem().provider().checkAccess(host, RIGHTS[bit]);
      }
    }
  }

  @Override
  public HostNode changeable() {
    Errno.require(mount.writable, EROFS);
    return this;
  }

  @Override
  public OpenFile open(Task task, int flags, int mode) throws IOException {
    if (type() == MISSING || (flags & (O_ACCMODE | O_TRUNC)) != O_RDONLY) {
      changeable();
    }
    if (type == MISSING || type == Stat.REGULAR) {
      return HostFile.open(this, flags, mode);
    }
    // A device is a way to something that the mount does not hold.
    Errno.require(!mount.confined, EACCES);
    Errno.require(type != Stat.SOCKET, ENXIO);
    return type == Stat.BLOCK_DEVICE
        ? HostFile.open(this, flags & ~O_TRUNC, mode)
        : HostDevice.open(task, this, flags);
  }

  /** The attributes with which to create a file or directory that is to have a mode. */
  FileAttribute<?>[] creationAttributes(int mode) {
    if (!mount.unix) {
      return new FileAttribute<?>[0];
    }
    return new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions(mode))};
  }

  private static Set<PosixFilePermission> permissions(int mode) {
    Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
    for (PosixFilePermission permission : PosixFilePermission.values()) {
      if ((mode & 0400 >> permission.ordinal()) != 0) {
        permissions.add(permission);
      }
    }
    return permissions;
  }

  /** Adds to a new file's mode what Java or the host's umask left out. */
  void finishCreation(int mode) throws IOException {
    if (needsFinishing(mode)) {
      setMode(mode);
    }
  }

  private static boolean needsFinishing(int mode) {
    return (mode & (HostUser.UMASK | 07000)) != 0;
  }

  void createDirectory(int mode) throws IOException {
    Files.createDirectory(host, creationAttributes(mode));
    if (needsFinishing(mode)) {
      // A directory inherits this bit from its parent.
      setMode(mode | again().stat().mode & SET_GROUP_ID);
    }
  }

  void delete() throws IOException {
    Files.delete(host);
    if (mount.zip) {
      ZipContents.moved(host, null);
    }
  }

  /** Renames this entry, replacing any other. */
  void moveTo(HostNode to) throws IOException {
    // A zip file system would move the directory and leave its contents behind.
    Errno.require(!mount.zip || type() != Stat.DIRECTORY, EXDEV);
    Files.move(host, to.host, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
    if (mount.zip) {
      ZipContents.moved(host, to.host);
    }
  }

  void setMode(int mode) throws IOException {
    if (isGuestFifo()) {
      Fifos.setMode(this, mode);
    } else if (mount.nativeUnix) {
      Files.setAttribute(host, "unix:mode", mode & (mount.confined ? 07777 & ~SET_ID : 07777));
    } else if (mount.unix) {
      Files.setPosixFilePermissions(host, permissions(mode));
    }
  }

  /** An id of -1 is left alone. */
  void setOwner(int user, int group) throws IOException {
    boolean changesUser = user != -1 && user != stat().user;
    boolean changesGroup = group != -1 && group != stat().group;
    Errno.require(!(changesUser || changesGroup) || (mount.nativeUnix && !mount.confined), EPERM);
    if (changesUser) {
      Files.setAttribute(host, "unix:uid", user, NOFOLLOW);
    }
    if (changesGroup) {
      Files.setAttribute(host, "unix:gid", group, NOFOLLOW);
    }
  }

  /** A null time is left alone. */
  void setTimes(FileTime accessed, FileTime modified) throws IOException {
    // Java opens the file to do this, which would block on a FIFO, and closing drops its locks.
    Errno.require(type() != Stat.FIFO || isGuestFifo(), EPERM);
    if (mount.zip) {
      ZipContents.store(host);
    }
    Files.getFileAttributeView(host, BasicFileAttributeView.class, NOFOLLOW)
        .setTimes(modified, accessed, null);
    FileLocks.restore(key());
  }
}
