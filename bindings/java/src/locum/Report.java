package locum;

import java.util.List;
import java.util.Map;

/**
 * What a call did: which device finished it, and what was tried first.
 *
 * @param device the id of the device that finished the main stage; empty if none did
 * @param seconds the whole call
 * @param attempts every attempt at the main stage, and every failed attempt at another, in order
 * @param stages each finished stage, and where it finished
 * @param shares for each device's id, the fraction of the main stage that it finished
 * @param json the whole report, which also has the dtype, the shapes and the drivers
 */
public record Report(String kernel, String device, String variant, double seconds,
    List<Attempt> attempts, List<Stage> stages, Map<String, Double> shares, String json) {
  /**
   * One or more like tries of a variant on a device.
   *
   * @param code the driver's own code
   * @param count how many like attempts are folded into this one
   * @param remembered whether this is what an earlier call met, and was not tried again
   */
  public record Attempt(String device, String variant, Outcome outcome, int code, String message,
      double seconds, long count, boolean remembered) {}

  /** A finished part of a call. */
  public record Stage(String name, String device, String variant, double seconds) {}
}
