package io.headrace.engine.value;

import io.headrace.engine.HeapShare;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one JSON container into Java's maps and lists. These take many times the JSON's size, so the reader counts them. */
final class TreeReader {
    /** Estimates of the heap that each part takes apart from its text. */
    private static final int CONTAINER_BYTES = 120;

    private static final int ENTRY_BYTES = 100;
    private static final int STRING_BYTES = 48;
    private static final int NUMBER_BYTES = 24;

    private final Value value = new Value();
    private final byte[] json;
    private long heapBytes;

    TreeReader(byte[] json) {
        this.json = json;
    }

    Object container(int offset) {
        Members members = new Members().wrap(json, offset);
        if (members.isObject()) {
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            while (members.next()) {
                heapBytes += ENTRY_BYTES;
                map.put(members.key(), read(members));
            }
            return map;
        }
        List<@Nullable Object> list = new ArrayList<>();
        while (members.next()) {
            list.add(read(members));
        }
        return list;
    }

    private @Nullable Object read(Members member) {
        boolean isString = json[member.valueStart()] == '"';
        heapBytes += member.isContainer() ? CONTAINER_BYTES : isString ? STRING_BYTES : NUMBER_BYTES;
        HeapShare.require(heapBytes, "The map or list that the expression reads");
        if (member.isContainer()) {
            return container(member.valueStart());
        }
        Object plain =
                value.setJson(json, member.valueStart(), member.valueEnd()).object();
        boolean isRounded = plain instanceof Double number
                && (number.isInfinite() || BigDecimal.valueOf(number).compareTo(value.decimal()) != 0);
        return isRounded ? value.decimal() : plain;
    }
}
