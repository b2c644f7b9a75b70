package locum;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;

/** The native addresses of one call's host arrays. Those on the heap get copies. */
final class Staging {
  private static final class Copy {
    Buffer source;
    long address;
    boolean written;
  }

  private final List<Copy> copies = new ArrayList<>();
  private final List<Buffer> direct = new ArrayList<>();
  private final List<Buffer> writtenInPlace = new ArrayList<>();
  private final List<Copy> backups = new ArrayList<>();

  long[] add(HostArray array, boolean written) {
    if (written) array.requireWritable();
    if (written && array.buffer.isDirect()) writtenInPlace.add(array.buffer);
    long address = array.buffer.isDirect() ? inPlace(array) : copied(array.buffer, written);
    return Descriptor.host(address, array.dtype(), array.shape());
  }

  /** Copies would hide an overlap, which locum refuses in a user's kernel. */
  void refuseOverlaps() {
    for (Copy one : copies) {
      for (Copy other : copies) {
        if (one != other && one.written && overlap(one.source, other.source)) {
          throw new IllegalArgumentException("two arguments overlap in part, and one is written");
        }
      }
    }
  }

  boolean writesInPlace() {
    return !writtenInPlace.isEmpty();
  }

  /** Keeps what the direct outputs hold now, for {@link #restore}. */
  void backUp() {
    for (Buffer buffer : writtenInPlace) backups.add(newCopy(buffer));
  }

  void restore() {
    for (Copy backup : backups) Memory.read(backup.address, backup.source);
  }

  void writeBack() {
    for (Copy copy : copies) {
      if (copy.written) Memory.read(copy.address, copy.source);
    }
  }

  void free() {
    for (Copy copy : copies) Native.free(copy.address);
    Reference.reachabilityFence(direct); // A direct buffer's memory goes when the buffer does.
  }

  private long inPlace(HostArray array) {
    long address = Native.address(array.buffer);
    int alignment = array.dtype().primitive().bytes();
    if (address % alignment != 0) {
      throw new IllegalArgumentException(
          "a direct buffer of " + array.dtype() + " must start at a multiple of " + alignment);
    }
    direct.add(array.buffer);
    return address;
  }

  /** An array that is passed twice gets one copy, so a kernel sees its own writes through both. */
  private long copied(Buffer source, boolean written) {
    Copy copy = copies.stream()
        .filter(earlier -> same(earlier.source, source))
        .findAny()
        .orElseGet(() -> newCopy(source));
    copy.written |= written;
    return copy.address;
  }

  private Copy newCopy(Buffer source) {
    var copy = new Copy();
    copies.add(copy);
    copy.source = source;
    copy.address = Native.allocate(Memory.bytesIn(source));
    Memory.write(source, copy.address);
    return copy;
  }

  private static boolean same(Buffer a, Buffer b) {
    return a == b
        || (overlap(a, b) && a.arrayOffset() == b.arrayOffset() && a.capacity() == b.capacity());
  }

  private static boolean overlap(Buffer a, Buffer b) {
    return a.hasArray() && b.hasArray() && a.array() == b.array()
        && Math.max(a.arrayOffset(), b.arrayOffset())
            < Math.min(a.arrayOffset() + a.capacity(), b.arrayOffset() + b.capacity());
  }
}
