package io.headrace.engine.value;

import org.jspecify.annotations.Nullable;

/** Walks the members of a JSON object or the elements of an array. */
public final class Members {
    private static final byte[] NONE = {};

    private byte[] json = NONE;
    private boolean object;
    private int start;
    private int keyEnd;
    private int valueStart;
    private int valueEnd;
    private int @Nullable [] ends;

    /** Moves to before the first member of the container that opens at {@code offset}. */
    public Members wrap(byte[] json, int offset) {
        this.json = json;
        this.object = json[offset] == '{';
        this.valueEnd = offset + 1;
        return this;
    }

    /** Has it look containers' ends up, by their starts, rather than scan for them.  */
    public Members knowing(int @Nullable [] containerEnds) {
        ends = containerEnds;
        return this;
    }

    /** Drops the reference to the JSON, so that its memory can be collected. */
    void forget() {
        json = NONE;
    }

    public boolean isObject() {
        return object;
    }

    public boolean next() {
        start = JsonText.skipSpace(json, valueEnd);
        if (json[start] == '}' || json[start] == ']') {
            return false;
        }
        if (json[start] == ',') {
            start = JsonText.skipSpace(json, start + 1);
        }
        keyEnd = object ? JsonText.skipString(json, start) : start;
        valueStart = object ? JsonText.skipSpace(json, JsonText.skipSpace(json, keyEnd) + 1) : start;
        valueEnd = ends != null && isContainer() ? ends[valueStart] : JsonText.skipValue(json, valueStart);
        return true;
    }

    /** Where the member starts, at its key if it has one. After the last, where the closing bracket is. */
    public int start() {
        return start;
    }

    /** The offset after the key's closing quote. */
    public int keyEnd() {
        return keyEnd;
    }

    public String key() {
        return appendKey(new TextBuffer()).toString();
    }

    /** Appends the member's key as UTF-8, without quotes or escapes. */
    public TextBuffer appendKey(TextBuffer out) {
        return JsonText.unescape(json, start + 1, keyEnd - 1, out);
    }

    public boolean isNull() {
        return json[valueStart] == 'n';
    }

    public int valueStart() {
        return valueStart;
    }

    public int valueEnd() {
        return valueEnd;
    }

    /** Whether the value is an object or an array that is not empty. */
    public boolean hasMembers() {
        return isContainer() && JsonText.skipSpace(json, valueStart + 1) < valueEnd - 1;
    }

    /** Whether the value is an object or an array. */
    public boolean isContainer() {
        return json[valueStart] == '{' || json[valueStart] == '[';
    }
}
