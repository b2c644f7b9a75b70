package locum;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Turns locum's JSON into records. A field that is null or absent is empty, or zero. */
final class Json {
  private final Map<?, ?> fields;

  private Json(Object object) {
    fields = object == null ? Collections.emptyMap() : (Map<?, ?>) object;
  }

  static Report report(String json) {
    var report = new Json(JsonReader.parse(json));
    return new Report(report.text("kernel"), report.text("device"), report.text("variant"),
        report.number("seconds"), report.list("attempts", Json::attempt),
        report.list("stages", Json::stage), report.numbers("shares"), json);
  }

  static List<Device> devices(String json) {
    return new Json(JsonReader.parse(json)).list("devices", Json::device);
  }

  private Report.Attempt attempt() {
    return new Report.Attempt(text("device"), text("variant"),
        Outcome.valueOf(text("outcome").toUpperCase(Locale.ROOT)), (int) number("code"),
        text("message"), number("seconds"), (long) number("count"), flag("remembered"));
  }

  private Report.Stage stage() {
    return new Report.Stage(text("name"), text("device"), text("variant"), number("seconds"));
  }

  private Device device() {
    return new Device(text("id"), text("name"), text("driver"), text("type"), flag("f64"),
        (long) number("memory_bytes"), (int) number("losses"));
  }

  private String text(String name) {
    return fields.get(name) instanceof String text ? text : "";
  }

  private double number(String name) {
    return fields.get(name) instanceof Double number ? number : 0;
  }

  private Map<String, Double> numbers(String name) {
    return new Json(fields.get(name)).fields.entrySet().stream().collect(
        Collectors.toUnmodifiableMap(one -> (String) one.getKey(), one -> (Double) one.getValue()));
  }

  private boolean flag(String name) {
    return Boolean.TRUE.equals(fields.get(name));
  }

  private <T> List<T> list(String name, Function<Json, T> convert) {
    if (!(fields.get(name) instanceof List<?> items)) return List.of();
    return items.stream().map(Json::new).map(convert).toList();
  }
}
