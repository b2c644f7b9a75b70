package locum;

import java.util.ArrayList;
import java.util.List;

/**
 * A finished launch.
 *
 * @param outputs an array for each {@link Output}. Their memory is freed when all are closed
 */
public record Launch(List<Resident> outputs, Report report) implements AutoCloseable {
  /** Closes every output. */
  @Override
  public void close() {
    outputs.forEach(Resident::close);
  }

  static Launch of(Call call) {
    Handle whole = call.takeResult();
    long result = call.hold(whole);
    try {
      List<Resident> outputs = new ArrayList<>();
      for (int i = 0; Native.output(result, i) != 0; i++) {
        whole.acquire(); // The launch's result owns the outputs, so each keeps it alive.
        var part = new Handle("the resident array", Native.output(result, i), x -> whole.release());
        outputs.add(new Resident(part, call.standIns));
      }
      return new Launch(List.copyOf(outputs), Json.report(Native.text(Native.json(result))));
    } finally {
      whole.close();
    }
  }
}
