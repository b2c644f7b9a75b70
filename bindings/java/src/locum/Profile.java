package locum;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A matrix profile. What its {@link ProfileOptions} did not ask for is empty.
 *
 * @param nearest each window's nearest neighbour
 * @param left its nearest earlier one
 * @param right its nearest later one
 */
public record Profile(Neighbors nearest, Neighbors left, Neighbors right, List<Finding> motifs,
    List<Finding> discords, Report report) {
  /** For each window, how far its neighbour is and where that starts, or -1 if it has none. */
  public record Neighbors(double[] distance, long[] neighbor) {}

  /** A motif or a discord: where its window starts, where its neighbour does, and how far it is. */
  public record Finding(long index, long neighbor, double distance) {}

  static Profile of(Handle result) {
    return new Profile(neighbors(result, ""), neighbors(result, "left_"),
        neighbors(result, "right_"), findings(result, "motif_"), findings(result, "discord_"),
        reportOf(result));
  }

  private static Neighbors neighbors(Handle result, String prefix) {
    return new Neighbors((double[]) column(result, prefix + "distance"),
        (long[]) column(result, prefix + "neighbor"));
  }

  private static List<Finding> findings(Handle result, String prefix) {
    long[] index = (long[]) column(result, prefix + "index");
    Neighbors found = neighbors(result, prefix);
    return IntStream.range(0, index.length)
        .mapToObj(i -> new Finding(index[i], found.neighbor[i], found.distance[i]))
        .toList();
  }

  private static Object column(Handle result, String name) {
    try (Call call = new Call(null)) {
      long[] elements = Native.read(call, 0, call.hold(result), Native.utf8(name));
      call.finish();
      return Memory.copyOf(elements).array();
    }
  }

  private static Report reportOf(Handle result) {
    try (Call call = new Call(null)) {
      return Json.report(Native.text(Native.json(call.hold(result))));
    }
  }
}
