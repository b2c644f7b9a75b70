package locum;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * A new folder that only this user can enter, for as long as this JVM runs. Nothing that was on the
 * disk before is trusted, and JVMs that start together share nothing.
 */
final class PrivateFolder {
  private static final String PREFIX = "locum-java-";
  private static final String OURS = PREFIX + ProcessHandle.current().pid() + "-";
  private static final String LOCK = "in-use";

  /** Kept open, since the system holds each lock until its channel closes or the process ends. */
  private static final List<FileChannel> LOCKS = new ArrayList<>();

  private PrivateFolder() {}

  static synchronized Path create(Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent.toRealPath(), OURS);
    folder.toFile().deleteOnExit();
    lock(folder);
    removeAbandoned(folder);
    return folder;
  }

  /** The file gets its name only once it is locked, so a new folder never looks abandoned. */
  private static void lock(Path folder) throws IOException {
    Path draft = Files.createFile(folder.resolve("new"));
    draft.toFile().deleteOnExit();
    folder.resolve(LOCK).toFile().deleteOnExit();
    FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE);
    LOCKS.add(channel);
    try {
      channel.lock();
      Files.move(draft, folder.resolve(LOCK));
    } catch (IOException noLocks) {
      // On a file system without locks the folder works, but nobody else will remove it.
    }
  }

  /** A killed JVM leaves its folder, and so does any on Windows, where loaded files must stay. */
  private static void removeAbandoned(Path ours) {
    try (var folders = Files.newDirectoryStream(ours.getParent(), PREFIX + "*")) {
      for (Path folder : folders) {
        // Merely opening and closing the lock of another class loader here would release it.
        if (!folder.getFileName().toString().startsWith(OURS)) removeIfAbandoned(folder, ours);
      }
    } catch (IOException | RuntimeException unlisted) {
      // Tidying is never a reason to fail.
    }
  }

  private static void removeIfAbandoned(Path folder, Path ours) {
    try {
      if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
          || !Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(ours))) {
        return;
      }
      Path lock = folder.resolve(LOCK);
      try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE);
          var files = Files.newDirectoryStream(folder, file -> !file.equals(lock))) {
        if (channel.tryLock() == null) return;
        for (Path file : files) Files.delete(file);
      }
      Files.delete(lock);
      Files.delete(folder);
    } catch (IOException busy) {
      // Another JVM is making it or removing it.
    }
  }
}
