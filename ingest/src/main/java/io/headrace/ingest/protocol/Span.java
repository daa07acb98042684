package io.headrace.ingest.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.SyntaxFault;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/** One value within valid JSON. A member that is not there reads as null. */
final class Span {
    static final Span NULL = new Span("null".getBytes(UTF_8), 0, 4);

    private final byte[] json;
    private final int start;
    private final int end;

    Span(byte[] json, int start, int end) {
        this.json = json;
        this.start = start;
        this.end = end;
    }

    /** Throws a {@link HeadraceException} unless the bytes are one JSON value. */
    static Span parse(byte[] json, JsonScanner scanner) {
        UnsafeBuffer bytes = new UnsafeBuffer(json);
        try {
            int start = JsonSequence.skipBlank(bytes, 0, json.length);
            int end = scanner.scan(bytes, start, json.length);
            int rest = JsonScanner.skipSpace(bytes, end, json.length);
            if (rest < json.length) {
                throw JsonScanner.expected("nothing after one value", bytes, rest, json.length);
            }
            return new Span(json, start, end);
        } catch (SyntaxFault fault) {
            throw fault.located(bytes, 0, 1);
        }
    }

    boolean isNull() {
        return json[start] == 'n';
    }

    boolean isMap() {
        return json[start] == '{';
    }

    boolean isList() {
        return json[start] == '[';
    }

    boolean isText() {
        return json[start] == '"';
    }

    /** A string's text, the JSON of anything else, and nothing for null. */
    String text() {
        return isMap() || isList()
                ? write(new TextBuffer()).toString()
                : new Value().setJson(json, start, end).stringAsWritten();
    }

    /** Of duplicate keys the last wins. */
    Span get(String key) {
        byte[] quoted = ('"' + key + '"').getBytes(UTF_8);
        Span found = NULL;
        for (Members each = new Members().wrap(json, start); isMap() && each.next(); ) {
            boolean mayBeEscaped = each.keyEnd() - each.start() > quoted.length + 4;
            if (JsonText.isSame(json, each.start(), each.keyEnd(), quoted)
                    || (mayBeEscaped && each.key().equals(key))) {
                found = new Span(json, each.valueStart(), each.valueEnd());
            }
        }
        return found;
    }

    void forEachMember(BiConsumer<String, Span> action) {
        for (Members each = new Members().wrap(json, start); isMap() && each.next(); ) {
            action.accept(each.key(), new Span(json, each.valueStart(), each.valueEnd()));
        }
    }

    void forEachElement(Consumer<Span> action) {
        for (Members each = new Members().wrap(json, start); isList() && each.next(); ) {
            action.accept(new Span(json, each.valueStart(), each.valueEnd()));
        }
    }

    /** Appends it on one line. */
    TextBuffer write(TextBuffer out) {
        if (isMap() || isList()) {
            JsonText.compact(json, start, end, out);
            return out;
        }
        return out.append(json, start, end);
    }
}
