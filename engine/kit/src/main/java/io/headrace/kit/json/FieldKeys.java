package io.headrace.kit.json;

import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys of an object's fields, each with its number. Records mostly have them in one order, and then a lookup is one comparison. */
public final class FieldKeys {
    public static final int ABSENT = -1;

    /** Past this many missing fields, making a string of the key is quicker than comparing on. */
    private static final int MOST_SKIPPED = 16;

    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> numbers = new HashMap<>();
    private byte[][] quoted = new byte[8][];

    public static FieldKeys of(List<String> names) {
        FieldKeys keys = new FieldKeys();
        names.forEach(keys::add);
        return keys;
    }

    public int add(String name) {
        TextBuffer json = JsonText.quote(name, new TextBuffer());
        quoted = size() < quoted.length ? quoted : Arrays.copyOf(quoted, 2 * size());
        quoted[size()] = Arrays.copyOf(json.array(), json.length());
        numbers.put(name, size());
        names.add(name);
        return size() - 1;
    }

    public int size() {
        return names.size();
    }

    public List<String> names() {
        return names;
    }

    /** The number of a field's key, which is likely to be {@code guess}. */
    public int find(JsonCursor field, int guess) {
        for (int number = guess; number < Math.min(size(), guess + MOST_SKIPPED); number++) {
            if (field.hasKey(quoted[number])) {
                return number;
            }
        }
        return numbers.getOrDefault(field.key(), ABSENT);
    }

    /** The number of a string value among these keys. */
    public int findValue(JsonCursor text) {
        for (int number = 0; number < size(); number++) {
            if (JsonText.isSame(text.json(), text.start(), text.end(), quoted[number])) {
                return number;
            }
        }
        return text.isText() ? numbers.getOrDefault(text.value().string(), ABSENT) : ABSENT;
    }
}
