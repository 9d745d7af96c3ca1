package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EADDRINUSE;
import static dev.nestedvm.kernel.Errno.EADDRNOTAVAIL;
import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EBUSY;
import static dev.nestedvm.kernel.Errno.ECONNREFUSED;
import static dev.nestedvm.kernel.Errno.ECONNRESET;
import static dev.nestedvm.kernel.Errno.EDQUOT;
import static dev.nestedvm.kernel.Errno.EEXIST;
import static dev.nestedvm.kernel.Errno.EFBIG;
import static dev.nestedvm.kernel.Errno.EHOSTUNREACH;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EIO;
import static dev.nestedvm.kernel.Errno.EISDIR;
import static dev.nestedvm.kernel.Errno.ELOOP;
import static dev.nestedvm.kernel.Errno.EMFILE;
import static dev.nestedvm.kernel.Errno.EMLINK;
import static dev.nestedvm.kernel.Errno.EMSGSIZE;
import static dev.nestedvm.kernel.Errno.ENAMETOOLONG;
import static dev.nestedvm.kernel.Errno.ENETUNREACH;
import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.Errno.ENOLCK;
import static dev.nestedvm.kernel.Errno.ENOSPC;
import static dev.nestedvm.kernel.Errno.ENOTCONN;
import static dev.nestedvm.kernel.Errno.ENOTDIR;
import static dev.nestedvm.kernel.Errno.ENOTEMPTY;
import static dev.nestedvm.kernel.Errno.ENXIO;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.Errno.EROFS;
import static dev.nestedvm.kernel.Errno.ESPIPE;
import static dev.nestedvm.kernel.Errno.ETIMEDOUT;
import static dev.nestedvm.kernel.Errno.ETXTBSY;
import static dev.nestedvm.kernel.Errno.EXDEV;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.PortUnreachableException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.util.Map;

/** Turns the exceptions of Java's I/O into error numbers. */
public final class HostErrors {
  /** For most errors Java keeps nothing but the C library's text. */
  private static final Map<String, Integer> REASONS =
      Map.ofEntries(
          Map.entry("Operation not permitted", EPERM),
          Map.entry("No such file or directory", ENOENT),
          Map.entry("No such device or address", ENXIO),
          Map.entry("Bad file descriptor", EBADF),
          Map.entry("Permission denied", EACCES),
          Map.entry("resource busy", EBUSY),
          Map.entry("File exists", EEXIST),
          Map.entry("Not a directory", ENOTDIR),
          Map.entry("Is a directory", EISDIR),
          Map.entry("Invalid argument", EINVAL),
          Map.entry("Too many open files", EMFILE),
          Map.entry("Text file busy", ETXTBSY),
          Map.entry("File too large", EFBIG),
          Map.entry("No space left", ENOSPC),
          Map.entry("Illegal seek", ESPIPE),
          Map.entry("Read-only file system", EROFS),
          Map.entry("Too many links", EMLINK),
          Map.entry("ross-device link", EXDEV),
          Map.entry("Broken pipe", EPIPE),
          Map.entry("Pipe closed", EPIPE),
          Map.entry("pipe is being closed", EPIPE),
          Map.entry("No locks available", ENOLCK),
          Map.entry("File name too long", ENAMETOOLONG),
          Map.entry("levels of symbolic links", ELOOP),
          Map.entry("Directory not empty", ENOTEMPTY),
          Map.entry("Message too long", EMSGSIZE),
          Map.entry("Operation not supported", EOPNOTSUPP),
          Map.entry("Address already in use", EADDRINUSE),
          Map.entry("assign requested address", EADDRNOTAVAIL),
          Map.entry("Network is unreachable", ENETUNREACH),
          Map.entry("Connection reset", ECONNRESET),
          Map.entry("not connected", ENOTCONN),
          Map.entry("timed out", ETIMEDOUT),
          Map.entry("No route to host", EHOSTUNREACH),
          Map.entry("quota exceeded", EDQUOT));

  private HostErrors() {}

  /** The error number that comes closest; EIO if none does. */
  public static int errno(IOException e) {
    return errno(e, EIO);
  }

  /** The same with a better guess, for when the locale has translated the text. */
  public static int errno(IOException e, int likely) {
    if (e instanceof NoSuchFileException) {
      return ENOENT;
    } else if (e instanceof AccessDeniedException) {
      return EACCES;
    } else if (e instanceof FileAlreadyExistsException) {
      return EEXIST;
    } else if (e instanceof DirectoryNotEmptyException) {
      return ENOTEMPTY;
    } else if (e instanceof NotDirectoryException) {
      return ENOTDIR;
    } else if (e instanceof NotLinkException) {
      return EINVAL;
    } else if (e instanceof AtomicMoveNotSupportedException) {
      return EXDEV;
    }
    // The message of a FileSystemException has the file's name in it, which could say anything.
    String reason = e instanceof FileSystemException file ? file.getReason() : e.getMessage();
    for (Map.Entry<String, Integer> known : REASONS.entrySet()) {
      if (reason != null && reason.contains(known.getKey())) {
        return known.getValue();
      }
    }
    if (e instanceof ConnectException || e instanceof PortUnreachableException) {
      return ECONNREFUSED;
    }
    return e instanceof BindException ? EADDRINUSE : likely;
  }
}
