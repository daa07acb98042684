package io.headrace.kit.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One value within valid JSON, read in place. A span stays where it was made, and a member that is not there reads as null.
 * {@link JsonCursor} is a span that moves through a record without allocating.
 */
public class JsonSpan {
    private static final JsonSpan NULL = of("null");

    protected byte[] json;
    protected int start;
    protected int end;

    public JsonSpan(byte[] json, int start, int end) {
        this.json = json;
        this.start = start;
        this.end = end;
    }

    /** {@code json} must be valid, with no space around it. */
    public static JsonSpan of(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        return new JsonSpan(bytes, 0, bytes.length);
    }

    /** Throws a {@link HeadraceException} unless the bytes are one JSON value. */
    public static JsonSpan parse(byte[] json, JsonScanner scanner) {
        UnsafeBuffer bytes = new UnsafeBuffer(json);
        try {
            int start = JsonSequence.skipBlank(bytes, 0, json.length);
            int end = scanner.scan(bytes, start, json.length);
            int rest = JsonScanner.skipSpace(bytes, end, json.length);
            if (rest < json.length) {
                throw JsonScanner.expected("nothing after one value", bytes, rest, json.length);
            }
            return new JsonSpan(json, start, end);
        } catch (SyntaxFault fault) {
            throw fault.located(bytes, 0, 1);
        }
    }

    public final byte[] json() {
        return json;
    }

    public final int start() {
        return start;
    }

    public final int end() {
        return end;
    }

    public final boolean isNull() {
        return json[start] == 'n';
    }

    public final boolean isMap() {
        return json[start] == '{';
    }

    public final boolean isList() {
        return json[start] == '[';
    }

    public final boolean isText() {
        return json[start] == '"';
    }

    public final boolean isBoolean() {
        return json[start] == 't' || json[start] == 'f';
    }

    public final boolean isNumber() {
        return json[start] == '-' || (json[start] >= '0' && json[start] <= '9');
    }

    public Value value() {
        return new Value().setJson(json, start, end);
    }

    /** A string's text, the JSON of anything else as it was written, and nothing for null. */
    public final String text() {
        return value().stringAsWritten();
    }

    /** Like {@link #text}, with a map or list on one line. */
    public final String compactText() {
        return isMap() || isList() ? write(new TextBuffer()).toString() : text();
    }

    /** The value's JSON. */
    public final String source() {
        return new String(json, start, end - start, UTF_8);
    }

    public final byte[] copy() {
        return Arrays.copyOfRange(json, start, end);
    }

    /** Appends the value's JSON on one line. */
    public final TextBuffer write(TextBuffer out) {
        if (isMap() || isList()) {
            JsonText.compact(json, start, end, out);
            return out;
        }
        return out.append(json, start, end);
    }

    /** The member with this key, which must need no escape. Of duplicate keys the last wins. */
    public JsonSpan get(String key) {
        byte[] quoted = ('"' + key + '"').getBytes(UTF_8);
        JsonSpan found = NULL;
        for (Members each = new Members().wrap(json, start); isMap() && each.next(); ) {
            boolean mayBeEscaped = each.keyEnd() - each.start() > quoted.length + 4;
            if (JsonText.isSame(json, each.start(), each.keyEnd(), quoted)
                    || (mayBeEscaped && each.key().equals(key))) {
                found = new JsonSpan(json, each.valueStart(), each.valueEnd());
            }
        }
        return found;
    }

    public final void forEachMember(BiConsumer<String, JsonSpan> action) {
        for (Members each = new Members().wrap(json, start); isMap() && each.next(); ) {
            action.accept(each.key(), new JsonSpan(json, each.valueStart(), each.valueEnd()));
        }
    }

    public final void forEachElement(Consumer<JsonSpan> action) {
        for (Members each = new Members().wrap(json, start); isList() && each.next(); ) {
            action.accept(new JsonSpan(json, each.valueStart(), each.valueEnd()));
        }
    }
}
