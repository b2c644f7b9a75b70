package locum;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON as maps, lists, strings, doubles and booleans. It trusts locum to write it well. */
final class JsonReader {
  private final String text;
  private int at;

  private JsonReader(String text) {
    this.text = text;
  }

  static Object parse(String text) {
    return new JsonReader(text).value();
  }

  private Object value() {
    if (take('{')) return object();
    if (take('[')) return list();
    return take('"') ? string() : word();
  }

  private Map<Object, Object> object() {
    Map<Object, Object> fields = new HashMap<>();
    while (!take('}')) {
      Object name = value();
      take(':');
      fields.put(name, value());
      take(',');
    }
    return fields;
  }

  private List<Object> list() {
    List<Object> items = new ArrayList<>();
    while (!take(']')) {
      items.add(value());
      take(',');
    }
    return items;
  }

  private String string() {
    var string = new StringBuilder();
    for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
      string.append(next == '\\' ? escaped() : next);
    }
    return string.toString();
  }

  private char escaped() {
    char letter = text.charAt(at++);
    if (letter == 'u') {
      at += 4;
      return (char) Integer.parseInt(text, at - 4, at, 16);
    }
    int place = "bfnrt".indexOf(letter);
    return place < 0 ? letter : "\b\f\n\r\t".charAt(place);
  }

  private Object word() {
    int start = at;
    while (at < text.length() && ",]} \n".indexOf(text.charAt(at)) < 0) at++;
    String word = text.substring(start, at);
    return switch (word) {
      case "null" -> null;
      case "true", "false" -> Boolean.valueOf(word);
      default -> Double.valueOf(word);
    };
  }

  private boolean take(char wanted) {
    while (text.charAt(at) <= ' ') at++;
    if (text.charAt(at) != wanted) return false;
    at++;
    return true;
  }
}
