package io.headrace.engine.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/** Keeps a record's field attributes and types among its internal attributes, so that they go wherever it does. */
public final class FieldNotes {
    /** Then the note's name, a line feed, and the field's path. */
    public static final String PREFIX = HeaderMap.INTERNAL_PREFIX + "field:";

    /** The field attribute, and its value, of a {@code DATETIME} that has no zone where its text cannot show that. */
    public static final String ZONE = "zone";

    public static final String NO_ZONE = "none";

    private static final UnsafeBuffer PREFIX_BYTES = new UnsafeBuffer(PREFIX.getBytes(UTF_8));

    private FieldNotes() {}

    /** Adds the notes in a map to {@code notes}, by path and then by name. */
    public static void read(HeaderMap map, Map<String, Map<String, String>> notes) {
        for (map.rewind(); map.next(); ) {
            if (map.nameLength() > PREFIX_BYTES.capacity()
                    && map.nameStartsWith(PREFIX_BYTES, 0, PREFIX_BYTES.capacity())) {
                String name = map.bytes().getStringWithoutLengthUtf8(map.nameOffset(), map.nameLength());
                int cut = name.indexOf('\n');
                if (cut >= 0) {
                    notes.computeIfAbsent(name.substring(cut + 1), unused -> new LinkedHashMap<>(2))
                            .put(
                                    name.substring(PREFIX.length(), cut),
                                    map.bytes().getStringWithoutLengthUtf8(map.valueOffset(), map.valueLength()));
                }
            }
        }
    }

    static void write(Map<String, Map<String, String>> notes, Attributes attributes) {
        erase(attributes);
        notes.forEach(
                (path, values) -> values.forEach((name, value) -> attributes.add(PREFIX + name + "\n" + path, value)));
    }

    static void erase(Attributes attributes) {
        attributes.removeOwnStartingWith(PREFIX_BYTES);
    }
}
