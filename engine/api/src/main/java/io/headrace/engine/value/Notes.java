package io.headrace.engine.value;

import io.headrace.engine.HeapShare;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The notes of a record's fields, by the text of each field's path and then by name. The paths are sorted, so finding the
 * notes inside one field does not mean reading all of them.
 */
final class Notes {
    static final String ROOT = "/";

    /** The heap that one field's notes take apart from the path: a tree node, a string and a small map. */
    private static final int BYTES_PER_FIELD = 240;

    final NavigableMap<String, Map<String, String>> byPath = new TreeMap<>();

    private long pathBytes;

    static String child(String path, String step) {
        return path.equals(ROOT) ? step : path + step;
    }

    boolean isEmpty() {
        return byPath.isEmpty();
    }

    void clear() {
        byPath.clear();
        pathBytes = 0;
    }

    void put(String path, String name, String value) {
        Map<String, String> ofField = byPath.get(path);
        if (ofField == null) {
            ofField = new LinkedHashMap<>(2);
            add(path, ofField);
        }
        ofField.put(name, value);
    }

    /** Whether the field, or any field inside it, has a note. */
    boolean touch(String path) {
        return !isEmpty()
                && (path.equals(ROOT)
                        || byPath.containsKey(path)
                        || !members(path).isEmpty()
                        || !elements(path).isEmpty());
    }

    /** Drops the notes of the fields inside this one. */
    void dropInside(String path) {
        if (path.equals(ROOT)) {
            byPath.tailMap(ROOT, false).clear();
        } else {
            members(path).clear();
            elements(path).clear();
        }
    }

    void drop(String path) {
        dropInside(path);
        byPath.remove(path);
    }

    /** Copies the notes at and inside {@code from} to another set of notes, as they would be at {@code to}. */
    void copy(String from, Notes target, String to) {
        Map<String, String> own = byPath.get(from);
        if (own != null) {
            target.add(to, new LinkedHashMap<>(own));
        }
        if (from.equals(ROOT)) {
            copy(byPath.tailMap(ROOT, false), 0, target, to);
        } else {
            copy(members(from), from.length(), target, to);
            copy(elements(from), from.length(), target, to);
        }
    }

    void move(String from, String to) {
        Notes moved = new Notes();
        copy(from, moved, to);
        drop(from);
        byPath.putAll(moved.byPath);
    }

    /** After an element has left a list, renumbers the notes of the elements behind it. */
    void closeGap(String list, int removed) {
        Map<String, Map<String, String>> old = new LinkedHashMap<>(elements(list));
        elements(list).clear();
        String opening = child(list, "[");
        old.forEach((path, values) -> {
            int close = path.indexOf(']', opening.length());
            int index = Integer.parseInt(path.substring(opening.length(), close));
            byPath.put(index > removed ? opening + (index - 1) + path.substring(close) : path, values);
        });
    }

    private void add(String path, Map<String, String> values) {
        pathBytes += path.length();
        HeapShare.require(
                pathBytes + (long) BYTES_PER_FIELD * byPath.size(), "The types and attributes of the record's fields");
        byPath.put(path, values);
    }

    private static void copy(Map<String, Map<String, String>> inside, int cut, Notes target, String to) {
        inside.forEach((path, values) -> target.add(child(to, path.substring(cut)), new LinkedHashMap<>(values)));
    }

    /** The paths that continue this one with a key. The digit 0 is the character after the slash. */
    private Map<String, Map<String, String>> members(String path) {
        return byPath.subMap(path + "/", path + "0");
    }

    /** The paths that continue this one with an index. The backslash is the character after the bracket. */
    private Map<String, Map<String, String>> elements(String path) {
        return byPath.subMap(child(path, "["), child(path, "\\"));
    }
}
